"""``labelfold run``: the packaged workflow, in the current folder."""

import os
import sys
from typing import Annotated

import typer

from labelfold.pipeline.locations import BRIEF_VARIABLE, WORKFLOW_ROOT

# On a cluster, --cores caps all jobs together, so this machine's count must not be imposed.
_SAY_WHERE_TO_RUN = ("-c", "--cores", "-j", "--jobs", "-e", "--executor", "--profile")
_SAY_WHAT_TO_SHOW = ("-q", "--quiet", "-p", "--printshellcmds", "--verbose", "--logger")


def run(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="STUDY... OPTION...",
            help="Studies by name, then any Snakemake options, such as --dry-run or --cores 4.",
        ),
    ] = None,
) -> None:
    """Run studies here. A config.yaml in this folder is laid over the packaged one."""
    arguments, snakefile = arguments or [], str(WORKFLOW_ROOT / "Snakefile")
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", snakefile]
    if not any(argument.partition("=")[0] in _SAY_WHAT_TO_SHOW for argument in arguments):
        os.environ[BRIEF_VARIABLE] = "1"
    # Snakemake replaces this process, so that signals and the exit status are its own.
    os.execv(sys.executable, [*command, *with_default_cores(arguments)])


def with_default_cores(arguments: list[str]) -> list[str]:
    """Snakemake has no default number of cores. Use all, unless the user says where jobs run."""
    chosen = any(argument.startswith(_SAY_WHERE_TO_RUN) for argument in arguments)
    return arguments if chosen or "SNAKEMAKE_PROFILE" in os.environ else ["--cores=all", *arguments]
