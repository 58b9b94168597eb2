"""What ``labelfold apply`` found, in words and as the JSON that docs/quality.md describes."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from pydantic import BaseModel
from scipy.stats import binom

from labelfold import __version__
from labelfold.data.tables.cells import listed
from labelfold.report.escaping import one_line
from labelfold.tagging.audit.drift import Subject
from labelfold.tagging.audit.quality import SUGGEST, UNATTENDED, UNRELIABLE, Quality
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.abstention import NO_TEXT, UNLIKE

# More rows than this share set aside, or a tag on less than this part of its rows, is a warning.
_MAX_UNLIKE, _MIN_PART = 0.05, 0.5
_FALSE_ALARMS = 0.001


class TagSummary(BaseModel):
    tag: str
    rows: int
    share: float
    training_share: float
    verdict: str
    withheld: bool


class SetAside(BaseModel):
    rows: int
    share: float
    reasons: dict[str, int]


class NewSubject(BaseModel):
    words: list[str]
    share: float
    training_share: float
    example: str


class RunSummary(BaseModel):
    """``format`` rises only when a field goes, or changes its meaning."""

    format: int = 1
    labelfold: str = __version__
    fit: int
    min_precision: float | None
    rows: int
    untagged: int
    set_aside: SetAside
    tags: list[TagSummary]
    new_subjects: list[NewSubject]
    warnings: list[str]


@dataclass
class Applied:
    """Counts of the new rows so far. ``names`` are the tags that there is a model for."""

    project: Project
    names: list[str]
    min_precision: float | None
    withheld: list[str]
    notes: list[str]
    n_rows: int = 0
    n_untagged: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    set_aside: Counter[str] = field(default_factory=Counter)
    subjects: list[Subject] = field(default_factory=list)

    def add(self, tags: list[list[str]], reasons: list[str | None]) -> None:
        self.n_rows += len(tags)
        self.n_untagged += tags.count([])
        self.counts.update(chain.from_iterable(tags))
        self.set_aside.update(filter(None, reasons))

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: quality.verdict for name, quality in self._measured.items()}

    @property
    def warnings(self) -> list[str]:
        found = list(self.notes)
        if self.withheld:
            found.append(
                f"Withheld, since nothing shows a precision of {self.min_precision}: "
                f"{', '.join(self.withheld)}. Check in 'labelfold review' can measure a tag."
            )
        if n_forced := sum(self.counts[name] for name in self.withheld):
            found.append(f"--at-least-one gave {n_forced:,} such tags all the same.")
        if marked := [name for name in self.counts if self.verdicts.get(name) == UNRELIABLE]:
            found.append(f"Given, but unreliable, and so in unreliable_tags: {listed(marked)}.")
        if binom.sf(self.set_aside[UNLIKE] - 1, self.n_rows, _MAX_UNLIKE) < _FALSE_ALARMS:
            found.append("Many rows are unlike the training rows, so no verdict may hold here.")
        elif not self.min_precision and (rarer := list(filter(self._is_rarer, self._measured))):
            found.append(f"Far rarer than in training, and so less precise: {listed(rarer)}.")
        return found

    def summary(self) -> RunSummary:
        project, n_rows = self.project, max(self.n_rows, 1)
        tags = [
            TagSummary(
                tag=tag.name,
                rows=self.counts[tag.name],
                share=self.counts[tag.name] / n_rows,
                training_share=len(project.members(tag)) / len(project.rows),
                verdict=quality.verdict,
                withheld=tag.name in self.withheld,
            )
            for tag, quality in project.quality.items()
            if tag.name in self.names
        ]
        return RunSummary(
            fit=project.fit.summary.number,
            min_precision=self.min_precision,
            rows=self.n_rows,
            untagged=self.n_untagged,
            set_aside=SetAside(
                rows=self.set_aside.total(),
                share=self.set_aside.total() / n_rows,
                reasons={reason: self.set_aside[reason] for reason in (NO_TEXT, UNLIKE)},
            ),
            tags=tags,
            new_subjects=[
                NewSubject(words=words, share=share, training_share=earlier, example=example)
                for words, share, earlier, example in self.subjects
            ],
            warnings=self.warnings,
        )

    def __str__(self) -> str:
        lines = [f"Rows: {self.n_rows:,}, of which {self.n_untagged:,} got no tag"]
        if self.set_aside:
            reasons = (f"{reason} ({n:,})" for reason, n in self.set_aside.most_common())
            lines.append(f"Need review: {', '.join(reasons)}")
        if self.counts:
            counts = (f"{tag} ({n:,})" for tag, n in self.counts.most_common())
            lines.append(f"Tags: {listed(counts)}")
        if self.subjects:
            lines.append("Subjects that are common in these rows and were rare before:")
        for subject in self.subjects:
            lines += [
                f"  {', '.join(subject.words)}: {subject.share:.1%} of the rows, "
                f"against {subject.earlier_share:.1%} before",
                f"    {subject.example[:90]}",
            ]
        return "\n".join(map(one_line, [*lines, *self.warnings]))

    @cached_property
    def _measured(self) -> dict[str, Quality]:
        return {t.name: quality for t in self.project.tags if (quality := self.project.measured(t))}

    def _is_rarer(self, name: str) -> bool:
        """A tag's mistakes keep coming when its subject fades, and are then most of its rows."""
        support, precision, recall, _, verdict = self._measured[name]
        if verdict not in (UNATTENDED, SUGGEST) or not precision or not recall:
            return False
        least = min(_MIN_PART * support * recall / precision / len(self.project.rows), 1)
        n_given, n_rows = self.counts[name], self.n_rows - self.set_aside.total()
        return n_given > 0 and binom.cdf(n_given, n_rows, least) < _FALSE_ALARMS
