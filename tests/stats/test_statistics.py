from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from labelfold.stats.compare import compare_methods
from labelfold.stats.friedman import bonferroni_dunn_difference, friedman
from labelfold.stats.t_tests import resampled
from labelfold.stats.wilcoxon import signed_rank

PUBLISHED = Path(__file__).parents[2] / "workflow/resources/published/dlcl_known_labels.csv"


@pytest.mark.parametrize(
    ("metric", "statistic"),
    [("one_error", 27.2180), ("ranking_loss", 28.6542), ("coverage", 27.1924)],
)
def test_the_dlcl_papers_statistics_follow_from_its_table(metric, statistic):
    table = pd.read_csv(PUBLISHED).rename(columns={"mean": "value"}).assign(split=0)
    table = table[table["metric"] == metric]
    methods = list(table["method"].unique())
    result = compare_methods(table, methods=methods, tests=["nemenyi"], alpha=0.05, control=None)
    overall, *shares = result["metrics"][metric]["scopes"]
    assert overall["friedman"]["statistic"] == pytest.approx(statistic, abs=1e-4)
    assert overall["friedman"]["critical_value"] == pytest.approx(2.4363, abs=1e-4)
    # The paper rounds the quantile to 2.728.
    assert overall["nemenyi"]["critical_difference"] == pytest.approx(1.0167, abs=2e-4)
    assert next(iter(overall["average_ranks"])) == "dlcl"
    assert overall["n_blocks"] == 36
    assert {s["known_share"]: s["n_blocks"] for s in shares} == {0.7: 12, 0.8: 12, 0.9: 12}


@pytest.fixture(scope="module")
def blocks():
    """Means of five methods on 14 datasets, and their comparison."""
    values = np.random.default_rng(0).normal(np.arange(5) * 0.7, size=(14, 5))
    means = pd.DataFrame(values, columns=list("abcde")).rename_axis("dataset")
    rows = means.reset_index().melt("dataset", var_name="method")
    rows = rows.assign(known_share=1.0, split=0, metric="macro_f1")
    tests = ["nemenyi", "bonferroni_dunn", "wilcoxon_holm"]
    result = compare_methods(rows, methods=list("abcde"), tests=tests, alpha=0.05, control="e")
    return means, result["metrics"]["macro_f1"]["scopes"][0]


def test_friedman_follows_from_scipys_chi_squared(blocks):
    means, scope = blocks
    chi_squared = stats.friedmanchisquare(*means.to_numpy().T).statistic
    expected = 13 * chi_squared / (14 * 4 - chi_squared)
    assert scope["friedman"]["statistic"] == pytest.approx(expected)
    assert scope["friedman"]["p_value"] == pytest.approx(stats.f.sf(expected, 4, 52))


def test_nemenyi_separates_the_pairs_that_scikit_posthocs_does(blocks):
    means, scope = blocks
    p = scikit_posthocs.posthoc_nemenyi_friedman(means)
    expected = [[a, b] for a in p for b in p if a > b and p.loc[a, b] < 0.05]
    assert 0 < len(expected) < 10
    assert sorted(scope["nemenyi"]["different"]) == expected


def test_wilcoxon_holm_equals_scikit_posthocs(blocks):
    means, scope = blocks
    p = scikit_posthocs.posthoc_wilcoxon(means.melt(), "value", "variable", p_adjust="holm")
    for pair in scope["wilcoxon_holm"]["pairs"]:
        assert pair["adjusted_p_value"] == pytest.approx(p.loc[tuple(pair["methods"])])
    expected = [[a, b] for a in p for b in p if a > b and p.loc[a, b] < 0.05]
    assert sorted(scope["wilcoxon_holm"]["different"]) == expected


def test_bonferroni_dunn_equals_z_tests_against_the_control(blocks):
    means, scope = blocks
    ranks = stats.rankdata(-means, axis=1).mean(axis=0)
    p = 4 * 2 * stats.norm.sf((ranks[:4] - ranks[4]) / np.sqrt(5 * 6 / (6 * 14)))
    expected = [["e", method] for method in means.columns[:4][p < 0.05]]
    assert 0 < len(expected) < 4
    assert sorted(scope["bonferroni_dunn"]["different"]) == expected
    # Five blocks of five methods make the standard error 1; Demšar tabulates this quantile.
    assert bonferroni_dunn_difference(5, 5, 0.05) == pytest.approx(2.498, abs=1e-3)


def test_signed_rank_is_exact_with_ties_and_zeros():
    differences = np.array([1.0, 1, -1, 2, 2, 0, 3, -3, 4])
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod())
    assert signed_rank(differences)[1] == pytest.approx(expected.pvalue)
    assert signed_rank(np.zeros(5)) == (0, 1)


def test_paired_t_equals_scipy_and_survives_constant_differences():
    a, b = np.random.default_rng(1).random((2, 10))
    assert resampled(a - b).p_value == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert resampled(np.zeros(3)).p_value == 1
    assert resampled(np.full(3, 0.1)).p_value == 0


def test_full_agreement_of_two_blocks_is_not_significant():
    result = friedman(np.array([1.0, 2, 3]), 2, 0.05)
    assert (result.statistic, result.rejected) == (None, False)
    assert result.p_value == pytest.approx(1 / 6)
