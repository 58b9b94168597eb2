"""``labelfold describe``: how a file is read, and what is in it."""

from typing import Any

import typer

from labelfold.cli import reading


@reading.with_reading_options
def describe(file: reading.File, *, options: dict[str, Any]) -> None:
    """Print how a file is read, and its statistics."""
    from labelfold.tagging.commands.describe import summarize
    from labelfold.tagging.commands.inputs import read_input

    typer.echo(summarize(read_input(file, options)))
