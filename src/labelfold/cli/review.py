"""``labelfold review``: decide on proposals and tags in a browser."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that 'labelfold discover' wrote.")
]
EmbedModel = Annotated[
    str | None,
    typer.Option(metavar="NAME_OR_FOLDER", help="The fit's embedding model, if it has moved."),
]


def review(
    folder: Folder,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="By default a free one.", show_default=False
        ),
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    embed_model: EmbedModel = None,
) -> None:
    """Accept, rename, merge, reject and teach labels, and clean your tags, on a local page."""
    from labelfold.tagging.views.review.server import serve

    def announce(address: str) -> None:
        typer.echo(f"Open {address}")
        typer.echo("Each decision is saved at once. Stop with Ctrl+C.", err=True)
        if browser:
            # A browser in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    typer.echo(f"Loading {folder}", err=True)
    serve(folder, port, announce, embed_model)
