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
        typer.Option(
            metavar="N",
            help="How many labels to propose. auto is 20 for phrases, 10 for dlcl and nmf, and for "
            "guided as many as stand out.",
        ),
    ] = "auto",
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="phrases (the default for text), guided (otherwise), dlcl or nmf."
        ),
    ] = None,
    embed: Annotated[
        bool, typer.Option("--embed", help="Also use sentence embeddings. Needs the extra 'embed'.")
    ] = False,
    embed_model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER", help="Embed with this model. By default the language chooses."
        ),
    ] = None,
    embed_prefix: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What the model expects before a text, as 'query: '."),
    ] = None,
    embed_pooling: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="mean, cls, max or lasttoken, if the model omits it."),
    ] = None,
    embed_windows: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Embed this many stretches of a long text."),
    ] = None,
    apply: Annotated[
        Path | None, typer.Option(metavar="NEW", help="Also label the rows of this file.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")
    ] = 0,
    tag_list: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table: tag, and any of name, description, parent."),
    ] = None,
    based_on: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The export or table that FILE stems from, if asked."),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Fit even if most of the folder's rows or tags are lost."),
    ] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Propose new labels for the rows of a file, check its known tags, and save a tagger."""
    if n_latent != "auto" and not (n_latent.isdecimal() and int(n_latent)):
        raise typer.BadParameter("it must be 'auto' or a positive number.", param_hint="--n-latent")

    from labelfold.tagging.commands.discover import Embedding, discover_labels
    from labelfold.tagging.store.fit import Settings
    from labelfold.tagging.views.page import REPORT

    n_wanted = None if n_latent == "auto" else int(n_latent)
    embedding = Embedding(embed_model, embed_pooling, embed_prefix, embed_windows)
    report = discover_labels(
        file,
        out,
        Settings(options=options, method=method, n_latent=n_wanted, seed=seed),
        embedding=embedding if embed or embedding != Embedding() else None,
        tag_list=tag_list,
        apply=apply,
        based_on=based_on,
        replace=replace,
        progress=lambda step: typer.echo(step, err=True),
    )
    typer.echo(f"\n{report}\nOpen {out / REPORT}, or run: labelfold review {out}")
