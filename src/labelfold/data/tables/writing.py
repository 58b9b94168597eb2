"""Write a table in the format that its name asks for. Text stays text."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from labelfold.data.limits import within_memory
from labelfold.data.sources import EXCEL, JSON, PARQUET
from labelfold.data.tables.cells import listed
from labelfold.data.tables.containers.output import NewColumn, Output, Piece
from labelfold.data.tables.labels.spelling import own_cell
from labelfold.data.tables.own import Chunk
from labelfold.errors import ConfigError
from labelfold.files import atomic_path

# Each module has `write`, `can_edit` and `edit`. Their libraries are slow to import.
_WRITERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited_writer"),
    **dict.fromkeys(EXCEL, "excel_writer"),
    **dict.fromkeys(PARQUET, "parquet_writer"),
    **dict.fromkeys(JSON, "json_writer"),
}


def check_output(path: Path, protected: Iterable[Path]) -> None:
    """Refuse an unknown format, and a path that leads to a file that must stay."""
    if path.suffix.lower() not in _WRITERS:
        raise ConfigError(f"{path} must end in .csv, .tsv, .xlsx, .parquet, .jsonl or .json.")
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not target.is_file():
        raise ConfigError(f"--out {path} is there already, and is no file.")
    refuse_inputs([path], protected)


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to write where an input is, or will be, by whatever path or link."""
    kept = [Path(os.path.realpath(path)) for path in inputs]
    for output in outputs:
        target = Path(os.path.realpath(output))
        if target in kept or (
            target.exists() and any(p.exists() and p.samefile(target) for p in kept)
        ):
            raise ConfigError(
                f"{output} is an input and would be overwritten. Choose another name."
            )


def unused_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after each that is taken or came before, in whatever case."""
    used, result = {name.casefold() for name in taken}, []
    for name in names:
        candidates = (f"{name}_{n}" if n > 1 else name for n in range(1, len(used) + 2))
        result.append(next(each for each in candidates if each.casefold() not in used))
        used.add(result[-1].casefold())
    return result


def has_lists(path: Path) -> bool:
    """Whether the format of this file has a type for a list of tags."""
    return path.suffix.lower() in PARQUET + JSON


def write_table(
    path: Path, columns: Mapping[str, Sequence[Any] | np.ndarray], verbatim: bool = False
) -> list[str]:
    """Write a new table, and return notes on it. A list in a cell is one of tags."""
    return _write(path, iter([_piece(None, columns, path)]), verbatim)


def write_with_columns(
    out: Path,
    pieces: Iterable[tuple[Chunk | None, Mapping[str, Sequence[Any] | np.ndarray]]],
    verbatim: bool = False,
) -> list[str]:
    """Write the user's lines with further columns, and return notes. A failure changes nothing.

    An added column holds texts, lists of tags, or an array of probabilities, which get three
    decimals. A chunk of None has no columns of its own.
    """

    def rounded(values: Any) -> Any:
        is_float = isinstance(values, np.ndarray) and values.dtype.kind == "f"
        return values.astype(float).round(3) if is_float else values

    pairs = iter(pieces)
    first = next(pairs)
    converted = (
        _piece(chunk, {name: rounded(values) for name, values in added.items()}, out)
        for chunk, added in chain([first], pairs)
    )
    own = [] if first[0] is None else [column.name for column in first[0].table.columns]
    numbered = [name for name in unused_names(first[1], own) if name not in first[1]]
    note = f"The file's own columns stay as they were, so the new ones are {listed(numbered, 3)}."
    return _write(out, converted, verbatim, first[0]) + [note] * bool(numbered)


def write_pieces(pieces: Iterator[Piece], output: Output) -> None:
    """Edit a copy of the user's file if the format stays the same, or else write a new one."""
    name = _WRITERS[output.path.suffix.lower()]
    writer = import_module(f"labelfold.data.tables.containers.{name}")
    first = next(pieces)
    if writer.can_edit(first, output):
        return writer.edit(chain([first], pieces), output)
    output.stale |= {"sheet", "encoding", "quote", "columns"}
    if first.table and (left_out := first.table.left_out):
        output.remarks.append(
            f"Only the table's values are copied. Not kept: {', '.join(left_out)}."
        )
    return writer.write(chain([first], pieces), output)


def _write(
    out: Path, pieces: Iterator[Piece], verbatim: bool, chunk: Chunk | None = None
) -> list[str]:
    with within_memory(out), atomic_path(out) as partial:
        output = (
            Output(partial, verbatim) if chunk is None else Output(partial, verbatim, chunk.options)
        )
        write_pieces(pieces, output)
    if chunk is not None and chunk.table.class_names and out.suffix.lower() not in PARQUET:
        output.remarks.append("The numbers of classes are copied without their names.")
    return output.notes


def _piece(chunk: Chunk | None, added: Mapping[str, Any], out: Path) -> Piece:
    own = [] if chunk is None else [NewColumn(c.name, c.values, c) for c in chunk.table.columns]
    names = unused_names(added, (column.name for column in own))
    for name, values in zip(names, added.values(), strict=True):
        if not isinstance(values, np.ndarray) and not has_lists(out):
            values = [own_cell(tuple(v)) if isinstance(v, list | tuple) else v for v in values]
        own.append(NewColumn(name, values))
    return Piece(own) if chunk is None else Piece(own, chunk.table, range(len(chunk)))
