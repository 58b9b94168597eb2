"""The columns that ``export`` and ``apply`` add to a table."""

import re
from collections.abc import Sequence

from labelfold.data.tables.cells import fold
from labelfold.data.tables.labels.tags import Writing
from labelfold.data.tables.table import Column

FROM_MODEL = "tags_from_model"
_PREDICTED = re.compile(r"predicted_tags(_\d+)?")
_BESIDE_PREDICTED = re.compile(r"needs_review(_\d+)?|p_.+")


def is_predicted(column: Column) -> bool:
    """Whether a column holds the tags that ``apply`` gave."""
    return bool(_PREDICTED.fullmatch(fold(column.name)))


def lists_model_tags(column: Column) -> bool:
    """Whether a column says which of a row's tags a model gave."""
    return fold(column.name) == FROM_MODEL


def added_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that labelfold wrote. A ``p_value`` before any predicted tags is the user's own."""
    start = min((c.position for c in columns if is_predicted(c)), default=len(columns) + 1)
    return [
        c
        for c in columns
        if is_predicted(c)
        or lists_model_tags(c)
        or (c.position > start and _BESIDE_PREDICTED.fullmatch(c.name))
    ]


def join_tags(tags: Sequence[str]) -> str:
    """A cell of such a column, in a format that has no lists."""
    return str(Writing("text", "; ").write(tags, None))
