"""What a table must say to be read alone, in a paper: its conventions, and how it was tested."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from labelfold.metrics.metric import Metric
from labelfold.report.study.naming import listing
from labelfold.report.study.results import StudyResults

# By the function that finds what a metric leaves out, and the convention.
_CONVENTIONS: dict[tuple[str, str | None], str] = {
    ("blank_labels", "skip"): "a label with no true and no predicted test positive is left out",
    ("blank_labels", "count"): "a label with no true test positive counts as 0",
    ("unused_labels", "skip"): "a label with no true test positive is left out",
    ("unused_labels", "count"): "a label with no true test positive counts as 0",
    ("one_class_labels", None): "a label with one class among the test rows is left out",
    ("unlabelled_rows", "skip"): "a row with no true label is left out",
    ("one_class_rows", "skip"): "a row with no true label, or with all, is left out",
    ("blank_rows", "skip"): "a row with no true and no predicted label is left out",
    **{
        (finder, "count"): "rows with no true label are counted"
        for finder in ("unlabelled_rows", "one_class_rows", "blank_rows")
    },
}
_RESAMPLED = {
    "corrected_t": "the corrected resampled t-test, which allows for overlapping training rows",
    "paired_t": "a paired t-test over splits, which is optimistic since splits share training rows",
}
_FIXED = "a t-test whose variance is that over seeds plus a jackknife's over the test rows"


class TTest(NamedTuple):
    """The t-tests that a study shows for one metric. The corrected ones go first."""

    kind: str
    control: str
    cells: list[dict[str, Any]]
    counts: dict[str, dict[str, int]]

    @property
    def title(self) -> str:
        """The test, as the end of a sentence."""
        fixed = {cell["fixed_split"] for cell in self.cells}
        if fixed == {True, False}:
            return f"{_RESAMPLED[self.kind]}, and on a fixed split by {_FIXED}"
        return _FIXED if True in fixed else _RESAMPLED[self.kind]


def t_test(comparison: Mapping[str, Any]) -> TTest | None:
    """The t-tests of a comparison, if any were made."""
    return next((TTest(k, **comparison[k]) for k in _RESAMPLED if comparison.get(k)), None)


def conventions(study: StudyResults, metrics: Iterable[Metric]) -> Iterator[str]:
    """A sentence for each way in which these metrics treat absent labels and empty rows."""
    omitting = set(study.omissions.loc[study.omissions["count"] > 0, "metric"])
    titles: dict[str, list[str]] = {}
    for metric in metrics:
        finder = (metric.leaves_out or "").rpartition(".")[2]
        rule = metric.params.get("absent_labels") or metric.params.get("empty_rows")
        # Papers differ on absent labels, so a reader must know the rule even if none was absent.
        matters = "absent_labels" in metric.params or rule == "count" or metric.name in omitting
        if matters and (text := _CONVENTIONS.get((finder, rule))):
            titles.setdefault(text, []).append(metric.title)
    for text, names in titles.items():
        yield f"In {listing(names)}, {text}."
