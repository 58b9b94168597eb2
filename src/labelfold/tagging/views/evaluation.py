"""The result of ``labelfold evaluate``: in words, as a table, and as a page."""

from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from labelfold.files import write_text
from labelfold.report.escaping import one_line
from labelfold.report.html import render
from labelfold.stats.intervals import Interval, Scores
from labelfold.tagging.audit.evaluation import Evaluation
from labelfold.tagging.model.assignments import names_by_row
from labelfold.tagging.model.rows import Rows

PAGE = "evaluation.html"
OVERALL = "(overall)"
_MARK = '<meta name="generator" content="labelfold evaluate">'
_MEASURES = ("precision", "recall", "f1")
_PRINTED_TAGS, _PRINTED_MISTAKES = 15, 3


class Mistake(NamedTuple):
    key: str
    content: str
    tag: str
    probability: float
    true_tags: list[str]


@dataclass(frozen=True, eq=False)
class EvaluationReport:
    """``evaluations`` are those of the ``fits``: the present one, and perhaps an earlier one."""

    source: str
    rows: Rows
    names: list[str]
    evaluations: list[Evaluation]
    fits: list[int]
    notes: list[str]

    @property
    def lines(self) -> list[tuple[str, list[Scores]]]:
        """The scores in each fit, of the most frequent tags first, and last of all together."""
        found = [each.scores for each in self.evaluations]
        tags = [(name, [each[j] for each, _ in found]) for j, name in enumerate(self.names)]
        tags.sort(key=lambda line: -line[1][0].support)
        return [*tags, (OVERALL, [overall for _, overall in found])]

    @property
    def comparison(self) -> str | None:
        if len(self.fits) == 1:
            return None
        gain, low, high = self.evaluations[0].gain_over(self.evaluations[1])
        finding = "better" if low > 0 else "worse" if high < 0 else "not clearly different"
        earlier = self.evaluations[1].scores[1].f1.value
        return (
            f"Against fit {self.fits[1]}, whose F1 is {earlier:.3f}, "
            f"fit {self.fits[0]} is {finding}: {gain:+.3f} ({low:+.3f} to {high:+.3f})."
        )

    def mistakes(self, kind: str, n_most: int) -> list[Mistake]:
        """The worst of the "wrong" or the "missed" tags."""
        present = self.evaluations[0]
        rows, tags, _ = (each[:n_most].tolist() for each in getattr(present, kind))
        true_tags = names_by_row(present.truth[np.array(rows, int)], self.names)
        return [
            Mistake(
                self.rows.handle(row),
                self.rows.content(row),
                self.names[tag],
                float(present.probabilities[row, tag]),
                true,
            )
            for row, tag, true in zip(rows, tags, true_tags, strict=True)
        ]

    def table(self) -> dict[str, list[Any]]:
        """A figure that nothing defines is 0, as in scikit-learn, between the bounds 0 and 1."""
        names, lines = zip(*self.lines, strict=True)
        columns: dict[str, list[Any]] = {"tag": list(names)}
        columns["support"] = [line[0].support for line in lines]
        for prefix, scores in zip(("", "earlier_"), zip(*lines, strict=True), strict=False):
            figures = np.nan_to_num([each[2:] for each in scores]).round(6).T.tolist()
            for k, measure in enumerate(_MEASURES):
                columns[prefix + measure] = figures[0][k]
            for k, measure in enumerate(_MEASURES):
                columns[f"{prefix}{measure}_low"] = figures[1][k]
                columns[f"{prefix}{measure}_high"] = figures[2][k]
            columns[f"{prefix}predicted"] = [each.predicted for each in scores]
        return columns

    def write_page(self, path: Path) -> None:
        values = {"report": self, "mark": _MARK, "spelt": _spelt}
        write_text(path, render("evaluation.html", "labelfold.tagging.views", **values))

    def __str__(self) -> str:
        *tags, overall = self.lines
        shown = [(one_line(name)[:30], each[0]) for name, each in [*tags[:_PRINTED_TAGS], overall]]
        width = max(len(name) for name, _ in shown)
        lines = [
            f"Fit {self.fits[0]} on {len(self.rows):,} rows, with 95% intervals",
            f"{'':{width}}     rows  {'precision':18}{'recall':18}F1",
        ]
        for name, scores in shown:
            figures = "".join(f"{_spelt(each):18}" for each in scores[2:])
            lines.append(f"{name:{width}}  {scores.support:7,}  {figures}".rstrip())
        if len(tags) > _PRINTED_TAGS:
            lines.insert(-1, f"and {len(tags) - _PRINTED_TAGS:,} more")
        texts = [self.comparison or ""]
        for kind, heading in (("wrong", "Surest wrong tags:"), ("missed", "Least expected tags:")):
            worst = self.mistakes(kind, _PRINTED_MISTAKES)
            texts += [heading] * bool(worst)
            texts += [f"  {m.tag} ({m.probability:.2f}) {m.key}: {m.content[:70]}" for m in worst]
        return "\n".join([*lines, *map(one_line, filter(None, [*texts, *self.notes]))])


def is_own_page(path: Path) -> bool:
    """Whether ``write_page`` wrote this file."""
    return path.is_file() and _MARK.encode() in path.read_bytes()


def _spelt(interval: Interval) -> str:
    return "-" if isnan(interval.value) else "{:.2f} ({:.2f}-{:.2f})".format(*interval)
