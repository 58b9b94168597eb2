"""The CSV files of ``labelfold discover``, safe to open in a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from labelfold.data.tables.writing import write_with_columns
from labelfold.tagging.model.assignments import names_by_row
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.predictor import ROWS_PER_CHUNK
from labelfold.tagging.views.findings import Findings

APPLIED = "applied.csv"
SHEETS = {
    "new_labels.csv": "The proposed labels.",
    "assignments.csv": "The known tags and the proposed labels of each row.",
    "tags.csv": "How well each known tag is predicted for held-out rows.",
    "missing_labels.csv": "Known tags that a row may lack, the most likely first.",
    "wrong_labels.csv": "Known tags that a row may have wrongly, the most likely first.",
    "synonyms.csv": "Pairs of known tags that may mean the same.",
    APPLIED: "The predicted known tags and the proposed labels of each new row.",
}
_JOIN = "; ".join


def write_sheets(out: Path, findings: Findings) -> None:
    """Write every sheet but that of the new rows."""
    labels = (
        [
            label.tag.handle,
            _JOIN(label.words),
            label.size,
            label.n_untagged,
            label.confidence,
            _JOIN(tag.name for tag in label.related),
            label.tag.name,
            int(label.doubtful),
        ]
        for label in map(findings.describe, findings.proposals)
    )
    header = "label top_words size untagged confidence related_tags name doubtful"
    _write(out / "new_labels.csv", header, labels)
    tags = ([tag.name, *quality] for tag, quality in findings.quality.items())
    _write(out / "tags.csv", "tag support precision recall f1 verdict", tags)
    pairs = ([p.tag.name, p.other.name, p.score, p.n_shared] for p in findings.synonyms)
    _write(out / "synonyms.csv", "tag synonym score rows_with_both", pairs)
    rows, known = findings.rows, names_by_row(findings.Y, [tag.name for tag in findings.tags])
    header = f"{rows.handle_name} label score known_tags{' text' * bool(rows.text_names)}"
    for kind, suspects in findings.suspects.items():
        lines = (
            [rows.handle(row), tag.name, score, _JOIN(known[row]), rows.content(row)]
            for row, tag, score, _ in suspects
        )
        _write(out / f"{kind}_labels.csv", header, lines, digits=4)
    members = findings.project.sources(findings.proposals)
    _write_rows(out / "assignments.csv", rows, {"known_tags": known}, findings.proposals, members)


def write_tag_list(path: Path, findings: Findings) -> None:
    """Write the tree of tags, as ``--tag-list`` reads it."""
    lines, above = [], [""]
    for tag, depth in findings.tree:
        lines.append([tag.name, tag.title, tag.description, above[depth]])
        above[depth + 1 :] = [tag.name]
    _write(path, "tag name description parent", lines)


def write_applied(out: Path, project: Project, rows: Rows) -> None:
    """Write the sheet of the new rows."""
    predictor = project.predictor(with_proposals=True)
    n_tags = len(predictor.names) - len(project.proposals)
    chunks = [predictor.predict(chunk)[1:] for chunk in rows.chunks(ROWS_PER_CHUNK)]
    predicted = sparse.vstack([given for given, _ in chunks], format="csr")
    known = {
        "predicted_tags": names_by_row(predicted[:, :n_tags], predictor.names),
        "needs_review": [[reason or ""] for _, reasons in chunks for reason in reasons],
    }
    _write_rows(out / APPLIED, rows, known, project.proposals, predicted[:, n_tags:])


def _write_rows(
    path: Path,
    rows: Rows,
    tags: dict[str, list[list[str]]],
    proposals: Sequence[Tag],
    members: sparse.csr_array,
) -> None:
    """One line for each row: its ``tags``, and its new labels in two forms."""
    handles = [tag.handle for tag in proposals]

    def columns(start: int) -> dict[str, Any]:
        span = range(start, min(start + ROWS_PER_CHUNK, len(rows)))
        flags = members[span.start : span.stop]
        return {
            rows.handle_name: list(map(rows.handle, span)),
            **{name: [_JOIN(lists[row]) for row in span] for name, lists in tags.items()},
            "new_labels": list(map(_JOIN, names_by_row(flags, handles))),
            **dict(zip(handles, (flags > 0).astype(np.int8).T.toarray(), strict=True)),
            **({"text": list(map(rows.content, span))} if rows.text_names else {}),
        }

    write_with_columns(path, ((None, columns(at)) for at in range(0, len(rows), ROWS_PER_CHUNK)))


def _write(path: Path, header: str, lines: Iterable[list[Any]], digits: int = 3) -> None:
    def pieces(rest: Iterator[list[Any]]) -> Iterator[tuple[None, dict[str, list[Any]]]]:
        while True:
            some = list(islice(rest, ROWS_PER_CHUNK))
            yield None, {name: column(some, j) for j, name in enumerate(header.split())}
            if len(some) < ROWS_PER_CHUNK:
                return

    def column(some: list[list[Any]], j: int) -> list[Any]:
        return [round(v, digits) if isinstance(v := line[j], float) else v for line in some]

    write_with_columns(path, pieces(iter(lines)))
