"""``labelfold evaluate``: measure a model on tagged rows."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labelfold.cli import reading
from labelfold.cli.apply import AtLeastOne, MinPrecision
from labelfold.cli.review import EmbedModel, Folder


@reading.with_reading_options
def evaluate(
    folder: Folder,
    file: reading.File,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of the scores. The page is written beside it."),
    ] = None,
    min_precision: MinPrecision = None,
    at_least_one: AtLeastOne = False,
    fit: Annotated[
        int | None, typer.Option(metavar="N", help="Compare with this fit of 'labelfold history'.")
    ] = None,
    embed_model: EmbedModel = None,
    *,
    options: dict[str, Any],
) -> None:
    """Tag a tagged file as apply would, and report precision, recall and the worst mistakes."""
    from tqdm import tqdm

    from labelfold.tagging.commands.evaluate import EvaluateSettings, evaluate_tags

    settings = EvaluateSettings(out, min_precision, at_least_one, fit, embed_model)
    with tqdm(desc="Tagging", unit=" rows", delay=2, disable=None) as bar:
        report = evaluate_tags(folder, file, options, settings, bar.update)
    typer.echo(str(report))
    report.write_page(page := settings.page(folder))
    typer.echo(f"Wrote {out} and {page}" if out else f"Wrote {page}")
