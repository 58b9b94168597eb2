"""``labelfold archive`` and ``labelfold redraw``: a finished study as one file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labelfold.errors import ConfigError

_MOST_NAMED = 20


def archive(
    study: Annotated[str, typer.Argument(help="A study that has run in this folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .zip file to write.")],
    with_data: Annotated[
        bool, typer.Option("--with-data", help="Include your data files, not just their checksums.")
    ] = False,
    config: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="As given to `run`. Repeat it for each key."),
    ] = None,
    configfile: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="As given to `run`.")
    ] = None,
) -> None:
    """Pack a study's config, code, versions, data checksums and results into one file."""
    from labelfold.data.tables.cells import listed
    from labelfold.pipeline.archive.pack import pack_study

    overrides = _overrides(configfile or [], config or [])
    groups: dict[str, list[str]] = {}
    for each in pack_study(study, out, overrides, with_data=with_data):
        heading = f"Only as checksums ({each.left_out})" if each.left_out else "Your files in it"
        groups.setdefault(heading, []).append(each.path)
    typer.echo(f"Wrote {out}. Its README.md says how to redraw or rerun the study.")
    for heading, paths in groups.items():
        typer.echo(f"{heading}: {listed(paths, _MOST_NAMED)}")


def redraw(
    folder: Annotated[Path, typer.Argument(help="An unpacked archive.")] = Path(),
) -> None:
    """Make an archived study's tables and figures again, without its data or methods."""
    from labelfold.pipeline.archive.redraw import redraw_study

    redrawn = redraw_study(folder)
    table = (redrawn / "summary.txt").read_text("utf-8").rstrip()
    typer.echo(f"{table}\n\nReport: {redrawn.resolve() / 'report.html'}")


def _overrides(files: list[Path], settings: list[str]) -> dict[str, Any]:
    """What Snakemake would make of these options."""
    from snakemake.cli import parse_config
    from snakemake.utils import update_config

    from labelfold.pipeline.config.files import read_config

    try:
        given = parse_config(settings)
    except ValueError as error:
        raise ConfigError(f"--config: {error}") from error
    merged: dict[str, Any] = {}
    for layer in (*map(read_config, files), given):
        update_config(merged, layer)
    return merged
