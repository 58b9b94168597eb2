import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as reference

from labelfold import metrics
from labelfold.errors import DataError

ROW_WISE = ["average_precision", "one_error", "ranking_loss", "coverage", "instance_auc"]
RANKING = [*ROW_WISE, "macro_auc"]


def problem(n_labels, levels, seed=0):
    """Labels with an empty and a full row, and scores that take so many distinct values."""
    rng = np.random.default_rng(seed)
    Y = (rng.random((40, n_labels)) < 0.35).astype(np.int8)
    Y[0], Y[1] = 0, 1
    return Y, rng.integers(levels, size=Y.shape) / levels


def by_definition(name, y, s):
    true, false = s[y == 1], s[y == 0]
    if name == "average_precision":
        return np.mean([(true >= t).sum() / (s >= t).sum() for t in true])
    if name == "one_error":
        return any(f >= true.max() for f in false)
    if name == "coverage":
        return (max((s >= t).sum() for t in true) - 1) / len(s)
    if name == "ranking_loss":
        return np.mean([f >= t for t in true for f in false] or [0])
    return np.mean([(t > f) + (t == f) / 2 for t in true for f in false] or [np.nan])


@pytest.mark.parametrize("name", ROW_WISE)
@pytest.mark.parametrize("n_labels", [2, 3, 8, 17])
@pytest.mark.parametrize("levels", [1, 3, 10**9])
def test_both_conventions_equal_brute_force(name, n_labels, levels):
    Y, scores = problem(n_labels, levels)
    values = [by_definition(name, y, s) for y, s in zip(Y, scores, strict=True) if y.any()]
    if_empty = {"one_error": 1, "coverage": -1 / n_labels}.get(name, 0)
    counted = values + [if_empty] * (len(Y) - len(values))
    metric = getattr(metrics, name)
    assert metric(Y, scores) == pytest.approx(np.nanmean(values))
    assert metric(Y, scores, empty_rows="count") == pytest.approx(np.nanmean(counted))


@pytest.mark.parametrize("levels", [4, 10**6])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_equal_to_scikit_learn(levels, dtype):
    Y, scores = problem(12, levels)
    kept = Y.any(axis=1)
    Y, scores = Y[kept], scores[kept].astype(dtype)
    expected = {
        "average_precision": reference.label_ranking_average_precision_score(Y, scores),
        "ranking_loss": reference.label_ranking_loss(Y, scores),
        "coverage": (reference.coverage_error(Y, scores) - 1) / 12,
        "macro_auc": reference.roc_auc_score(Y, scores),
        "instance_auc": reference.roc_auc_score(Y[1:], scores[1:], average="samples"),
    }
    assert {name: getattr(metrics, name)(Y, scores) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("name", RANKING)
def test_label_order_and_coding_do_not_matter(name):
    Y, scores = problem(9, 3)
    metric = getattr(metrics, name)
    expected = pytest.approx(metric(Y, scores))
    assert metric(Y[:, ::-1], scores[:, ::-1]) == expected
    assert metric(np.asfortranarray(Y), np.asfortranarray(scores)) == expected
    assert metric(Y, (scores * 3).round().astype(int)) == expected
    assert metric(Y, np.where(scores == 0, -np.inf, scores)) == expected
    for coded in (2 * Y - 1, Y.astype(bool), sparse.csr_array(Y), pd.DataFrame(Y), Y.tolist()):
        assert metric(coded, scores) == expected


def test_a_constant_scorer_looks_good_in_nothing():
    Y, scores = np.eye(4, dtype=int), np.ones((4, 4))
    values = [getattr(metrics, name)(Y, scores) for name in RANKING]
    assert values == [0.25, 1, 1, 0.75, 0.5, 0.5]


def test_small_cases():
    assert metrics.macro_auc([[1, 0], [0, 0]], [[0.9, 0.1], [0.2, 0.3]]) == 1
    assert metrics.coverage([[1, 0, 0], [0, 0, 1]], [[0.75, 0.5, 1], [1, 0.2, 0.1]]) == 0.5
    assert metrics.ranking_loss([[1, 0]], [[1, 1]]) == 1
    assert metrics.instance_auc([[1, 0]], [[1, 1]]) == 0.5
    assert metrics.average_precision([[1], [0]], [[0.2], [0.7]]) == 1


@pytest.mark.parametrize("name", RANKING)
def test_undefined_without_any_true_label(name):
    assert np.isnan(getattr(metrics, name)(np.zeros((3, 2)), np.ones((3, 2))))


@pytest.mark.parametrize(
    ("Y", "scores", "message"),
    [
        ([[1, 2]], [[0, 0]], "Y contains 2 in row 0, column 1"),
        ([[1, 0, -1]], [[0, 0, 0]], "contains -1 in row 0"),
        ([[1, np.nan]], [[0, 0]], "NaN"),
        ([["a", "b"]], [[0, 0]], "Y must hold numbers"),
        ([[1, 0]], [[0, np.nan]], "scores holds NaN"),
        ([[1, 0]], [[0, 0, 0]], r"shape \(1, 3\)"),
        ([1, 0], [0, 0], "rows by labels"),
        (np.zeros((0, 2)), np.zeros((0, 2)), "at least one row"),
    ],
)
def test_bad_input_is_refused_by_name(Y, scores, message):
    with pytest.raises(DataError, match=message):
        metrics.average_precision(Y, scores)


def test_an_unknown_convention_is_refused():
    with pytest.raises(ValueError, match="'skip' or 'count'"):
        metrics.coverage([[1, 0]], [[1, 0]], empty_rows="drop")


@pytest.mark.parametrize("levels", [1, 4, 10**6])
def test_mean_average_precision_and_micro_auc_equal_scikit_learns(levels):
    Y, scores = problem(7, levels)
    Y[:, 0] = 0
    expected = reference.average_precision_score(Y[:, 1:], scores[:, 1:])
    assert metrics.mean_average_precision(Y, scores) == pytest.approx(expected)
    expected = reference.roc_auc_score(Y, scores, average="micro")
    assert metrics.micro_auc(Y, scores) == pytest.approx(expected)
