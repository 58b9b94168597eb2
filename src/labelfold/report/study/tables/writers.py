"""Writing a table as CSV, Markdown or plain text."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable

import pandas as pd
from tabulate import tabulate

from labelfold.formulas import guarded
from labelfold.report.escaping import markdown, one_line
from labelfold.report.study.tables.model import Cell, Table, cells

# A space that is neither stripped nor a place to wrap.
_TIE = "\N{BRAILLE PATTERN BLANK}"


def as_csv(table: Table) -> str:
    """The cells alone, the best followed by an asterisk."""
    rows = [cells(*table.header), *table.rows, *table.footer]
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [guarded(one_line(str(cell))) + " *" * cell.best for cell in row] for row in rows
    )
    return buffer.getvalue()


def frame_as_csv(frame: pd.DataFrame) -> str:
    """A frame for programs to read: one value per cell, at full precision."""
    safe = frame.map(lambda cell: guarded(one_line(cell)) if isinstance(cell, str) else cell)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def as_markdown(table: Table) -> str:
    """A pipe table between its title and its note, the best in bold."""

    def line(row: Iterable[Cell]) -> str:
        texts = (("**{}**" if cell.best else "{}").format(markdown(str(cell))) for cell in row)
        return f"| {' | '.join(texts)} |"

    rule = "".join("|---:" if table.is_numeric(i) else "|:---" for i in range(len(table.header)))
    lines = [line(cells(*table.header)), rule + "|", *map(line, table.rows + table.footer)]
    parts = [f"**{markdown(table.title)}**", "\n".join(lines), markdown(table.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_text(table: Table) -> str:
    """Aligned columns for a terminal, with wrapped headings and an asterisk after the best."""
    rows = [
        [one_line(str(cell)) + ("*" if cell.best else _TIE) for cell in row]
        for row in table.rows + table.footer
    ]
    # A metric's arrow stays beside its last word.
    tied = (re.sub(" (?=[↑↓]$)", _TIE, one_line(heading)) for heading in table.header)
    header = [textwrap.fill(heading, 11, break_long_words=False) for heading in tied]
    sides = ["right" if table.is_numeric(i) else "left" for i in range(len(header))]
    body = tabulate(rows, header, colalign=sides, disable_numparse=True)
    lines = body.replace(_TIE, " ").splitlines()
    return "\n".join([one_line(table.title), *map(str.rstrip, lines)])
