"""``labelfold export``: the user's table with corrected tags."""

from pathlib import Path
from typing import Annotated

import typer

from labelfold.cli.review import Folder

Out = Annotated[
    Path,
    typer.Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file to write."),
]


def export(
    folder: Folder,
    out: Out,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your table, if it has moved.")
    ] = None,
) -> None:
    """Write your own table with the corrected and the new tags."""
    from labelfold.tagging.commands.export import export_table

    typer.echo(f"{export_table(folder, out, source)}\nWrote {out}")
