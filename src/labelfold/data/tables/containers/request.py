"""What is asked of a parser."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from labelfold.data.options import ReadOptions, as_list, split_names


@dataclass(frozen=True)
class Request:
    """A file to parse.

    Attributes
    ----------
    wanted : collection of str
        Names of columns, which help to find the sheet, the separator and the header.
    piece_rows : int or None
        If set, the file comes as tables of about this many rows. It may then have any size, and
        no rows at all.
    """

    path: Path
    wanted: Collection[str]
    options: ReadOptions
    piece_rows: int | None = None

    @property
    def given_header(self) -> list[str]:
        """The names that the option ``columns`` gives to a table without a header."""
        return [name.strip().removesuffix("...") for name in split_names(self.options.columns)]

    @property
    def last_repeats(self) -> bool:
        """Whether the last column, named like ``tags...``, takes any number of fields."""
        return "".join(as_list(self.options.columns)).endswith("...")
