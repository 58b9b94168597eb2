"""Write Parquet: the user's own Arrow table with some values changed, or a new file."""

import json
import pickle
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labelfold.data.limits import open_unpacked
from labelfold.data.tables.containers.output import (
    Altered,
    Output,
    Piece,
    Unwritable,
    distinct_names,
    python_values,
    to_text,
    whole_characters,
    with_dates,
)
from labelfold.data.tables.containers.parquet import class_labels

_ERRORS = (pa.ArrowException, OverflowError, UnicodeError, TypeError)
# Readers refuse a schema that is much deeper.
_MAX_DEPTH = 30


def can_edit(piece: Piece, output: Output) -> bool:
    return piece.table is not None and isinstance(piece.table.source, pa.Table)


def edit(pieces: Iterator[Piece], output: Output) -> None:
    """Columns that do not change never leave Arrow, so they keep their types and metadata."""
    first = next(pieces)
    assert first.table
    with open_unpacked(first.table.path) as stream:
        stored = pq.read_metadata(stream)
    codec = "SNAPPY"
    if stored.num_row_groups:
        codec = stored.row_group(0).column(0).compression.replace("UNCOMPRESSED", "NONE")
    has_int96 = any(column.physical_type == "INT96" for column in stored.schema)
    schema = (head := _edited(first)).schema
    with pq.ParquetWriter(
        output.path, schema, compression=codec, use_deprecated_int96_timestamps=has_int96
    ) as writer:
        for table in chain([head], map(_edited, pieces)):
            try:
                writer.write_table(table if table.schema == schema else table.cast(schema))
            except (*_ERRORS, ValueError) as error:
                raise Unwritable(f"The files have columns of different types: {error}") from None


def _edited(piece: Piece) -> pa.Table:
    assert piece.table
    source = piece.table.source
    if len(piece.lines) != len(source):
        source = source.take(piece.lines)
    fields, arrays = [], []
    names = distinct_names(column.name for column in piece.columns)
    for name, (_, values, origin) in zip(names, piece.columns, strict=True):
        if origin is None:
            array = pa.array(values)
            array = array.cast(_without_null(array.type))
            field = pa.field(name, array.type)
        else:
            position = origin.position
            field, array = source.field(position - 1), source[position - 1]
            if position in piece.headings:
                field = field.with_name(name)
            if new := {i: c[position] for i, c in piece.changes.items() if position in c}:
                array = _replaced(array, new, field.name)
                field = field.with_type(array.type).with_nullable(
                    field.nullable or array.null_count
                )
        fields.append(field)
        arrays.append(array)
    metadata = _with_class_names(source.schema.metadata, piece.table.class_names)
    return pa.table(arrays, schema=pa.schema(fields, metadata))


def _replaced(column: pa.ChunkedArray, new: Mapping[int, Any], name: str) -> pa.Array:
    if column.type == pa.string_view():
        # Arrow cannot pick values from a view.
        return _replaced(column.cast(pa.large_string()), new, name).cast(column.type)
    kind = _without_null(column.type)
    order = np.arange(len(column))
    order[list(new)] = len(column) + np.arange(len(new))
    try:
        values = pa.array(new.values(), kind)
        # Arrow would spell a text out as a list of its letters.
        if pa.types.is_nested(kind) and any(isinstance(value, str) for value in new.values()):
            raise TypeError
        return pa.concat_arrays([*column.cast(kind).chunks, values]).take(order)
    except _ERRORS:
        raise Unwritable(f"The column {name!r} holds only {kind}.") from None


def _without_null(kind: pa.DataType) -> pa.DataType:
    """A column that is empty so far has no type, and will hold names."""
    if pa.types.is_list(kind) and pa.types.is_null(kind.value_type):
        return pa.list_(pa.string())
    return pa.string() if pa.types.is_null(kind) else kind


def _with_class_names(
    metadata: dict[bytes, bytes] | None, class_names: Mapping[str, list[str]]
) -> dict[bytes, bytes] | None:
    if not metadata or not class_names:
        return metadata
    about = json.loads(metadata[b"huggingface"])
    labels = class_labels(about["info"]["features"])
    if not (outdated := [(p, label) for p, label in labels if label["names"] != class_names[p]]):
        return metadata
    for path, label in outdated:
        label["names"] = class_names[path]
        label.pop("num_classes", None)
    return metadata | {b"huggingface": json.dumps(about).encode()}


def write(pieces: Iterator[Piece], output: Output) -> None:
    """A column's type is known only once all its values have been seen, so the pieces wait."""
    types: list[pa.DataType | None] = []
    with tempfile.TemporaryFile(dir=output.path.parent) as waiting:
        for piece in pieces:
            names = [column.name for column in piece.columns]
            columns = [_prepared(c.values, output.altered(c.name)) for c in piece.columns]
            types = list(map(_common_type, columns, types or [pa.null()] * len(names)))
            pickle.dump(columns, waiting)
        end = waiting.tell()

        def stored() -> Iterator[list[Any]]:
            waiting.seek(0)
            while waiting.tell() < end:
                yield pickle.load(waiting)

        for columns in stored():
            types = [
                t if _holds(t, column) else None for t, column in zip(types, columns, strict=True)
            ]
        final = [pa.string() if kind is None else _without_null(kind) for kind in types]
        schema = pa.schema(zip(distinct_names(names), final, strict=True))
        with pq.ParquetWriter(output.path, schema) as writer:
            for columns in stored():
                for index in (index for index, kind in enumerate(types) if kind is None):
                    columns[index] = _as_texts(columns[index], output.altered(names[index]))
                writer.write_table(pa.table(list(map(pa.array, columns, final)), schema=schema))


def _prepared(values: Any, altered: Altered) -> Any:
    if isinstance(values, np.ndarray):
        return values
    values = with_dates(python_values(values))
    return [whole_characters(v, altered) if isinstance(v, str) else v for v in values]


def _common_type(column: Any, earlier: pa.DataType | None) -> pa.DataType | None:
    """A type for these values and the earlier ones, or None if only text holds them all."""
    for forced in (None, pa.uint64()) if earlier is not None else ():
        with suppress(*_ERRORS):
            if pa.uint64() in (pair := [earlier, pa.array(column, forced).type]):
                return pa.uint64()
            schemas = [pa.schema([("", kind)]) for kind in pair]
            kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            return kind if _fits_parquet(kind, _MAX_DEPTH) else None
    return None


def _fits_parquet(kind: pa.DataType, depth: int) -> bool:
    """Parquet has no object without fields."""
    inner = [kind.field(index).type for index in range(kind.num_fields)]
    if not inner:
        return not pa.types.is_struct(kind)
    return depth > 0 and all(_fits_parquet(each, depth - 1) for each in inner)


def _holds(kind: pa.DataType | None, column: Any) -> bool:
    """Whether the values come back from this type as they are. Arrow converts many in silence."""
    if kind is None or isinstance(column, np.ndarray):
        return kind is not None
    try:
        pairs = zip(column, pa.array(column, kind).to_pylist(), strict=True)
    except _ERRORS:
        return False
    return all((a == b or a != a) and isinstance(a, bool) == isinstance(b, bool) for a, b in pairs)


def _as_texts(values: Sequence[Any], altered: Altered) -> list[str | None]:
    for value in values:
        if not isinstance(value, str | list | dict | None):
            altered("Values that share no type with the rest of their column are written as text")
    return [None if value is None else to_text(value, altered) for value in values]
