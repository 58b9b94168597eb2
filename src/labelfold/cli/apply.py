"""``labelfold apply``: tag new rows."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labelfold.cli import reading
from labelfold.cli.export import Out, Verbatim
from labelfold.cli.review import EmbedModel, Folder
from labelfold.cli.stopping import cleaning_up_on_signals

MinPrecision = Annotated[
    float | None,
    typer.Option(min=0, max=1, metavar="P", help="Give a tag only where it is this precise."),
]
AtLeastOne = Annotated[
    bool, typer.Option("--at-least-one", help="Give a row without a tag its likeliest one.")
]


@reading.with_reading_options
def apply(
    folder: Folder,
    file: Annotated[Path, typer.Argument(metavar="NEW", help="The rows to tag.")],
    out: Out,
    min_precision: MinPrecision = None,
    at_least_one: AtLeastOne = False,
    probabilities: Annotated[bool, typer.Option(help="Add a column for each tag.")] = True,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes; one per core, up to 8.")
    ] = None,
    verbatim: Verbatim = False,
    embed_model: EmbedModel = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write counts and warnings as JSON.")
    ] = None,
    *,
    options: dict[str, Any],
) -> None:
    """Tag the rows of a file with a folder's model and decisions, and report new subjects."""
    from tqdm import tqdm

    from labelfold.tagging.commands.apply import ApplySettings, apply_tags

    settings = ApplySettings(
        min_precision, at_least_one, probabilities, jobs, verbatim, embed_model, summary
    )
    with cleaning_up_on_signals(), tqdm(desc="Tagging", unit=" rows", delay=2, disable=None) as bar:
        result = apply_tags(folder, file, out, options, settings, bar.update)
    typer.echo(f"{result}\nWrote {out}")
