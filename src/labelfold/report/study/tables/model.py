"""A table, apart from the format that it is written in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import pandas as pd

MISSING = "–"
FAILED = "failed"


@dataclass(frozen=True)
class Cell:
    """Plain text, which each format escapes in its own way.

    ``mark`` is a sign that hangs after the text, so that the digits of a column stay aligned.
    """

    text: str
    best: bool = False
    mark: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.mark}" if self.mark else self.text


@dataclass(frozen=True)
class Table:
    """Rows under a header.

    Attributes
    ----------
    name : str
        The file name, without suffix.
    title, note : str
        The caption, and what a reader needs in order to read the cells.
    header : list of str
        In LaTeX, parts that a comma and a line break divide stand above each other.
    rows, footer : list of list of Cell
    n_labels : int
        How many leading columns name the row. The others hold numbers.
    ends_in_prose : bool
        Whether the last column is long text, to be wrapped.
    methods : {"columns", "rows"} or None
        Where the methods stand, if the table can be turned.
    """

    name: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    footer: list[list[Cell]] = field(default_factory=list)
    note: str = ""
    n_labels: int = 1
    ends_in_prose: bool = False
    methods: Literal["columns", "rows"] | None = None

    @cached_property
    def has_marks(self) -> bool:
        """Whether columns need room for marks."""
        return any(cell.mark for row in self.rows for cell in row)

    def is_numeric(self, column: int) -> bool:
        """Whether a column is set flush right."""
        return self.n_labels <= column < len(self.header) - self.ends_in_prose

    def with_methods_in(self, side: Literal["columns", "rows"] | None) -> Self:
        """The table, turned if its methods stand on the other side."""
        if not side or not self.methods or side == self.methods:
            return self
        lines = self.rows + self.footer
        names = [",\n".join(filter(None, map(str, line[: self.n_labels]))) for line in lines]
        columns = range(self.n_labels, len(self.header))
        rows = [cells(self.header[i]) + [line[i] for line in lines] for i in columns]
        header = ["Method" if side == "rows" else "Metric", *names]
        return replace(self, header=header, rows=rows, footer=[], n_labels=1, methods=side)


def cells(*texts: str) -> list[Cell]:
    """Unmarked cells."""
    return [Cell(text) for text in texts]


def number(value: float | None, spec: str) -> str:
    """A formatted number, or a dash if it is missing."""
    return MISSING if pd.isna(value) else format(value, spec)


def mean_text(cell: Mapping[str, Any], decimals: int) -> str:
    """A row of a study's means, as in "0.512 ± 0.010". With one split there is only the mean."""
    if cell["failed"]:
        return FAILED
    mean, sd = (number(cell[name], f".{decimals}f") for name in ("mean", "sd"))
    return mean if sd == MISSING else f"{mean} ± {sd}"
