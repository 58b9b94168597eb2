"""``labelfold history`` and ``labelfold restore``: the fits that a folder keeps."""

from typing import Annotated

import typer

from labelfold.cli.review import Folder


def history(
    folder: Folder,
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Delete all but the newest N fits.")
    ] = None,
) -> None:
    """List a folder's fits: when each ran, what it read, its quality and its size."""
    from labelfold.tagging.commands.history import show_history

    typer.echo(show_history(folder, keep))


def restore(
    folder: Folder,
    fit: Annotated[int, typer.Argument(metavar="N", help="The fit's number in the history.")],
) -> None:
    """Return to an earlier fit. The decisions and the later fits stay."""
    from labelfold.tagging.commands.history import restore_fit

    typer.echo(restore_fit(folder, fit))
