"""``labelfold discover``: new labels and missing tags for one file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labelfold.cli import reading


@reading.with_reading_options
def discover(
    file: reading.File,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")] = Path(
        "discovered"
    ),
    n_latent: Annotated[
        str,
        typer.Option(metavar="N", help="How many labels to propose. For dlcl and nmf, auto is 10."),
    ] = "auto",
    method: Annotated[str, typer.Option(metavar="NAME", help="guided, dlcl or nmf.")] = "guided",
    apply: Annotated[
        Path | None, typer.Option(metavar="NEW", help="Also label the rows of this file.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")
    ] = 0,
    *,
    options: dict[str, Any],
) -> None:
    """Propose new labels for the rows of a file, and find known tags that rows lack."""
    if n_latent != "auto" and not (n_latent.isdecimal() and int(n_latent)):
        raise typer.BadParameter("it must be 'auto' or a positive number.", param_hint="--n-latent")

    from labelfold.tagging.job import REPORT, discover_labels
    from labelfold.tagging.views.summary import summarize_findings

    report = discover_labels(
        file,
        out,
        options,
        method=method,
        n_latent=None if n_latent == "auto" else int(n_latent),
        apply=apply,
        seed=seed,
        progress=lambda step: typer.echo(step, err=True),
    )
    typer.echo(f"\n{summarize_findings(report)}\nOpen {out / REPORT}")
