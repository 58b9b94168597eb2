"""What the significance tests found, in plain sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from labelfold.report.study.captions import TTest, t_test
from labelfold.report.study.naming import TEST_TITLES, counted, listing, percent, setting_heading
from labelfold.report.study.results import StudyResults
from labelfold.stats.blocks import AFTER_FRIEDMAN
from labelfold.stats.design import SETTING


def findings(study: StudyResults, metric: str) -> list[str]:
    """Paragraphs on one metric over all blocks."""
    comparison = study.comparisons.get(metric)
    if not comparison:
        return []
    titles = study.titles
    scopes, alpha = comparison["scopes"], study.tests["alpha"]
    unit = "dataset–setting pair" if len(scopes) > 1 else "dataset"
    paragraphs = [_scope(scope, titles, alpha, unit) for scope in scopes[:1]]
    if paired := t_test(comparison):
        paragraphs.append(_paired(paired, titles, alpha))
    notes = list(comparison["notes"])
    if comparison["lacking"]:
        lacking = listing(titles[name] for name in comparison["lacking"])
        notes.append(f"Left out of the ranks and tests for lack of this metric: {lacking}.")
    return list(filter(None, [*paragraphs, " ".join(notes)]))


def findings_by_setting(study: StudyResults, metric: str) -> dict[str, str]:
    """A paragraph on each setting alone, if there are several."""
    comparison, alpha = study.comparisons.get(metric, {}), study.tests["alpha"]
    paired = t_test(comparison)
    paragraphs = {}
    for scope in comparison.get("scopes", [])[1:]:
        text = _scope(scope, study.titles, alpha, "dataset")
        tested = paired.cells if paired else []
        cells = [cell for cell in tested if all(cell[key] == scope[key] for key in SETTING)]
        if paired and cells:
            text += " " + _paired(paired._replace(cells=cells), study.titles, alpha)
        paragraphs[setting_heading(*(scope[key] for key in SETTING))] = text.strip()
    return paragraphs


def _scope(scope: Mapping[str, Any], titles: Mapping[str, str], alpha: float, unit: str) -> str:
    return " ".join([*_scope_sentences(scope, titles, alpha, unit), *scope["notes"]])


def _scope_sentences(
    scope: Mapping[str, Any], titles: Mapping[str, str], alpha: float, unit: str
) -> Iterator[str]:
    ranks = scope["average_ranks"]
    best = min(ranks.values())
    leaders = [titles[name] for name, rank in ranks.items() if rank == best]
    if scope["n_blocks"] > 1:
        verb = "has" if len(leaders) == 1 else "share"
        yield f"{listing(leaders)} {verb} the best average rank, {best:.2f}."
    if friedman := scope.get("friedman"):
        verdict = "that the methods differ" if friedman["rejected"] else "no difference"
        yield (
            f"Over {counted(scope['n_blocks'], unit)}, Friedman's test finds {verdict} at the "
            f"{percent(alpha)} level (p = {friedman['p_value']:.2g})."
        )
    for test, title in TEST_TITLES.items():
        if test in scope and (test not in AFTER_FRIEDMAN or scope["friedman"]["rejected"]):
            yield _pairs(title, scope[test], titles, sorted(ranks, key=ranks.get))


def _pairs(
    test: str, outcome: Mapping[str, Any], titles: Mapping[str, str], order: list[str]
) -> str:
    clauses = []
    for winner in order:
        if beaten := [titles[name] for name in order if [winner, name] in outcome["different"]]:
            clauses.append(f"{titles[winner]} is better than {listing(beaten)}")
    if clauses:
        return f"By {test}, {'; '.join(clauses)}."
    if "control" in outcome:
        return f"By {test}, no method differs significantly from {titles[outcome['control']]}."
    return f"By {test}, no pair differs significantly."


def _paired(paired: TTest, titles: Mapping[str, str], alpha: float) -> str:
    outcomes = [cell["outcome"] for cell in paired.cells]
    return (
        f"In {counted(len(outcomes), 'comparison')} at the {percent(alpha)} level, "
        f"{titles[paired.control]} wins {outcomes.count('win')}, ties {outcomes.count('tie')} "
        f"and loses {outcomes.count('loss')}, by {paired.title}."
    )
