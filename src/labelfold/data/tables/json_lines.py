"""JSON Lines: one object a line. A nested object's keys become columns named ``parent.child``."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labelfold.data.tables.cells import Cell, clean, listed, shown, to_cell
from labelfold.data.tables.table import Column, Table, check_shape
from labelfold.errors import DataError


def parse_json_lines(path: Path, text: str) -> Table:
    """The table whose rows are the objects in ``text``."""
    records: dict[int, dict[str, Cell]] = {}
    counts: Counter[str] = Counter()
    for place, line in enumerate(io.StringIO(text, newline=None), start=1):
        if line.strip():
            records[place] = _parse_line(f"{path}, line {place}", line)
            counts.update(records[place].keys())
            check_shape(path, len(records), len(counts))
    if not counts:
        raise DataError(f"{path} is empty.")
    columns = [
        Column(name, position, [record.get(name, "") for record in records.values()])
        for position, name in enumerate(counts, start=1)
    ]
    notes = []
    if gaps := [
        f"{name!r} on {len(records) - n:,}" for name, n in counts.items() if n < len(records)
    ]:
        notes.append(f"Keys that some lines lack are blank there: {listed(gaps)}.")
    return Table(path, columns, list(records), "line", notes)


def _parse_line(where: str, line: str) -> dict[str, Cell]:
    try:
        value = json.loads(line, object_pairs_hook=_without_repeats)
        if not isinstance(value, dict):
            raise ValueError("each line must hold one object, {...}")
        record = _without_repeats(list(_flatten(value, "")))
        # JSON can spell half of a surrogate pair, which no output could hold.
        if "\\ud" in line.lower():
            json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise DataError(
            f"{where}: {shown(line.strip())} is not one whole JSON object ({cause}). "
            "JSON Lines has one {...} on each line, with no brackets, commas or comments between."
        ) from None
    except UnicodeEncodeError:
        raise DataError(f"{where}: a text holds half of a surrogate pair.") from None
    except RecursionError:
        raise DataError(f"{where}: the values are nested too deeply.") from None
    except ValueError as error:
        raise DataError(f"{where}: {error}.") from None
    return record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {key!r} occurs twice")
    return record


def _flatten(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Cell]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{clean(key)}.")
        else:
            yield prefix + clean(key), to_cell(value)
