import numpy as np
import pytest
from sklearn import metrics as reference

from labelfold import metrics
from labelfold.errors import DataError


def test_equal_to_scikit_learn():
    rng = np.random.default_rng(0)
    Y = (rng.random((400, 4)) < 0.5).astype(np.int8)
    P = np.where(rng.random(Y.shape) < 0.2, 1 - Y, Y)
    assert metrics.hamming_loss(Y, P) == pytest.approx(reference.hamming_loss(Y, P))
    assert metrics.subset_accuracy(Y, P) == pytest.approx(reference.accuracy_score(Y, P))
    assert metrics.micro_f1(Y, P) == pytest.approx(reference.f1_score(Y, P, average="micro"))
    assert metrics.macro_f1(Y, P) == pytest.approx(reference.f1_score(Y, P, average="macro"))
    assert metrics.label_f1(Y, P) == pytest.approx(reference.f1_score(Y, P, average=None))


def test_a_label_is_left_out_of_macro_f1_only_if_neither_true_nor_predicted():
    Y = [[1, 0], [0, 0]]
    assert metrics.macro_f1(Y, Y) == 1
    assert metrics.macro_f1(Y, [[1, 1], [0, 0]]) == 0.5


def test_f1_is_undefined_without_any_positive():
    nothing = np.zeros((2, 2))
    assert np.isnan(metrics.micro_f1(nothing, nothing))
    assert np.isnan(metrics.macro_f1(nothing, nothing))


def test_scores_are_not_taken_for_predictions():
    with pytest.raises(DataError, match=r"predictions contains 0\.9"):
        metrics.hamming_loss([[1, 0]], [[0.9, 0.2]])


@pytest.mark.parametrize("seed", range(3))
def test_counting_empty_rows_and_absent_labels_gives_scikit_learns_averages(seed):
    Y, predicted = np.random.default_rng(seed).random((2, 30, 8)) < 0.15
    Y[:, :2], predicted[:, 1:3] = False, False
    ways = {
        "example": ("samples", {"empty_rows": "count"}),
        "macro": ("macro", {"absent_labels": "count"}),
        "micro": ("micro", {}),
    }
    names = [f"{way}_{kind}" for way in ways for kind in ("f1", "precision", "recall")]
    for name in [*names, "example_jaccard"]:
        way, kind = name.split("_")
        average, keywords = ways[way]
        score = getattr(reference, f"{kind}_score")
        expected = score(Y, predicted, average=average, zero_division=0)
        assert getattr(metrics, name)(Y, predicted, **keywords) == pytest.approx(expected), name


def test_abstaining_gains_no_precision_and_false_alarms_cost_no_recall():
    Y = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    predicted = np.array([[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]])
    for way in ("example", "macro"):
        assert getattr(metrics, f"{way}_precision")(Y, predicted) == pytest.approx(1 / 3)
        assert getattr(metrics, f"{way}_recall")(Y, predicted) == 1 / 2
    assert metrics.micro_precision(Y, 0 * Y) == 0
