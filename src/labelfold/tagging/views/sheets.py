"""The CSV files of ``labelfold discover``, safe to open in a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from labelfold.tagging.assignment import names_by_row
from labelfold.tagging.folder.project import Project
from labelfold.tagging.output.tables import Piece, write_table
from labelfold.tagging.predictor import ROWS_PER_CHUNK, Predictor
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import Tag, TagSet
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
    _write(
        out / "new_labels.csv",
        [
            "label",
            "top_words",
            "size",
            "untagged",
            "confidence",
            "related_tags",
            "name",
            "doubtful",
        ],
        (
            (
                label.tag.id,
                _JOIN(label.words),
                label.size,
                label.n_untagged,
                round(label.confidence, 3),
                _JOIN(tag.name for tag in label.related),
                label.tag.name,
                int(label.doubtful),
            )
            for label in map(findings.describe, findings.proposals)
        ),
    )
    _write(
        out / "tags.csv",
        ["tag", "support", "precision", "recall", "f1", "verdict"],
        (
            (
                tag.name,
                q.support,
                round(q.precision, 3),
                round(q.recall, 3),
                round(q.f1, 3),
                q.verdict,
            )
            for tag, q in findings.quality.items()
        ),
    )
    _write(
        out / "synonyms.csv",
        ["tag", "synonym", "score", "rows_with_both"],
        ((p.tag.name, p.other.name, round(p.score, 3), p.n_shared) for p in findings.synonyms),
    )
    rows, known = findings.rows, names_by_row(findings.Y, [tag.name for tag in findings.tags])
    for kind in ("missing", "wrong"):
        _write(
            out / f"{kind}_labels.csv",
            [rows.key_name, "label", "score", "known_tags", *["text"] * bool(rows.text_names)],
            (
                (rows.key(row), tag.name, round(score, 4), _JOIN(known[row]), *_text(rows, row))
                for row, tag, score in findings.suspects[kind]
            ),
        )
    members = findings.assignment.matrix(findings.proposals)
    pieces = _assignments(rows, "known_tags", known, findings.proposals, members)
    write_table(out / "assignments.csv", pieces)


def write_applied(out: Path, project: Project, tagset: TagSet, rows: Rows) -> None:
    """Write the sheet of the new rows."""
    tags, proposals = project.predictable(tagset), tagset.with_status("proposed")
    predictor = Predictor(project, tags + proposals)
    chunks = (predictor.predict(chunk).predicted for chunk in rows.chunks(ROWS_PER_CHUNK))
    predicted = sparse.vstack(list(map(sparse.csr_array, chunks)), format="csr", dtype=np.int8)
    known = names_by_row(predicted[:, : len(tags)], [tag.name for tag in tags])
    pieces = _assignments(rows, "predicted_tags", known, proposals, predicted[:, len(tags) :])
    write_table(out / APPLIED, pieces)


def _assignments(
    rows: Rows,
    heading: str,
    tags: list[list[str]],
    proposals: Sequence[Tag],
    members: sparse.csr_array,
) -> Iterator[Piece]:
    """One line for each row: its ``tags`` under the heading, and its new labels, in two forms."""
    ids = [tag.id for tag in proposals]
    names = [rows.key_name, heading, "new_labels", *ids, *["text"] * bool(rows.text_names)]
    for start in range(0, len(rows), ROWS_PER_CHUNK):
        span = range(start, min(start + ROWS_PER_CHUNK, len(rows)))
        flags = members[span.start : span.stop]
        columns = [
            list(map(rows.key, span)),
            [_JOIN(tags[row]) for row in span],
            list(map(_JOIN, names_by_row(flags, ids))),
            *flags.toarray().T.tolist(),
            *zip(*(_text(rows, row) for row in span), strict=True),
        ]
        yield Piece(names, columns)


def _text(rows: Rows, row: int) -> list[str]:
    return [rows.content(row)] if rows.text_names else []


def _write(path: Path, names: list[str], lines: Iterable[Sequence[Any]]) -> None:
    write_table(path, [Piece(names, list(zip(*lines, strict=True)))])
