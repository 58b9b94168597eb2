"""``labelfold export``: the user's table with corrected tags."""

from pathlib import Path
from typing import Annotated

import typer

from labelfold.cli.review import EmbedModel, Folder
from labelfold.cli.stopping import cleaning_up_on_signals

Out = Annotated[
    Path,
    typer.Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .parquet, .jsonl or .json to write."),
]
Verbatim = Annotated[
    bool,
    typer.Option("--verbatim", help="Guard no CSV cell against being run as a formula."),
]


def export(
    folder: Folder,
    out: Out,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your table, if it has moved.")
    ] = None,
    verbatim: Verbatim = False,
    embed_model: EmbedModel = None,
) -> None:
    """Write your own table with the corrected and the new tags."""
    from labelfold.tagging.commands.export import export_table

    with cleaning_up_on_signals():
        result = export_table(folder, out, source, verbatim, embed_model)
    typer.echo(f"{result}\nWrote {out}")
