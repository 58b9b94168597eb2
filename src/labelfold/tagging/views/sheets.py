"""The CSV files of ``labelfold discover``, safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from labelfold.report.escaping import csv_cell
from labelfold.tagging.missing import MissingLabels
from labelfold.tagging.rows import Rows
from labelfold.tagging.views.page import ProposedLabel

_JOIN = "; ".join


def new_labels_csv(proposed: Iterable[ProposedLabel]) -> str:
    """One line for each proposed label."""
    labels = list(proposed)
    return _csv(
        {
            "label": [label.name for label in labels],
            "top_words": [_JOIN(label.top_features) for label in labels],
            "size": [label.size for label in labels],
            "untagged": [label.n_untagged for label in labels],
            "confidence": [round(label.confidence, 3) for label in labels],
            "related_tags": [_JOIN(tag.name for tag in label.related) for label in labels],
        }
    )


def assignments_csv(
    rows: Rows, names: Sequence[str], members: np.ndarray, tags: dict[str, list[list[str]]]
) -> str:
    """One line for each row: its ``tags`` under each heading, and its new labels, in two forms."""
    columns: dict[str, Sequence[object]] = {rows.key_name: rows.keys}
    columns |= {heading: list(map(_JOIN, lists)) for heading, lists in tags.items()}
    columns["new_labels"] = [_JOIN(compress(names, flags)) for flags in members.tolist()]
    columns |= dict(zip(names, members.T.tolist(), strict=True))
    return _csv(columns | _text_column(rows, range(len(members))))


def missing_labels_csv(rows: Rows, label_names: Sequence[str], missing: MissingLabels) -> str:
    """One line for each pair of a row and a tag that it may lack."""
    return _csv(
        {
            rows.key_name: [rows.keys[row] for row in missing.rows],
            "label": [label_names[label] for label in missing.labels],
            "score": missing.scores.round(4).tolist(),
            "known_tags": [_JOIN(rows.tags(row)) for row in missing.rows],
            **_text_column(rows, missing.rows),
        }
    )


def _text_column(rows: Rows, which: Iterable[int]) -> dict[str, Sequence[object]]:
    return {"text": [rows.content(row) for row in which]} if rows.has_text else {}


def _csv(columns: dict[str, Sequence[object]]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(columns)
    for line in zip(*columns.values(), strict=True):
        writer.writerow(csv_cell(cell) if isinstance(cell, str) else cell for cell in line)
    text = buffer.getvalue()
    # Without the mark, Excel reads UTF-8 as a local code page.
    return text if text.isascii() else "\ufeff" + text
