from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from labelfold import metrics
from labelfold.errors import DataError
from tests.metrics.test_ranking import problem

KINDS = ["precision", "recall", "ndcg"]


def of_order(kind, y, order, k, weights):
    top = list(enumerate(order[:k], start=1))
    if kind == "ndcg":
        best = sum(1 / np.log2(1 + rank) for rank in range(1, min(k, y.sum()) + 1))
        return sum(y[j] * weights[j] / np.log2(1 + rank) for rank, j in top) / best
    return sum(y[j] * weights[j] for _, j in top) / (k if kind == "precision" else y.sum())


def worst_and_ideal(kind, Y, scores, k, weights):
    """Per labelled row, the worst order that the scores allow, and the best of all orders."""
    for y, s in zip(Y, scores, strict=True):
        if y.any():
            values = {o: of_order(kind, y, o, k, weights) for o in permutations(range(len(y)))}
            allowed = [v for o, v in values.items() if (np.diff(s[list(o)]) <= 0).all()]
            yield min(allowed), max(values.values())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("k", [1, 2, 6])
@pytest.mark.parametrize("levels", [2, 10**9])
def test_equal_to_a_search_over_all_orders(kind, k, levels):
    Y, scores = problem(4, levels)
    plain, _ = np.transpose(list(worst_and_ideal(kind, Y, scores, k, np.ones(4))))
    metric = getattr(metrics, f"{kind}_at_k")
    assert metric(Y, scores, k) == pytest.approx(plain.mean())
    assert metric(Y, scores, k, empty_rows="count") == pytest.approx(plain.sum() / len(Y))

    counts = np.array([40, 0, 7, 90])
    Y_train = np.arange(100)[:, None] < counts
    weights = 1 + (np.log(100) - 1) * 2.5**0.55 * np.exp(-0.55 * np.log(counts + 1.5))
    reached, ideal = np.sum(list(worst_and_ideal(kind, Y, scores, k, weights)), axis=0)
    scored = getattr(metrics, f"ps{kind}_at_k")(Y, scores, Y_train, k)
    assert scored == pytest.approx(reached / ideal)


def test_ndcg_equals_scikit_learns_and_precision_at_1_is_the_rest_of_one_error():
    Y, scores = problem(12, 10**9)
    expected = ndcg_score(Y, scores, k=5)
    assert metrics.ndcg_at_k(Y, scores, 5, empty_rows="count") == pytest.approx(expected)
    tied = scores.round(1)
    assert metrics.precision_at_k(Y, tied, 1) == pytest.approx(1 - metrics.one_error(Y, tied))


@pytest.mark.parametrize("kind", KINDS)
def test_undefined_without_a_true_label(kind):
    Y = np.zeros((3, 2))
    assert np.isnan(getattr(metrics, f"{kind}_at_k")(Y, Y, 1))
    assert np.isnan(getattr(metrics, f"ps{kind}_at_k")(Y, Y, Y, 1))


def test_bad_arguments_are_refused():
    for k in (0, 2.5):
        with pytest.raises(ValueError, match="k must be a whole number"):
            metrics.recall_at_k([[1, 0]], [[1, 0]], k)
    with pytest.raises(DataError, match=r"Y_train has shape \(1, 3\)"):
        metrics.psndcg_at_k([[1, 0]], [[1, 0]], [[1, 0, 0]], 1)
