"""A table, apart from the format that it is written in."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

MISSING = "–"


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
    rows, footer : list of list of Cell
    n_labels : int
        How many leading columns name the row. The others hold numbers.
    ends_in_prose : bool
        Whether the last column is long text, to be wrapped.
    """

    name: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    footer: list[list[Cell]] = field(default_factory=list)
    note: str = ""
    n_labels: int = 1
    ends_in_prose: bool = False

    @cached_property
    def has_marks(self) -> bool:
        """Whether columns need room for marks."""
        return any(cell.mark for row in self.rows for cell in row)

    def is_numeric(self, column: int) -> bool:
        """Whether a column is set flush right."""
        return self.n_labels <= column < len(self.header) - self.ends_in_prose


def cells(*texts: str) -> list[Cell]:
    """Unmarked cells."""
    return [Cell(text) for text in texts]


def number(value: float | None, spec: str = ".3f") -> str:
    """A formatted number, or a dash if it is missing."""
    return MISSING if pd.isna(value) else format(value, spec)


def mean_and_sd(mean: float, sd: float) -> str:
    """Text such as "0.512 ± 0.010"; with one split there is only the mean."""
    return number(mean) if pd.isna(sd) else f"{mean:.3f} ± {sd:.3f}"
