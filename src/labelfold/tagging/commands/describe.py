"""What ``labelfold describe`` prints."""

from itertools import compress

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.data.statistics import label_statistics
from labelfold.numerics.scaling import density
from labelfold.report.escaping import one_line
from labelfold.tagging.model.rows import Rows

_MAX_LABELS = 30
_N_ROWS = 3


def summarize(data: Dataset) -> str:
    """How a dataset was read, its statistics, its most frequent labels and its first rows."""
    rows = Rows.of(data)
    first = enumerate([*compress(data.label_names, flags)] for flags in data.Y[:_N_ROWS])
    sections = {
        "How it was read": list(data.notes),
        "Statistics": _aligned(_feature_statistics(data) | _label_statistics(data)),
        "Labels": _label_counts(data),
        "First rows": [f"{rows.handle(row)}: {rows.content(row)}  {tags}" for row, tags in first],
    }
    return "\n\n".join(
        "\n  ".join([title, *map(one_line, lines)]) for title, lines in sections.items() if lines
    )


def _feature_statistics(data: Dataset) -> dict[str, str]:
    X = data.X
    test_part = "" if data.test_rows is None else f" ({len(data.test_rows):,} in the test part)"
    return {
        "rows": f"{X.shape[0]:,}{test_part}",
        "feature columns": f"{len(data.raw_names):,}",
        "features once encoded": f"{X.shape[1]:,} ({density(X):.1%} not zero)",
    }


def _label_statistics(data: Dataset) -> dict[str, str]:
    Y = data.Y
    if not Y.shape[1]:
        return {"labels": "none; name their columns with --labels"}
    figures = label_statistics(Y)
    return {
        "labels": f"{figures['labels']:,}",
        "labels per row": f"{figures['cardinality']:.3f}",
        "label density": f"{figures['density']:.3f}",
        "distinct label sets": f"{figures['distinct_label_sets']:,}",
        "rows without a label": f"{(~Y.any(axis=1)).sum():,}",
        "labels on fewer than 5 rows": f"{(Y.sum(axis=0) < 5).sum():,}",
    }


def _label_counts(data: Dataset) -> list[str]:
    counts = data.Y.sum(axis=0)
    order = np.argsort(-counts, kind="stable")
    lines = [f"{counts[j]:>7,}  {data.label_names[j]}" for j in order[:_MAX_LABELS]]
    if len(order) > _MAX_LABELS:
        lines.append(f"and {len(order) - _MAX_LABELS:,} more")
    return lines


def _aligned(values: dict[str, str]) -> list[str]:
    width = max(map(len, values), default=0)
    return [f"{name:<{width}}  {value}" for name, value in values.items()]
