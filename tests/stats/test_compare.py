import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labelfold.errors import ArtifactError, ConfigError
from labelfold.metrics.metric import Metric
from labelfold.stats.compare import TESTS, compare_methods


def results(methods="abc", datasets=6, splits=4, metrics=("macro_f1", "hamming_loss")):
    """Values that rise from one method to the next by far more than their noise."""
    levels = {
        "dataset": [f"d{i}" for i in range(datasets)],
        "known_share": [0.7],
        "method": list(methods),
        "split": range(splits),
        "metric": metrics,
    }
    rows = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    noise = np.random.default_rng(0).normal(0, 0.001, len(rows))
    return rows.assign(
        value=rows["method"].map(methods.index) / 10 + noise, train_rows=80, test_rows=20
    )


def compare(rows, methods="abc", tests=tuple(TESTS), control=None, alpha=0.05):
    result = compare_methods(
        rows, methods=list(methods), tests=list(tests), alpha=alpha, control=control
    )
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    return result["metrics"]


def test_each_metric_has_its_own_direction():
    result = compare(results(), control="c")
    assert result["macro_f1"]["scopes"][0]["average_ranks"] == {"c": 1, "b": 2, "a": 3}
    assert result["hamming_loss"]["scopes"][0]["nemenyi"]["different"] == [["a", "c"]]
    assert result["macro_f1"]["paired_t"]["counts"]["a"] == {"win": 6, "tie": 0, "loss": 0}
    assert result["hamming_loss"]["paired_t"]["counts"]["a"] == {"win": 0, "tie": 0, "loss": 6}


def test_equal_methods_tie():
    result = compare(results().assign(value=0.3))["macro_f1"]
    assert result["paired_t"]["counts"]["b"]["tie"] == 6
    assert result["scopes"][0]["friedman"]["p_value"] == 1


def test_a_method_without_a_metric_leaves_only_that_test():
    rows = results("abcd").query("not (method == 'b' and metric == 'macro_f1')")
    result = compare(rows, "abcd", control="b")
    assert result["macro_f1"]["lacking"] == ["b"]
    assert result["macro_f1"]["scopes"][0]["n_blocks"] == 6
    assert "control lacks" in result["macro_f1"]["notes"][0]
    assert result["hamming_loss"]["methods"] == list("abcd")


def test_references_enter_no_test():
    assert compare(results("abcz")) == compare(results("abcz").query("method != 'z'"))


def test_a_method_that_discovers_nothing_is_no_missing_run():
    assert compare(results("ab", metrics=["f_novel"]))["f_novel"]["lacking"] == ["c"]


@pytest.mark.parametrize(
    "gone",
    [
        "method == 'b'",
        "method == 'b' and dataset == 'd2' and split == 1",
        "method == 'b' and dataset == 'd2' and metric == 'macro_f1'",
    ],
)
def test_a_missing_run_is_an_error(gone):
    with pytest.raises(ArtifactError, match="missing: 'b' has no"):
        compare(results().query(f"not ({gone})"))


def test_a_repeated_run_is_an_error():
    with pytest.raises(ArtifactError, match="two results"):
        compare(pd.concat([results(), results().head(1)]))


def test_an_undefined_value_takes_its_split_from_every_method():
    rows = results()
    rows.loc[0, "value"] = np.nan
    result = compare(rows)["macro_f1"]
    assert "1 of 24 splits" in result["notes"][0]
    assert result["scopes"][0]["n_blocks"] == 6


def test_two_methods_get_wilcoxon():
    scope = compare(results("ab"), "ab", ["nemenyi"])["macro_f1"]["scopes"][0]
    assert "friedman" not in scope
    assert scope["wilcoxon_holm"]["different"] == [["b", "a"]]


def test_one_dataset_gets_t_tests():
    result = compare(results(datasets=1), tests=["nemenyi"])["macro_f1"]
    assert "two datasets" in result["scopes"][0]["notes"][0]
    assert result["corrected_t"]["counts"]["c"]["loss"] == 1


def test_one_split_or_one_method_gets_a_sentence():
    one_split = compare(results(splits=1))["macro_f1"]
    assert one_split["paired_t"] is None
    assert "two splits" in one_split["notes"][0]
    assert "nothing to test" in compare(results("a"), "a")["macro_f1"]["notes"][0]
    assert compare(results().head(0)) == {}


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"tests": ["nemeny"]}, "'nemenyi'"), ({"control": "x"}, "control"), ({"alpha": 5}, "alpha")],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ConfigError, match=message):
        compare(results(), **settings)


def with_failures(rows, *failed):
    """The first split of each (method, dataset) fails."""
    hit = rows[["method", "dataset"]].apply(tuple, axis=1).isin(failed) & (rows["split"] == 0)
    found = compare_methods(
        rows[~hit],
        methods=list("abc"),
        tests=list(TESTS),
        alpha=0.05,
        control="c",
        failures=rows[hit],
    )
    return json.loads(json.dumps(found, allow_nan=False))["metrics"]


def test_a_failure_ranks_last_whatever_the_direction_and_has_no_t_test():
    found = with_failures(results(), ("c", "d0"), ("a", "d1"), ("c", "d1"))
    # By dataset, c ranks 3, 2.5 and then 1 on F1; on the loss a ranks 1, 2.5 and then 1.
    assert found["macro_f1"]["scopes"][0]["average_ranks"]["c"] == pytest.approx(9.5 / 6)
    assert found["hamming_loss"]["scopes"][0]["average_ranks"]["a"] == pytest.approx(7.5 / 6)
    assert found["macro_f1"]["paired_t"]["counts"]["b"] == {"win": 4, "tie": 0, "loss": 0}
    assert "failed it ranks last" in found["macro_f1"]["notes"][0]


def test_a_failure_is_the_largest_loss_in_wilcoxons_test():
    rows = results(datasets=8, metrics=["macro_f1"])
    pairs = with_failures(rows, ("c", "d0"))["macro_f1"]["scopes"][0]["wilcoxon_holm"]["pairs"]
    (p_value,) = [pair["p_value"] for pair in pairs if pair["methods"] == ["c", "a"]]
    assert p_value == pytest.approx(stats.wilcoxon([1, 2, 3, 4, 5, 6, 7, -8]).pvalue)


def test_a_method_that_always_fails_enters_no_test():
    found = with_failures(results(datasets=2), ("b", "d0"), ("b", "d1"))["macro_f1"]
    assert (found["methods"], found["lacking"]) == (["a", "c"], ["b"])


def test_each_level_of_a_condition_is_tested_alone():
    intact = results(metrics=["macro_f1"]).assign(condition="none", level=0.0)
    reversed_ = intact.assign(condition="rows", level=0.5, value=1 - intact["value"])
    scopes = compare(pd.concat([intact, reversed_]))["macro_f1"]["scopes"]
    found = {(s["condition"], s["level"]): s["nemenyi"]["different"] for s in scopes}
    assert found == {(None, None): [], ("none", 0): [["c", "a"]], ("rows", 0.5): [["a", "c"]]}


def test_a_users_metric_has_the_direction_of_its_record():
    cost = Metric("cost", "Cost", "mine.cost", "predictions", higher_is_better=False)
    settings = {"methods": list("abc"), "tests": [], "alpha": 0.05, "control": None}
    found = compare_methods(results(metrics=["cost"]), **settings, records=[cost])
    assert found["metrics"]["cost"]["scopes"][0]["average_ranks"] == {"a": 1, "b": 2, "c": 3}
