import inspect
import pkgutil

import numpy as np
import pytest

from labelfold import metrics
from labelfold.metrics.registry import METRICS, find_metric

# An empty row, a label that is never true, and one that is only predicted.
Y = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
WRONG = np.array([[0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 1, 0]])


def left_out(name, Y, output, empty_rows="skip"):
    arrays = {"Y": Y, "scores": output, "predictions": output}
    omitted = find_metric(name, empty_rows=empty_rows).left_out(arrays)
    return omitted and tuple(omitted.values())


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_a_record_describes_its_function(metric):
    function = pkgutil.resolve_name(metric.function)
    assert function is getattr(metrics, metric.name)
    assert metric.has_empty_rows == ("empty_rows" in inspect.signature(function).parameters)
    repeats = 2 if metric.takes == "latent_with_training" else 1
    perfect, poor = function(*[Y, Y] * repeats), function(*[Y, WRONG] * repeats)
    assert perfect > poor if metric.higher_is_better else perfect < poor
    if metric.has_empty_rows:
        assert left_out(metric.name, Y, Y, "skip") == ("rows", 1, 3)
        assert left_out(metric.name, Y, Y, "count") == ("rows", 0, 3)


def test_what_is_left_out():
    assert left_out("macro_auc", Y, WRONG) == ("labels", 2, 4)
    assert left_out("macro_f1", Y, WRONG) == ("labels", 1, 4)
    assert left_out("instance_auc", 1 - Y, WRONG, "count") == ("rows", 1, 3)
    assert left_out("hamming_loss", Y, WRONG) is None
