"""fastText lines: a text, with words such as ``__label__billing`` anywhere in it."""

import re
from collections.abc import Iterator
from itertools import islice

from labelfold.data.tables.containers.layout import HEAD_ROWS, Row, build_tables
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.containers.text_file import TextFile
from labelfold.data.tables.table import Table, count_names

# A comma may follow a label, as the scripts that come with fastText put it.
_LABEL = re.compile(r"(?<![^\s,])__label__([^\s,]+)(?: ?,)?\s*")
_COLUMNS = ("labels", "text")


def is_fasttext(request: Request, lines: TextFile) -> bool:
    """Whether the first lines have such labels, and no header stands above them."""
    head = list(islice(filter(str.strip, lines), HEAD_ROWS))
    has_header = count_names(re.split(r"[,;|\t]", head[0]), request.wanted)
    return not (has_header or request.given_header) and any(map(_LABEL.search, head))


def parse_fasttext(request: Request, lines: TextFile) -> Iterator[Table]:
    """The columns "labels" and "text"."""
    lines.check_memory(1, len(_COLUMNS))
    rows = (
        Row(place, (_LABEL.findall(line), _LABEL.sub("", line).strip()))
        for place, line in enumerate(lines, start=1)
        if line.strip()
    )
    notes = [*lines.notes, "Read as fastText lines, with the columns 'labels' and 'text'."]
    return build_tables(
        request, rows, Table(request.path, [], [], "line", notes), header=Row(0, _COLUMNS)
    )
