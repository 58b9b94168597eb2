import numpy as np
import pytest

from labelfold.errors import DataError
from labelfold.selection.baselines import random_labels
from labelfold.selection.labels import filter_labels, hide_labels, imbalance_ratios
from labelfold.selection.splits import split_rows


def folds_of(Y, *args, **options):
    """Each row's fold, or -1 if it is never tested."""
    folds = np.full(len(Y), -1)
    for fold, (train, test) in enumerate(split_rows(Y, *args, **options)):
        assert sorted([*train, *test]) == list(range(len(Y)))
        assert (folds[test] == -1).all()
        folds[test] = fold
    return folds


def test_random_parts_have_the_stated_sizes():
    Y = np.zeros((101, 1))
    assert (folds_of(Y, 1, 0, "random", 0.2) == 0).sum() == 20
    assert (folds_of(Y[:3], 1, 0, "random", 0.01) == 0).sum() == 1
    assert sorted(np.bincount(folds_of(Y[:11], 3, 0))) == [3, 4, 4]
    assert (folds_of(Y, 3, 0) != folds_of(Y, 3, 1)).any()
    with pytest.raises(DataError, match="2 rows cannot be divided into 3"):
        split_rows(Y[:2], 3, 0)


@pytest.mark.parametrize("seed", range(10))
def test_two_positives_go_to_two_folds(seed):
    rng = np.random.default_rng(seed)
    Y = (rng.random((30, 3)) < [0, 0.4, 0.6]).astype(np.int8)
    Y[rng.choice(30, 2, replace=False), 0] = 1
    assert sorted(folds_of(Y, 2, seed, "stratified")[Y[:, 0] == 1]) == [0, 1]


def test_stratified_folds_are_repeatable_and_more_even_than_random_ones():
    rng = np.random.default_rng(0)
    Y = (rng.random((100_000, 100)) < rng.uniform(0.001, 0.04, 100)).astype(np.int8)

    def unevenness(folds):
        return np.ptp([Y[folds == fold].sum(axis=0) for fold in range(5)], axis=0).mean()

    folds = folds_of(Y, 5, 1, "stratified")
    np.testing.assert_array_equal(folds, folds_of(Y, 5, 1, "stratified"))
    assert np.ptp(np.bincount(folds)) <= 1
    assert unevenness(folds) < unevenness(folds_of(Y, 5, 1)) / 10


@pytest.mark.parametrize("n_rows", [5, 10, 23, 47])
def test_stratified_folds_of_few_rows_are_even(n_rows):
    for seed in range(30):
        Y = (np.random.default_rng(seed).random((n_rows, 4)) < 0.35).astype(np.int8)
        assert np.ptp(np.bincount(folds_of(Y, 5, seed, "stratified"), minlength=5)) <= 1


@pytest.mark.parametrize("kind", ["random", "kfold", "stratified"])
def test_groups_stay_together_in_parts_of_about_the_right_size(kind):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(100), rng.integers(1, 20, 100)))
    Y = (rng.random((100, 5)) < 0.2)[groups].astype(np.int8)
    folds = folds_of(Y, 5, 0, kind, groups=groups.astype(str))
    assert len(set(zip(groups, folds, strict=True))) == 100
    np.testing.assert_allclose(np.bincount(folds[folds >= 0]), len(Y) / 5, rtol=0.1)
    assert (folds != folds_of(Y, 5, 1, kind, groups=groups)).any()
    if kind == "stratified":
        shares = [Y[folds == fold].sum(axis=0) / Y.sum(axis=0) for fold in range(5)]
        np.testing.assert_allclose(shares, 0.2, atol=0.1)


@pytest.mark.parametrize("kind", ["random", "kfold", "stratified"])
@pytest.mark.parametrize("share", [0.01, 0.99])
def test_no_part_is_empty_however_uneven_the_groups(kind, share):
    Y, groups = np.eye(52, 2, dtype=np.int8), np.repeat([0, 1, 2], [40, 6, 6])
    for seed in range(10):
        for train, test in split_rows(Y, 3, seed, kind, share, groups=groups):
            assert len(train) * len(test)
    with pytest.raises(DataError, match="1 groups cannot be divided"):
        split_rows(Y, 3, 0, kind, groups=np.zeros(52))


def test_label_filter():
    Y = (np.arange(100)[:, None] < [0, 2, 5, 50, 98]).astype(np.int8)
    np.testing.assert_allclose(imbalance_ratios(Y), [np.inf, 49, 19, 1, 49])
    assert list(filter_labels(Y, 3, None)) == [2, 3, 4]
    assert list(filter_labels(Y, 0, 19)) == [2, 3]
    with pytest.raises(DataError, match="No label passes"):
        filter_labels(Y, 99, None)


@pytest.mark.parametrize(
    ("n_labels", "share", "n_known"), [(26, 0.7, 18), (45, 0.7, 32), (26, 0.77, 20), (3, 0.9, 2)]
)
def test_the_last_labels_are_hidden(n_labels, share, n_known):
    known, hidden = hide_labels(np.arange(n_labels), share)
    assert list(known) == list(range(n_known))
    assert list(hidden) == list(range(n_known, n_labels))


def test_random_labels_are_hidden_given_a_seed():
    known, hidden = hide_labels(np.arange(20), 0.5, seed=0)
    assert sorted([*known, *hidden]) == list(range(20))
    assert hidden.min() < known.max()


def test_random_baseline_gives_each_row_as_many_labels_as_asked():
    labels = random_labels(2000, 5, 2, seed=0)
    assert (labels.sum(axis=1) == 2).all()
    np.testing.assert_allclose(labels.mean(axis=0), 0.4, atol=0.04)
    assert random_labels(10, 2, 3, seed=0).all()
