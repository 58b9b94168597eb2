"""``labelfold export``: the user's table with corrected tags."""

from pathlib import Path
from typing import Annotated

import typer

from labelfold.cli.review import EmbedModel, Folder
from labelfold.cli.stopping import cleaning_up_on_signals

_OUT = typer.Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .parquet, .jsonl or .json to write.")
Out = Annotated[Path, _OUT]
Verbatim = Annotated[
    bool,
    typer.Option("--verbatim", help="Guard no CSV cell against being run as a formula."),
]


def export(
    folder: Folder,
    out: Annotated[Path | None, _OUT] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your table, if it has moved.")
    ] = None,
    verbatim: Verbatim = False,
    embed_model: EmbedModel = None,
    out_tag_list: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of the tags to write, as --tag-list reads it."),
    ] = None,
) -> None:
    """Write your own table with the corrected and the new tags."""
    from labelfold.tagging.commands.export import export_table, export_tag_list

    if (out and out.resolve()) == (out_tag_list and out_tag_list.resolve()):
        raise typer.BadParameter("Give --out, --out-tag-list, or both with a file for each.")
    with cleaning_up_on_signals():
        if out_tag_list:
            export_tag_list(folder, out_tag_list, source)
            typer.echo(f"Wrote {out_tag_list}")
        if out:
            result = export_table(folder, out, source, verbatim, embed_model)
            typer.echo(f"{result}\nWrote {out}")
