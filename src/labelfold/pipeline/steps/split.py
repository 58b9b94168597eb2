"""Choose the known and hidden labels, the training and test rows, and the damage to the former."""

from collections.abc import Mapping

import numpy as np

from labelfold.errors import DataError
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Splitting
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.split import Split
from labelfold.selection.conditions import damage
from labelfold.selection.labels import filter_labels, hide_labels
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows
from labelfold.typing import Booleans


def run(job: Job[Splitting]) -> None:
    """Write ``split.npz``."""
    dataset = read_arrays(job.input("dataset", "dataset.npz"))
    settings, name = job.settings, job.folder.parent.name
    Y, seed, rules, scheme = dataset["Y"], settings.seed, settings.labels, settings.scheme
    labels = filter_labels(Y, rules.min_positives, rules.max_imbalance)
    hiding_seed = derive_seed(seed, "hide") if rules.hide == "random" else None
    known, hidden = hide_labels(labels, rules.known_shares[0], hiding_seed)
    rows = np.flatnonzero(Y[:, known].any(axis=1)) if rules.drop_unlabelled else np.arange(len(Y))
    groups = dataset["groups"][rows] if "groups" in dataset else None
    if scheme.kind == "predefined" or scheme.kind == "column":
        is_test = _own_test_rows(name, dataset, settings)[rows]
        if groups is not None and len(shared := np.intersect1d(groups[is_test], groups[~is_test])):
            raise DataError(
                f"The dataset {name} puts {len(shared)} of its groups into both the training and "
                "the test part. Mend its parts, choose another kind of splits, or drop `groups`."
            )
        if is_test.all() or not is_test.any():
            raise DataError(f"A part of the dataset {name} has no row with a known label.")
        train, test = rows[~is_test], rows[is_test]
    else:
        how = scheme.folds, seed, scheme.kind, scheme.test_share
        parts = split_rows(Y[np.ix_(rows, known)], *how, groups=groups)[settings.fold]
        train, test = rows[parts[0]], rows[parts[1]]
    damaged = None
    if settings.condition != "none":
        how_much = settings.condition, settings.level, derive_seed(seed, "damage", settings.fold)
        kept, damaged = damage(Y[np.ix_(train, known)], *how_much)
        train = train[kept]
    Split(train, test, known, hidden, damaged).write(job.folder / "split.npz")


def _own_test_rows(name: str, dataset: Mapping[str, np.ndarray], settings: Splitting) -> Booleans:
    if settings.scheme.kind == "predefined":
        if "test_rows" in dataset:
            return np.isin(np.arange(len(dataset["Y"])), dataset["test_rows"])
        if "folds" in dataset:
            advice = f"`splits: {{kind: column, folds: {dataset['folds'].max() + 1}}}`"
            raise DataError(f"The dataset {name} has folds and no test part. Set {advice}.")
        raise DataError(
            f"The dataset {name} has no predefined test part. Give it a `test` file, or choose "
            "another kind of splits."
        )
    if "folds" not in dataset:
        advice = "Set `kind: predefined`." if "test_rows" in dataset else "Name it under `folds`."
        raise DataError(f"The dataset {name} has no column of folds. {advice}")
    # Jobs are planned before any dataset is read, so the config has to state the number.
    if (n_folds := dataset["folds"].max() + 1) != settings.scheme.folds:
        raise DataError(
            f"The dataset {name} has {n_folds} folds, and the study {settings.scheme.folds}. "
            f"Set `splits: {{kind: column, folds: {n_folds}}}`."
        )
    return dataset["folds"] == settings.fold
