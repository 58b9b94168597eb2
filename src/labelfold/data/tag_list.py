"""A list of tags, with their names, descriptions and parents."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from labelfold.data.limits import within_memory
from labelfold.data.options import ReadOptions
from labelfold.data.tables.cells import as_text, fold, listed, spelling_key, unguarded
from labelfold.data.tables.containers.opening import open_table
from labelfold.data.tables.table import Table
from labelfold.errors import DataError, suggest
from labelfold.numerics.hierarchy import find_cycle

_DETAILS = ("name", "description", "parent")
_PATH_SEPARATOR = re.compile(r"/|>|::")


@dataclass(frozen=True)
class TagEntry:
    """What a list says of one tag. What it leaves open is None."""

    name: str | None = None
    description: str | None = None
    parent: str | None = None


class TagList(Mapping[str, TagEntry]):
    """A mapping from each tag to its `TagEntry`, in which the parents form a tree."""

    def __init__(self, entries: Mapping[str, TagEntry]) -> None:
        self._entries = dict(entries)
        self._by_spelling = {spelling_key(tag): tag for tag in self}
        for tag, parent in self.parents.items():
            if parent is not None and parent not in self:
                raise DataError(_unknown_parent(tag, parent, self))
        if cycle := find_cycle(self.parents):
            chain = listed(f"{tag!r} is under {self[tag].parent!r}" for tag in cycle)
            raise DataError(f"The parents form a cycle: {chain}. Leave one of them blank.")

    @property
    def parents(self) -> dict[str, str | None]:
        """Each tag's parent, or None at the top."""
        return {tag: entry.parent for tag, entry in self.items()}

    def find(self, spelling: str) -> str | None:
        """The listed tag that is spelt like this, apart from case and spacing, if there is one."""
        return spelling if spelling in self else self._by_spelling.get(spelling_key(spelling))

    def __getitem__(self, tag: str) -> TagEntry:
        return self._entries[tag]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"TagList({len(self):,} tags)"


def read_tag_list(
    path: str | Path, *, sheet: str | None = None, encoding: str | None = None
) -> TagList:
    """Read a table with the column ``tag``, and any of ``name``, ``description`` and ``parent``.

    A parent is given by its tag or its name. Without that column, a tag such as ``a/b``, ``a > b``
    or ``a::b`` is the child of ``a``, if that is listed too.

    Parameters
    ----------
    path : str or Path
        A table in any format that ``read_dataset`` reads.
    sheet : str, optional
        The sheet of a workbook.
    encoding : str, optional
        The encoding of text, if not Unicode or Windows-1252.
    """
    path = Path(path).expanduser()
    with within_memory(path):
        table = open_table([path], ["tag"], ReadOptions(sheet=sheet, encoding=encoding))
    present = {fold(column.name) for column in table.leaves}
    if "tag" not in present:
        found = listed(repr(column.name) for column in table.leaves)
        raise DataError(f"{path} needs a header with the column 'tag'. It has {found}.")
    _refuse_near_names(path, present)
    details = {detail: _cells(table, detail) for detail in _DETAILS if detail in present}
    entries: dict[str, TagEntry] = {}
    rows: dict[str, int] = {}
    for row, tag in enumerate(_cells(table, "tag")):
        entry = TagEntry(**{detail: cells[row] or None for detail, cells in details.items()})
        if not tag and entry != TagEntry():
            raise DataError(f"{table.locate(row)}: the tag is blank.")
        if tag and (first := rows.setdefault(spelling_key(tag), row)) != row:
            raise DataError(
                f"{table.locate(row)}: {tag!r} is already listed in {table.unit} "
                f"{table.places[first]}. List each tag once, with at most one parent."
            )
        if tag:
            entries[tag] = entry
    if not entries:
        raise DataError(f"{path} lists no tag.")
    flat = TagList({tag: replace(entry, parent=None) for tag, entry in entries.items()})
    if "parent" in details:
        parents = _named_parents(entries, flat, table, rows)
    else:
        parents = {tag: _parent_in_path(tag, flat) for tag in flat}
    try:
        return TagList({tag: replace(entry, parent=parents[tag]) for tag, entry in flat.items()})
    except DataError as error:
        raise DataError(f"{path}: {error}") from None


def _refuse_near_names(path: Path, columns: set[str]) -> None:
    """A column such as "parent_tag" must not be passed over in silence."""
    for detail in (each for each in _DETAILS if each not in columns):
        near = [name for name in sorted(columns) if detail in name or name.startswith(detail[:4])]
        if near:
            raise DataError(
                f"{path} has a column {near[0]!r} but none named {detail!r}. "
                "Rename it so if it holds that, or else remove it."
            )


def _cells(table: Table, name: str) -> list[str]:
    columns = table.find_all([name])
    table.refuse_namesakes(columns)
    table.refuse_uncomputed(columns)
    return [unguarded(as_text(cell)) for cell in columns[0].cells]


def _named_parents(
    entries: dict[str, TagEntry], tags: TagList, table: Table, rows: dict[str, int]
) -> dict[str, str | None]:
    by_name: dict[str, list[str]] = {}
    for tag, entry in entries.items():
        by_name.setdefault(spelling_key(entry.name or tag), []).append(tag)
    parents: dict[str, str | None] = dict.fromkeys(entries)
    for tag, entry in entries.items():
        if entry.parent is None:
            continue
        found = tags.find(entry.parent)
        meant = [found] if found else by_name.get(spelling_key(entry.parent), [])
        if len(meant) != 1:
            cause = _unknown_parent(tag, entry.parent, tags)
            raise DataError(f"{table.locate(rows[spelling_key(tag)])}: {cause}")
        parents[tag] = meant[0]
    return parents


def _parent_in_path(tag: str, tags: TagList) -> str | None:
    """The longest listed start of a path. "CI/CD" is no path unless "CI" is a tag."""
    starts = [tag[: separator.start()] for separator in _PATH_SEPARATOR.finditer(tag)]
    return next(filter(None, map(tags.find, reversed(starts))), None)


def _unknown_parent(tag: str, parent: str, tags: TagList) -> str:
    others = [other for other in tags if other != tag]
    return f"the parent {parent!r} of {tag!r} is not a listed tag. {suggest(parent, others)}"
