"""Choose the known and hidden labels, the training and test rows, and the damage to the former."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from labelfold.errors import DataError
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Splitting
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.split import Split
from labelfold.selection.conditions import damage
from labelfold.selection.labels import filter_labels, hide_labels
from labelfold.selection.own_parts import check_own_parts
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows
from labelfold.typing import Integers, Labels

_JACKKNIFE_PARTS = 20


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
    validation = test_parts = None
    if scheme.kind == "predefined" or scheme.kind == "column":
        train, validation, test = _own_parts(name, dataset, settings, rows)
        if scheme.kind == "predefined":
            test_parts = _jackknife_parts(dataset.get("groups", np.arange(len(Y)))[test])
    else:
        how = scheme.folds, seed, scheme.kind, scheme.test_share
        parts = split_rows(Y[np.ix_(rows, known)], *how, groups=groups)[settings.fold]
        train, test = rows[parts[0]], rows[parts[1]]
    split = Split(train, test, known, hidden, validation=validation, test_parts=test_parts)
    if settings.condition != "none":
        split = _damaged(split, Y, settings)
    split.write(job.folder / "split.npz")


def _own_parts(
    name: str, dataset: Mapping[str, np.ndarray], settings: Splitting, rows: Integers
) -> tuple[Integers, Integers | None, Integers]:
    """Which of ``rows`` the dataset itself assigns to training, validation and test."""
    scheme = settings.scheme
    own_folds = dataset["folds"].max() + 1 if "folds" in dataset else 0
    check_own_parts(name, scheme.kind, scheme.folds, "test_rows" in dataset, own_folds)
    if scheme.kind == "predefined":
        held = {part: dataset.get(f"{part}_rows") for part in ("validation", "test")}
    else:
        held = {"test": np.flatnonzero(dataset["folds"] == settings.fold)}
    parts = {part: np.intersect1d(rows, own) for part, own in held.items() if own is not None}
    parts = {"training": np.setdiff1d(rows, np.concatenate(list(parts.values()))), **parts}
    if not all(map(len, parts.values())):
        raise DataError(f"A part of the dataset {name} has no row with a known label.")
    for one, other in combinations(parts, 2) if "groups" in dataset else ():
        if len(
            shared := np.intersect1d(*(dataset["groups"][parts[each]] for each in (one, other)))
        ):
            raise DataError(
                f"The dataset {name} puts {len(shared)} of its groups into both the {one} and the "
                f"{other} part. Mend its parts, choose another kind of splits, or drop `groups`."
            )
    return parts["training"], parts.get("validation"), parts["test"]


def _jackknife_parts(groups: Integers) -> Integers:
    """The same for every seed and method, so that their values can be paired."""
    names, numbers = np.unique(groups, return_inverse=True)
    return np.random.default_rng(0).permutation(len(names))[numbers] % _JACKKNIFE_PARTS


def _damaged(split: Split, Y: Labels, settings: Splitting) -> Split:
    def of(rows: Integers, *names: str) -> tuple[Integers, Labels]:
        seed = derive_seed(settings.seed, "damage", settings.fold, *names)
        kept, labels = damage(
            Y[np.ix_(rows, split.known)], settings.condition, settings.level, seed
        )
        return rows[kept], labels

    train, damaged = of(split.train)
    validation, labels = (None, None) if split.validation is None else of(split.validation, "held")
    return split._replace(
        train=train, damaged=damaged, validation=validation, damaged_validation=labels
    )
