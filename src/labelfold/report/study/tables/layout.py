"""The two shapes that most tables have: blocks by methods, and methods by metrics."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from labelfold.report.study.naming import percent, training_title
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import MISSING, Cell, Table, cells
from labelfold.stats.design import INTACT

ByMethod: TypeAlias = Mapping[str, Cell]


def block_header(rows: pd.DataFrame) -> list[str]:
    """Headings of the columns that name a block, without those that would say nothing."""
    hidden, damaged = rows["known_share"] < 1, rows["condition"] != INTACT["condition"]
    return ["Dataset", *["Known"] * int(hidden.any()), *["Training"] * int(damaged.any())]


def block_cells(header: list[str], block: Sequence[Any]) -> list[Cell]:
    """The cells under a ``block_header``."""
    dataset, share, *training = block
    texts = {"Dataset": dataset, "Known": percent(share), "Training": training_title(*training)}
    return cells(*(texts[heading] for heading in header))


def column_title(study: StudyResults, method: str) -> str:
    """A method's title, which says if it is only a reference."""
    return study.titles[method] + " (reference)" * (method in study.references)


def methods_in_columns(
    study: StudyResults,
    name: str,
    title: str,
    labels: list[str],
    rows: Sequence[tuple[list[Cell], ByMethod]],
    footer: Mapping[str, ByMethod] = {},
    note: str = "",
) -> Table:
    """A table whose rows are named under ``labels`` and have a cell for some methods."""
    methods = [method for method in study.titles if any(method in found for _, found in rows)]

    def line(names: list[Cell], found: ByMethod) -> list[Cell]:
        return names + [found.get(method, Cell(MISSING)) for method in methods]

    header = labels + [column_title(study, method) for method in methods]
    blank = [""] * (len(labels) - 1)
    last = [line(cells(heading, *blank), found) for heading, found in footer.items()]
    body = [line(*row) for row in rows]
    return Table(name, title, header, body, last, note, len(labels), methods="columns")


def methods_by_metrics(
    study: StudyResults, name: str, title: str, columns: Mapping[str, ByMethod], note: str = ""
) -> Table:
    """A table of each metric's cells by method."""
    rows = [
        cells(column_title(study, method))
        + [c.get(method, Cell(MISSING)) for c in columns.values()]
        for method in study.titles
        if any(method in column for column in columns.values())
    ]
    header = ["Method", *(study.measures[metric].heading for metric in columns)]
    return Table(name, title, header, rows, note=note, methods="rows")
