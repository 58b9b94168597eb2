"""Labels that a file gives by number: as a vector of 0 and 1, or as numbers that have names."""

import json
import re
from collections import Counter
from collections.abc import Mapping

from labelfold.data.decoding import decode_text, split_lines
from labelfold.data.limits import format_suffix, read_bytes
from labelfold.data.options import LabelSpec, split_names
from labelfold.data.sources import names_file
from labelfold.data.tables.cells import Cell, as_code, clean, shown
from labelfold.data.tables.labels.objects import Tags
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError

_SCORE = re.compile(r"[01](\.\d*)?|\.\d+|\d(\.\d*)?e-\d+|true|false", re.I)
_ADVICE = "Turn scores into 0 and 1 first or, if these are tags, set 'tag_separator'."
_NUMBER = re.compile(r"(-?\d{1,18})(\.0*)?")


def read_label_names(option: LabelSpec) -> list[str] | None:
    """The names that the option lists, or that its file holds: one a line, or a JSON list."""
    if option is None:
        return None
    if path := names_file(option):
        text, _ = decode_text(read_bytes(path), path)
        try:
            names = (
                json.loads(text) if format_suffix(path) == ".json" else split_lines(text.strip())
            )
        except (ValueError, RecursionError) as error:
            raise DataError(f"{path}: not valid JSON: {error}.") from None
        if not isinstance(names, list):
            raise DataError(f"{path} must hold a list of names.")
    else:
        names = split_names(option)
    names = [clean(str(name)) for name in names]
    if unusable := [name for name, count in Counter(names).items() if count > 1 or not name]:
        raise DataError(f"In 'label_names', {unusable[0]!r} is blank or occurs twice.")
    return names


def holds_vectors(tags_of: Mapping[Cell, Tags], separator: str | None) -> bool:
    """Whether a column's lists have one entry for each label, rather than naming some labels."""
    lists = [_entries(tags) for tags in tags_of.values() if tags.given]
    if not lists or any(tags.denied for tags in tags_of.values()):
        return False
    entries = {entry for each in lists for entry in each}
    n_repeating = sum(len(set(each)) < len(each) for each in lists)
    are_codes = all(as_code(entry) is not None for entry in entries)
    if separator is not None and not are_codes:
        return False
    if len(lengths := set(map(len, lists))) > 1 or lengths == {1}:
        return are_codes and n_repeating > 0 and _are_lists(tags_of)
    if all(map(_SCORE.fullmatch, entries)):
        # Versions such as 1.2 are tags; 0 and 1 alone, or fractions, are not.
        is_small = all(as_code(entry) is not None or float(entry) < 1 for entry in entries)
        return is_small and (_are_lists(tags_of) or any(each[0] == "0" for each in lists))
    if are_codes:
        return n_repeating > 0 or entries <= {"1", "+1", "-1", "1.0", "-1.0"}
    return (
        all(map(_NUMBER.fullmatch, entries))
        and _are_lists(tags_of)
        and (2 * n_repeating > len(lists))
    )


def name_positions(
    table: Table, column: Column, tags_of: Mapping[Cell, Tags], names: list[str] | None
) -> list[str]:
    """Replace each vector by the names of its ones, and return the names of all positions."""
    vectors = {cell: _entries(tags) for cell, tags in tags_of.items() if tags.given}
    lengths = Counter(len(vectors[cell]) for cell in column.cells if cell in vectors)
    names = names or [f"label_{i}" for i in range(max(lengths, key=lengths.__getitem__, default=0))]
    codes = {entry: as_code(entry) for entries in vectors.values() for entry in entries}
    has_zero = 0 in codes.values()
    for cell, entries in vectors.items():
        if len(entries) != len(names):
            cause = f"the vector has {len(entries)} entries, but there are {len(names)} labels."
            raise table.error(column, cell, cause)
        for entry in entries:
            if codes[entry] is None or (codes[entry] == -1 and has_zero):
                cause = f"a vector of labels holds {entry!r}, which is neither yes nor no."
                raise table.error(column, cell, f"{cause} {_ADVICE}")
        pairs = zip(names, entries, strict=True)
        tags_of[cell].given = [name for name, entry in pairs if codes[entry] == 1]
    if n_blank := len(column.cells) - lengths.total():
        table.notes.append(f"In {column}, {n_blank:,} rows have no vector, and get no label.")
    return names


def name_numbers(
    table: Table, column: Column, tags_of: Mapping[Cell, Tags], names: list[str]
) -> None:
    """Replace each number by its name. -1 is the usual number for a row without a label."""
    known = set(names)
    for cell, tags in tags_of.items():
        named = []
        for tag in tags.given:
            number = int(match[1]) if (match := _NUMBER.fullmatch(tag)) else None
            if number is not None and 0 <= number < len(names):
                named.append(names[number])
            elif tag in known:
                named.append(tag)
            elif number != -1:
                cause = (
                    f"{shown(tag)} is none of the {len(names)} named labels, which count from 0."
                )
                raise table.error(column, cell, cause)
        tags.given = named


def _are_lists(tags_of: Mapping[Cell, Tags]) -> bool:
    return any(len(tags.given) > 1 for tags in tags_of.values())


def _entries(tags: Tags) -> list[str]:
    """The entries of a list, or the digits of a vector such as 0101."""
    is_digits = len(tags.given) == 1 and not tags.given[0].strip("01")
    return list(tags.given[0]) if is_digits else tags.given
