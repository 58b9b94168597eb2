"""The columns that ``export`` and ``apply`` add to a table."""

import re
from collections.abc import Sequence

import numpy as np

from labelfold.data.tables.cells import Cell, fold, spelling_key
from labelfold.data.tables.labels.tags import split_tags
from labelfold.data.tables.table import Column, Table
from labelfold.typing import Integers, Labels

FROM_MODEL = "tags_from_model"
_PREDICTED = re.compile(r"predicted_tags(_\d+)?")
_BESIDE_PREDICTED = re.compile(r"(needs_review|unreliable_tags)(_\d+)?|p_.+")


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


def listed_as_from_model(table: Table, items: Integers, names: list[str]) -> Labels:
    """Which of the labels each item's ``tags_from_model`` lists."""
    found = np.zeros((items.max() + 1, len(names)), np.int8)
    index = {spelling_key(name): j for j, name in enumerate(names)}
    for column in filter(lists_model_tags, table.columns):
        labels_in: dict[Cell, list[int]] = {}
        for cell in column.distinct:
            try:
                keys = map(spelling_key, split_tags(cell, marked=False)[0].given)
            except ValueError as error:
                raise table.error(column, cell, str(error)) from None
            labels_in[cell] = [index[key] for key in keys if key in index]
        for item, cell in zip(items.tolist(), column.cells, strict=True):
            if cell != "":
                found[item, labels_in[cell]] = 1
    return found
