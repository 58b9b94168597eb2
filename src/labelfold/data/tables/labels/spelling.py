"""Write tags into a cell so that they are read back. The counterpart of ``tags.py``."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from labelfold.data.tables.cells import to_cell
from labelfold.data.tables.containers.output import without_entities
from labelfold.data.tables.labels.tags import SEPARATOR, Writing, split_tags

# Names that a whole column of them would show as something else: a list, a vector or a map.
_MISLEADING = re.compile(r"\w\s*[#~^§¦•·\t]+\s*\w|^[^\w@]|^\d+[.)] |^[01]+$")


def tag_cell(tags: Sequence[Any], writing: Writing, named_separator: str | None) -> Any:
    """The value that holds these tags or numbers, as ``writing`` has it if that is unambiguous."""
    if writing.kind == "list":
        return list(tags)
    if writing.kind == "python":
        return without_entities(repr(list(tags)))
    if writing.kind != "json":
        names = list(map(str, tags))
        text = _as_text(names, writing)
        separator = named_separator or (";#" if writing.separator == ";#" else None)
        with suppress(ValueError):
            if split_tags(to_cell(text), separator, marked=writing.is_marked)[0].given == names:
                return text
    return without_entities(json.dumps(list(tags), ensure_ascii=False))


@lru_cache(2**16)
def own_cell(tags: tuple[str, ...]) -> str:
    """A cell of a column that labelfold adds, in a format that has no lists."""
    is_plain = not any(map(_MISLEADING.search, tags))
    return tag_cell(tags, Writing("text", "; ") if is_plain else Writing("json"), None)


def _as_text(tags: Sequence[str], writing: Writing) -> str:
    if writing.kind == "unquoted":
        return writing.before + writing.separator.join(tags) + writing.after
    marks = writing.separator.strip() or writing.separator
    parts = []
    for number, tag in enumerate(tags, start=1):
        before = writing.before.replace("1", str(number))
        would_split = writing.kind == "text" and (marks in tag or SEPARATOR.search(tag))
        parts.append(f'"{tag}"' if would_split and not before else f"{before}{tag}{writing.after}")
    return writing.separator.join(
        ["", *parts, ""] if parts and writing.kind == "wrapped" else parts
    )
