"""The options that say how to read a file, shared by the commands that read one."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(
        name, metavar=metavar, help=text, rich_help_panel="Reading the file", show_default=False
    )


File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="CSV, TSV, xlsx, Parquet, JSON Lines, ARFF, .mat, .rda or svmlight."
    ),
]
Labels = Annotated[
    list[str] | None,
    _option("--labels", "COLUMN", "The column of tags. For 0/1 columns, repeat it or use 'tag_*'."),
]
Text = Annotated[
    list[str] | None, _option("--text", "COLUMN", "A column of text. May be repeated.")
]
Id = Annotated[str | None, _option("--id", "COLUMN", "The column that identifies rows.")]
Features = Annotated[
    list[str] | None,
    _option("--features", "COLUMN", "A further feature. Without it and --text, all columns are."),
]
Categories = Annotated[
    list[str] | None, _option("--categories", "COLUMN", "A feature to read as categories.")
]
Ignore = Annotated[list[str] | None, _option("--ignore", "COLUMN", "A column to leave out.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook.")]
TagSeparator = Annotated[
    str | None, _option("--tag-separator", "TEXT", "What separates tags, if not , ; or |.")
]
Decimal = Annotated[str | None, _option("--decimal", "MARK", "The decimal mark: . or ,")]
Encoding = Annotated[
    str | None, _option("--encoding", "NAME", "The encoding, if not Unicode or Windows-1252.")
]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user has set."""
    return {name: value for name, value in options.items() if value is not None}
