"""What a reader must know before trusting a comparison."""

from collections.abc import Iterable, Iterator

import pandas as pd

from labelfold.report.study.agreement import unmatched_published
from labelfold.report.study.naming import listing
from labelfold.report.study.results import StudyResults

_MANY_DUPLICATES = 0.05


def notices(study: StudyResults) -> list[str]:
    """Sentences on failures, metrics that no method has, and unequal treatment of methods."""
    found = [*study.warnings, *_failures(study), *_unmeasured(study), *_imports(study)]
    found += [*filter(None, [unmatched_published(study)]), *_near_duplicates(study)]
    runs = study.in_order(study.runs[study.runs["failure"].isna()], ["method"])
    found += _cut_grids(study, runs)
    if study.sweep is None:
        found += [*_untuned(study, runs), *_thresholds(study, runs)]
    return found


def _methods(study: StudyResults, names: Iterable[str]) -> str:
    return listing(study.titles[name] for name in dict.fromkeys(names))


def _failures(study: StudyResults) -> Iterator[str]:
    for method, runs in study.failures.groupby("method", sort=False):
        where, reason = listing(runs["dataset"].unique()), runs["failure"].iloc[0].rstrip(".")
        survived = study.means[(study.means["method"] == method) & ~study.means["failed"]]
        untested = " It has no result, and enters no test." * survived.empty
        yield f"{study.titles[method]} failed on {where} ({reason}).{untested}"


def _unmeasured(study: StudyResults) -> Iterator[str]:
    present = set(study.means["metric"])
    lacking = [
        metric.title
        for name, metric in study.measures.items()
        if present and name not in present and metric.takes == "probabilities"
    ]
    if lacking:
        yield f"No method has predict_proba, so there is no {listing(lacking, 'or')}."


def _imports(study: StudyResults) -> Iterator[str]:
    for (method, caveat), runs in study.runs.groupby(["method", "caveat"], sort=False):
        yield f"{study.titles[method]} on {listing(runs['dataset'].unique())}: {caveat}"


def _near_duplicates(study: StudyResults) -> Iterator[str]:
    datasets = study.datasets.set_index("dataset")
    shares = (datasets["near_duplicates"] / datasets["test_rows"]).dropna()
    if many := [f"{s:.0%} in {name}" for name, s in shares.items() if s >= _MANY_DUPLICATES]:
        yield (
            f"Many test rows have a near-duplicate in training ({listing(many)}), which favours "
            "methods that memorise. A dataset's `groups` keep such rows together."
        )


def _cut_grids(study: StudyResults, runs: pd.DataFrame) -> Iterator[str]:
    cut = runs[runs["candidates"] < runs["grid_size"]].drop_duplicates("method")
    sizes = [
        f"{study.titles[run.method]} ({run.candidates:,.0f} of {run.grid_size:,.0f})"
        for run in cut.itertuples()
    ]
    if sizes:
        yield f"{study.capped_by} cut the grid{'s' * (len(sizes) > 1)} of {listing(sizes)}."


def _untuned(study: StudyResults, runs: pd.DataFrame) -> Iterator[str]:
    tuned, untuned = runs[runs["candidates"] > 1], runs[runs["candidates"] <= 1]
    # With grids per dataset, a method may be tuned on some only.
    tuned, untuned = (
        ours[ours["dataset"].isin(theirs["dataset"])]
        for ours, theirs in ((tuned, untuned), (untuned, tuned))
    )
    if len(tuned):
        yield (
            f"Tuned methods ({_methods(study, tuned['method'])}) are compared with untuned ones "
            f"({_methods(study, untuned['method'])})."
        )


def _thresholds(study: StudyResults, runs: pd.DataFrame) -> Iterator[str]:
    affected = [m.title for m in study.measured(study.means) if m.takes == "predictions"]
    # A tuned threshold varies between runs, so each method is taken by its whole set of rules.
    rules = runs.dropna(subset="threshold").groupby("method")["threshold"].agg(frozenset)
    if affected and rules.nunique() > 1:
        yield (
            f"The methods' threshold rules differ, which moves {listing(affected)}. A study's "
            "threshold key sets one rule for all."
        )
