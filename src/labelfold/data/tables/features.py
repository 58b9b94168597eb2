"""Read the feature columns of a table, each according to its kind."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from labelfold.data.decoding import note_nuls
from labelfold.data.formats.matrices import numbered
from labelfold.data.tables.cells import (
    Cell,
    Fields,
    as_text,
    as_truth,
    describe_merges,
    listed,
    shown,
    unify_spellings,
)
from labelfold.data.tables.kinds import Kind
from labelfold.data.tables.numbers import NumberReader
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.features.html import visible_text
from labelfold.features.texts import TEXT
from labelfold.typing import Floats

FEATURE_KINDS = (Kind.TEXT, Kind.NUMBER, Kind.TRUTH, Kind.CATEGORY)
_TEXT_KEYS = ("text", "plain_text", "body", "content", "comments", "nodes", "rendered")


def read_features(
    table: Table, kinds: Mapping[Column, Kind], vectors: np.ndarray | None, decimal: str | None
) -> tuple[Floats | pd.DataFrame, list[str]]:
    """A matrix if all features are numbers and otherwise a DataFrame, and the columns' names.

    Columns of a kind that cannot be a feature are left out, with a note. The ``vectors`` are
    features only where there is no text for them to stand beside.
    """
    summary = []
    for kind in Kind:
        if names := [repr(c.name) if c.name else str(c) for c in kinds if kinds[c] is kind]:
            verb = "Read" if kind in FEATURE_KINDS else "Left out"
            summary.append(f"{verb} as {kind.value}: {listed(dict.fromkeys(names))}.")
    table.notes.extend(summary)
    used = _join_texts(table, {c: kind for c, kind in kinds.items() if kind in FEATURE_KINDS})
    table.refuse_namesakes(used)
    numbers = NumberReader(table, decimal)
    values = {column.name: _read(table, column, kind, numbers) for column, kind in used.items()}
    if vectors is not None and Kind.TEXT not in used.values():
        values |= zip(numbered("vector", vectors.shape[1]), vectors.T.astype(float), strict=True)
    if not values:
        raise DataError(" ".join([f"{table.path} has no column to use as a feature.", *summary]))
    if all(isinstance(array, np.ndarray) for array in values.values()):
        return np.column_stack(list(values.values())), list(values)
    return pd.DataFrame(values), list(values)


def note_repeats(texts: list[str] | None) -> list[str]:
    """A note on texts that are on several rows, such as stock answers."""
    counts = Counter(filter(None, texts or ()))
    if not (repeated := [(text, n) for text, n in counts.most_common() if n > 1]):
        return []
    n_rows = sum(n - 1 for _, n in repeated)
    examples = listed((f"{shown(text)} ({n:,} times)" for text, n in repeated), limit=3)
    return [f"{n_rows:,} of {len(texts or ()):,} rows repeat an earlier text: {examples}."]


def _join_texts(table: Table, kinds: dict[Column, Kind]) -> dict[Column, Kind]:
    """Trackers export each comment of a row in a column of its own, all with one name."""
    namesakes: dict[str, list[Column]] = {}
    for column in kinds:
        namesakes.setdefault(column.name, []).append(column)
    joined = {}
    for name, columns in namesakes.items():
        if len(columns) > 1 and any(kinds[column] is Kind.TEXT for column in columns):
            rows = zip(*(map(_as_prose, column.cells) for column in columns), strict=True)
            values = ["\n\n".join(filter(None, row)) for row in rows]
            joined[replace(columns[0], values=values)] = Kind.TEXT
            table.notes.append(f"The {len(columns)} columns named {name!r} are read as one text.")
        else:
            joined |= {column: kinds[column] for column in columns}
    return joined


def _read(table: Table, column: Column, kind: Kind, numbers: NumberReader) -> Floats | pd.Series:
    if kind is Kind.TEXT:
        return _read_texts(table, column)
    if kind is Kind.CATEGORY:
        return _read_categories(table, column)
    if kind is Kind.TRUTH:
        cells = [cell if (truth := as_truth(cell)) is None else truth for cell in column.cells]
        column = replace(column, values=cells)
    return numbers.read(column)


def shown_texts(column: Column) -> tuple[list[str], int]:
    """The visible text of each cell, and how many of them hold HTML."""
    written = [_as_prose(cell).replace("\r\n", "\n").replace("\r", "\n") for cell in column.cells]
    visible = {text: visible_text(text) for text in set(written)}
    return [visible[text] for text in written], sum(text != visible[text] for text in written)


def _read_texts(table: Table, column: Column) -> pd.Series:
    texts, n_html = shown_texts(column)
    if n_html:
        table.notes.append(f"In {column}, {n_html:,} texts hold HTML, and give what is visible.")
    if blanks := texts.count(""):
        table.notes.append(f"In {column}, {blanks:,} of {len(texts):,} texts are empty.")
    table.notes.extend(note_nuls(sum(v.count("\0") for v in column.values if isinstance(v, str))))
    return pd.Series(texts, dtype=TEXT)


def _as_prose(cell: Cell) -> str:
    """Of objects, such as comments or the paragraphs of a document, only their text."""
    if isinstance(cell, Fields):
        values = dict(cell)
        if texts := [values[key] for key in _TEXT_KEYS if values.get(key, "") != ""]:
            return _as_prose(texts[0])
        return "" if "type" in values else as_text(cell)
    if isinstance(cell, tuple) and any(isinstance(item, tuple) for item in cell):
        return "\n".join(filter(None, map(_as_prose, cell)))
    return as_text(cell)


def _read_categories(table: Table, column: Column) -> pd.Series:
    texts = [as_text(cell) for cell in column.cells]
    spellings = unify_spellings(filter(None, texts))
    if merges := describe_merges(spellings):
        table.notes.append(f"In {column}, spellings of a value are merged: {merges}.")
    return pd.Series([spellings.get(text) for text in texts], dtype="category")
