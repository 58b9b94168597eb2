"""Reach into objects, and into lists of them, by a dotted path such as ``labels.name``."""

from collections.abc import Iterator
from typing import Any

from labelfold.data.tables.cells import clean, fold
from labelfold.data.tables.literals import parse_literal


def flatten(record: dict[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """The values of nested objects, each with its dotted path."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{clean(str(key))}.")
        else:
            yield prefix + clean(str(key)), value


def reach(value: Any, path: str) -> Any:
    """What stands at ``path``, or None. A list gives each item's, unless a number picks one."""
    if isinstance(value, str):
        value = parse_literal(value.strip())
    if isinstance(value, dict):
        for key, inner in value.items():
            # A key may itself hold dots.
            if path == (name := fold(str(key))):
                return inner
            if path.startswith(f"{name}."):
                return reach(inner, path.removeprefix(f"{name}."))
    elif isinstance(value, list):
        first, _, rest = path.partition(".")
        if first.isdecimal():
            item = value[int(first)] if int(first) < len(value) else None
            return reach(item, rest) if rest else item
        found = [reach(item, path) for item in value]
        if any(item is not None for item in found):
            # Plain values among objects stand for themselves.
            plain = (None if isinstance(item, dict | list) else item for item in value)
            pairs = zip(found, plain, strict=True)
            return [other if item is None else item for item, other in pairs]
    return None
