"""``labelfold init``: a folder for a comparison of one's own."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from labelfold.errors import LabelfoldError
from labelfold.files import write_text

STARTER_FILES = ("config.yaml", "my_method.py")


def init(directory: Annotated[Path, typer.Argument(help="The folder to create.")]) -> None:
    """Write a short config and an example estimator, ready for `labelfold run`."""
    for name in STARTER_FILES:
        if (directory / name).exists():
            raise LabelfoldError(f"{directory / name} already exists. Nothing was written.")
    for name in STARTER_FILES:
        write_text(directory / name, (files(__package__) / "starter" / name).read_text("utf-8"))
    typer.echo(f"Wrote {' and '.join(STARTER_FILES)}. Next, in {directory}: labelfold run")
