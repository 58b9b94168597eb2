import inspect
import pkgutil

import numpy as np
import pytest

from labelfold import metrics
from labelfold.errors import ConfigError, LabelfoldError
from labelfold.metrics.metric import Metric
from labelfold.metrics.registry import METRICS, find_metric

# An empty row, a label that is never true, and one that is only predicted.
Y = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
WRONG = np.array([[0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 1, 0]])


CONVENTIONS = ("skip", "count")


def arrays(Y, output):
    truths = dict.fromkeys(["Y", "Y_train", "hidden", "hidden_train"], Y)
    kinds = ["scores", "predictions", "probabilities", "latent", "latent_train"]
    return truths | dict.fromkeys(kinds, output)


def left_out(name, Y, output, empty_rows="skip"):
    omitted = find_metric(name, empty_rows=empty_rows).left_out(arrays(Y, output))
    return omitted and tuple(omitted.values())


@pytest.mark.parametrize("known", METRICS)
def test_a_record_describes_its_function(known):
    metric = find_metric(known.replace("_at_k", "_at_1"))
    function = pkgutil.resolve_name(metric.function)
    assert function is getattr(metrics, known)
    keywords = inspect.signature(function).parameters.keys() & {"k", "empty_rows", "absent_labels"}
    assert metric.params.keys() == keywords
    perfect, poor = (metric.measure(arrays(Y, output)) for output in (Y, WRONG))
    assert perfect > poor if metric.higher_is_better else perfect < poor


@pytest.mark.parametrize("known", [name for name, m in METRICS.items() if m.params])
def test_what_is_said_to_be_left_out_is_what_counting_adds(known):
    name = known.replace("_at_k", "_at_2")
    given = arrays(Y, np.array([[1, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]]))
    skipping, counting = (find_metric(name, empty_rows=c, absent_labels=c) for c in CONVENTIONS)
    _, count, total = skipping.left_out(given).values()
    assert count > 0 == counting.left_out(given)["count"]
    each = {"one_error": 1, "coverage": -1 / 4}.get(name, 0)
    expected = (skipping.measure(given) * (total - count) + each * count) / total
    assert counting.measure(given) == pytest.approx(expected)


def test_any_k_is_a_metric():
    metric = find_metric("psndcg_at_120")
    assert (metric.title, metric.params) == ("PSnDCG@120", {"k": 120})


@pytest.mark.parametrize(
    ("name", "nearest"),
    [("precison_at_3", "precision_at_3"), ("ndcg_at_0", "ndcg_at_5"), ("ndcg_at_k", "ndcg_at_5")],
)
def test_a_wrong_name_gets_the_nearest(name, nearest):
    with pytest.raises(ConfigError, match=f"in metrics. Did you mean '{nearest}'"):
        find_metric(name, place="metrics")


def spoil(Y, predictions, result=None):
    agreement = (Y.T @ predictions).trace()
    Y[:] = 0
    return agreement if result is None else result


def test_a_users_function_gets_wide_copies():
    given = {"Y": np.ones((300, 1), np.int8), "predictions": np.ones((300, 1), bool)}
    assert Metric("mine", "", f"{__name__}.spoil", "predictions", True).measure(given) == 300
    assert given["Y"].all()


@pytest.mark.parametrize("result", [np.inf, np.zeros(2), "0.5"])
def test_a_users_function_must_return_a_number(result):
    metric = Metric("mine", "", f"{__name__}.spoil", "predictions", True, {"result": result})
    with pytest.raises(LabelfoldError, match="mine must return one finite number"):
        metric.measure(arrays(Y, Y))


def test_what_is_left_out():
    assert left_out("macro_auc", Y, WRONG) == ("labels", 2, 4)
    assert left_out("macro_f1", Y, WRONG) == ("labels", 1, 4)
    assert left_out("instance_auc", 1 - Y, WRONG, "count") == ("rows", 1, 3)
    assert left_out("hamming_loss", Y, WRONG) is None
