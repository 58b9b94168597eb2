"""``labelfold run``: the packaged workflow, in the current folder."""

import os
import sys
from typing import Annotated

import typer

from labelfold.pipeline.locations import WORKFLOW_ROOT


def run(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY]... [SNAKEMAKE OPTIONS]",
            help="Studies by name, then any Snakemake options, such as --dry-run or --cores 4.",
        ),
    ] = None,
) -> None:
    """Run studies here. A config.yaml in this folder is laid over the packaged one."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "snakemake",
        "--snakefile",
        str(WORKFLOW_ROOT / "Snakefile"),
    ]
    # Snakemake replaces this process, so that signals and the exit status are its own.
    os.execv(sys.executable, [*command, *(arguments or [])])
