"""The ``labelfold`` command."""

import atexit
import gc
import sys
import warnings
from typing import Annotated

import typer

from labelfold import __version__
from labelfold.cli.apply import apply
from labelfold.cli.archive import archive, redraw
from labelfold.cli.describe import describe
from labelfold.cli.discover import discover
from labelfold.cli.evaluate import evaluate
from labelfold.cli.export import export
from labelfold.cli.history import history, restore
from labelfold.cli.init import init
from labelfold.cli.review import review
from labelfold.cli.run import run
from labelfold.errors import LabelfoldError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(init)
app.command(context_settings={"ignore_unknown_options": True})(run)
app.command()(archive)
app.command()(redraw)
app.command()(discover)
app.command()(review)
app.command()(apply)
app.command()(evaluate)
app.command()(export)
app.command()(history)
app.command()(restore)
app.command()(describe)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Compare multi-label methods, and discover the labels that your data lacks."""
    if version:
        typer.echo(f"labelfold {__version__}")
        raise typer.Exit


def main() -> None:
    """Run the command line. What a user can mend is reported without a traceback."""
    # `discover` says this once, with the flags that mend it.
    warnings.filterwarnings("ignore", "The text does not look English")
    # Imports and tables make millions of objects, among which hardly any garbage is found.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app()
    except (LabelfoldError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer rows or tags, or a machine with more memory.")
