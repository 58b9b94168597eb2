"""Choose the known and hidden labels, and the training and test rows."""

import numpy as np

from labelfold.errors import DataError
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Splitting
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.split import Split
from labelfold.selection.labels import filter_labels, hide_labels
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows


def run(job: Job[Splitting]) -> None:
    """Write ``split.npz``."""
    dataset = read_arrays(job.input("dataset", "dataset.npz"))
    Y, seed, rules, scheme = (
        dataset["Y"],
        job.settings.seed,
        job.settings.labels,
        job.settings.scheme,
    )
    labels = filter_labels(Y, rules.min_positives, rules.max_imbalance)
    hiding_seed = derive_seed(seed, "hide") if rules.hide == "random" else None
    known, hidden = hide_labels(labels, rules.known_shares[0], hiding_seed)
    rows = np.flatnonzero(Y[:, known].any(axis=1)) if rules.drop_unlabelled else np.arange(len(Y))
    if scheme.kind != "predefined":
        folds = split_rows(
            Y[np.ix_(rows, known)], scheme.folds, seed, scheme.kind, scheme.test_share
        )
        is_test = np.isin(rows, rows[folds[job.settings.fold][1]])
    elif "test_rows" in dataset:
        is_test = np.isin(rows, dataset["test_rows"])
    else:
        raise DataError(
            f"The dataset {job.folder.parent.name} has no predefined test part. Give it a `test` "
            "file, or choose another kind of splits."
        )
    Split(rows[~is_test], rows[is_test], known, hidden).write(job.folder / "split.npz")
