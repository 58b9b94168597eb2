"""``labelfold describe``: how a file is read, and what is in it."""

import typer

from labelfold.cli import reading


def describe(
    file: reading.File,
    labels: reading.Labels = None,
    text: reading.Text = None,
    id: reading.Id = None,  # noqa: A002
    features: reading.Features = None,
    categories: reading.Categories = None,
    ignore: reading.Ignore = None,
    sheet: reading.Sheet = None,
    tag_separator: reading.TagSeparator = None,
    decimal: reading.Decimal = None,
    encoding: reading.Encoding = None,
) -> None:
    """Print how a file is read, and its statistics."""
    from labelfold.tagging.inputs import read_input
    from labelfold.tagging.views.summary import summarize

    options = reading.given(
        labels=labels,
        text=text,
        id=id,
        features=features,
        categories=categories,
        ignore=ignore,
        sheet=sheet,
        tag_separator=tag_separator,
        decimal=decimal,
        encoding=encoding,
    )
    typer.echo(summarize(read_input(file, options)))
