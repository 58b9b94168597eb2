"""The corrected t-test, intervals, Holm's procedure and the Bayesian test, against outside work."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from labelfold.errors import ConfigError
from labelfold.stats.bayesian import bayesian_signed_rank
from labelfold.stats.blocks import compare_over_blocks
from labelfold.stats.compare import compare_methods
from labelfold.stats.t_tests import on_fixed_split

# Demšar, JMLR 7 (2006), Table 6: the AUC of C4.5, and of C4.5 with m, cf, or both tuned.
DEMSAR = {
    "plain": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
    "both": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
}
MERITS = pd.DataFrame(DEMSAR).rename_axis("dataset") / 1000


def compared(values, tests, metric="micro_f1", **columns):
    """``values`` has the axes dataset, split and method."""
    index = pd.MultiIndex.from_product(
        [range(values.shape[0]), range(values.shape[1]), ["a", "b"]],
        names=["dataset", "split", "method"],
    )
    rows = index.to_frame(index=False).assign(known_share=1.0, metric=metric, value=values.ravel())
    settings = {"methods": ["a", "b"], "tests": tests, "alpha": 0.05, "control": "a"}
    return compare_methods(rows.assign(**columns), **settings)["metrics"][metric]


def test_the_corrected_t_test_is_baycomps_correlated_one_and_the_default():
    values = MERITS[["m", "plain"]].to_numpy()[None, :10]
    found = compared(values, ["nemenyi"], train_rows=80, test_rows=20)
    (cell,) = found["corrected_t"]["cells"]
    # baycomp 1.0.3, CorrelatedTTest(plain, m, runs=2): its probs(), and its df, mean and var.
    assert cell["p_value"] == pytest.approx(2 * 0.18870216)
    assert cell["interval"] == pytest.approx(stats.t(9, 0.0118, 0.00016152889**0.5).interval(0.95))
    assert found["paired_t"] is None
    with pytest.raises(ConfigError, match="needs the columns train_rows"):
        compared(values, ["corrected_t"])


def test_plain_intervals_are_scipys_and_a_lower_loss_is_a_lead():
    values = np.random.default_rng(0).normal([0.2, 0.3], 0.03, (6, 5, 2))
    found = compared(values, ["paired_t"], "hamming_loss")
    for ours, theirs in (
        (found["paired_t"]["cells"][0], values[0]),
        (found["over_datasets"]["b"], values.mean(axis=1)),
    ):
        expected = stats.ttest_rel(theirs[:, 1], theirs[:, 0])
        assert ours["interval"] == pytest.approx(expected.confidence_interval())
        assert (ours["p_value"], ours["outcome"]) == (pytest.approx(expected.pvalue), "win")


def test_on_a_fixed_split_the_error_is_that_of_a_bootstrap_over_test_rows():
    rng = np.random.default_rng(0)
    Y = rng.random(2000) < 0.3
    a, b = (Y ^ (rng.random(2000) < noise) for noise in (0.1, 0.13))

    def lead(Y, a, b, axis=-1):
        f1 = [2 * (Y & each).sum(axis) / (Y.sum(axis) + each.sum(axis)) for each in (a, b)]
        return f1[0] - f1[1]

    assert lead(Y, a, b) == pytest.approx(f1_score(Y, a) - f1_score(Y, b))
    errors = []
    for _ in range(20):
        parts = rng.permutation(2000) % 20
        left_out = [lead(Y[parts != k], a[parts != k], b[parts != k]) for k in range(20)]
        errors.append(on_fixed_split(np.full(3, lead(Y, a, b)), np.tile(left_out, (3, 1))).error)
    expected = stats.bootstrap(
        (Y, a, b), lead, paired=True, n_resamples=1000, method="basic", rng=0
    )
    assert np.mean(errors) == pytest.approx(expected.standard_error, rel=0.1)


@pytest.mark.parametrize("seed_spread", [0, 0.03])
def test_fixed_split_intervals_hold_the_truth(seed_spread):
    rng, held = np.random.default_rng(0), []
    for _ in range(1000):
        of_parts = 0.1 + rng.normal(0, 0.05, 20) + rng.normal(0, seed_spread, (3, 1))
        left_out = (of_parts.sum(axis=1, keepdims=True) - of_parts) / 19
        low, high = on_fixed_split(of_parts.mean(axis=1), left_out).interval(0.05)
        held.append(low < 0.1 < high)
    assert 0.92 < np.mean(held) < 0.97


def test_holms_procedure_gives_demsars_example():
    # The paper ranks "cf" ahead of "both" on one dataset where the printed values are equal.
    merits = MERITS.assign(cf=MERITS["cf"] + 1e-6 * (MERITS.index == 12))
    found = compare_over_blocks(merits, ["holm"], 0.05, "plain")
    p_values = {pair["methods"][0]: pair["p_value"] for pair in found["holm"]["pairs"]}
    assert p_values == pytest.approx({"both": 0.016, "m": 0.019, "cf": 0.607}, abs=0.002)
    assert found["holm"]["different"] == [["both", "plain"], ["m", "plain"]]


def test_wilcoxon_against_the_control_corrects_for_its_pairs_alone():
    merits = pd.DataFrame(np.random.default_rng(0).normal([1, 0, 0.3, 0.6], 0.6, (12, 4)))
    merits = merits.add_prefix("m").rename_axis("dataset")
    found = compare_over_blocks(merits, ["wilcoxon_holm_control"], 0.05, "m0")
    raw = np.sort([stats.wilcoxon(merits["m0"], merits[f"m{k}"]).pvalue for k in (1, 2, 3)])
    adjusted = sorted(p["adjusted_p_value"] for p in found["wilcoxon_holm_control"]["pairs"])
    assert adjusted == pytest.approx(np.maximum.accumulate(raw * [3, 2, 1]))


# From baycomp 1.0.3: SignedRankTest.probs(m, plain, rope, nsamples=50_000, random_state=0).
@pytest.mark.parametrize(
    ("rope", "expected"), [(0.0106, [0.617, 0.383, 0]), (0.0163, [0.251, 0.749, 0])]
)
def test_the_bayesian_signed_rank_test_is_baycomps(rope, expected):
    leads = (MERITS["m"] - MERITS["plain"]).to_numpy()
    assert list(bayesian_signed_rank(leads, rope).values()) == pytest.approx(expected, abs=0.01)
    assert list(bayesian_signed_rank(-leads, rope).values()) == pytest.approx(
        expected[::-1], abs=0.01
    )
