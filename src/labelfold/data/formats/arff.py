"""ARFF files as Mulan and MEKA use them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.data.decoding import decode_text, split_lines
from labelfold.data.formats.arff_header import Attribute, Header, parse_header
from labelfold.data.formats.arff_rows import Rows, parse_rows
from labelfold.data.formats.matrices import (
    feature_matrix,
    label_matrix,
    missing_value_notes,
    stack_rows,
)
from labelfold.data.formats.mulan_xml import read_label_names
from labelfold.data.limits import check_dense_cells, read_bytes, without_compression
from labelfold.data.options import LabelSpec, Names, as_list
from labelfold.data.sources import label_file
from labelfold.errors import DataError, suggest
from labelfold.numerics.scaling import as_dense
from labelfold.typing import Floats, Labels, Matrix

if TYPE_CHECKING:
    import pandas as pd

_MEKA_COUNT = re.compile(r"(?<![^\s:])-C\s*(-?[0-9]+)")
# From here on, float64 rounds whole numbers.
_FIRST_INEXACT = 2**53


@dataclass(frozen=True)
class _Part:
    path: Path
    header: Header
    rows: Rows
    notes: list[str]


def read_arff(
    path: Path,
    *,
    labels: LabelSpec = None,
    text: Names = None,
    id: str | None = None,  # noqa: A002
    test: Path | None = None,
    features: Names = None,
    ignore: Names = None,
    encoding: str | None = None,
) -> Dataset:
    """Read an ARFF file and, if given, its test part. ``read_dataset`` describes the options."""
    # A string that a sparse row omits is the one at position 0.
    strings = [""]
    parts = [_read_part(file, strings, encoding) for file in (path, test) if file is not None]
    header = parts[0].header
    _check_same_attributes(parts[0], parts[-1])
    label_columns, notes = _find_labels(header, labels, path)
    label_parts = [_labels_of(part, label_columns) for part in parts]
    named = {"id": id, "text": text, "features": features, "ignore": ignore}
    roles = {role: _positions(header, as_list(names), path) for role, names in named.items()}
    used, choice_notes = _choose_features(header, {"labels": label_columns, **roles}, path)

    cells = stack_rows([part.rows.cells for part in parts])
    raw, names, feature_notes = _features(cells, used, strings, path)
    notes += [note for part in parts for note in part.notes] + label_parts[0][1] + choice_notes
    ids = [key for part in parts for column in roles["id"] for key in _ids(part, column, strings)]
    return Dataset(
        name=without_compression(path).stem,
        raw=raw,
        raw_names=names,
        Y=np.vstack([Y for Y, _ in label_parts]),
        label_names=[header.attributes[column].name for column in label_columns],
        test_rows=np.arange(len(parts[0].rows.line_numbers), cells.shape[0]) if test else None,
        row_ids=ids or None,
        notes=(*notes, *feature_notes),
    )


def _read_part(path: Path, strings: list[str], encoding: str | None) -> _Part:
    text, notes = decode_text(read_bytes(path), path, encoding)
    lines = split_lines(text)
    header = parse_header(lines, path)
    return _Part(path, header, parse_rows(lines, header, strings, path), notes)


def _check_same_attributes(train: _Part, test: _Part) -> None:
    pairs = zip_longest(train.header.attributes, test.header.attributes)
    for number, (ours, theirs) in enumerate(pairs, start=1):
        if ours != theirs:
            raise DataError(
                f"{test.path}: attribute {number} is {_describe(theirs)}, but in {train.path} it "
                f"is {_describe(ours)}. Both parts must declare the same attributes."
            )


def _describe(attribute: Attribute | None) -> str:
    if attribute is None:
        return "absent"
    kind = f"{{{','.join(attribute.values)[:80]}}}" if attribute.values else attribute.kind
    return f"{attribute.name!r} {kind}"


def _find_labels(header: Header, labels: LabelSpec, path: Path) -> tuple[list[int], list[str]]:
    """The label columns, and a note on where the choice came from."""
    # An XML file outranks "-C n", which stays in the relation when a filter moves the labels.
    if xml := label_file(path, labels):
        columns = sorted(_positions(header, read_label_names(xml), path, f", which {xml} names"))
        return columns, [f"Labels: the {len(columns)} attributes that {xml.name} names."]
    if labels is None:
        if not (count := _MEKA_COUNT.search(header.relation)):
            raise DataError(
                f"{path}: nothing says which attributes are labels. Put Mulan's XML file beside "
                "it, or set `labels` to their names, an XML file or a count (n for the first n "
                "attributes, -n for the last n)."
            )
        return _counted(header, int(count[1]), path, f", as {count[0]!r} in the relation says")
    if isinstance(labels, int | np.integer):
        return _counted(header, int(labels), path)
    return _positions(header, as_list(labels), path), []


def _counted(header: Header, count: int, path: Path, why: str = "") -> tuple[list[int], list[str]]:
    columns = list(range(len(header.attributes)))
    if not 0 < abs(count) < len(columns):
        raise DataError(f"{path}: {abs(count)} of {len(columns)} attributes cannot be the labels.")
    note = f"Labels: the {'first' if count > 0 else 'last'} {abs(count)} attributes{why}."
    return columns[:count] if count > 0 else columns[count:], [note]


def _positions(header: Header, names: Sequence[str], path: Path, source: str = "") -> list[int]:
    known = {attribute.name: column for column, attribute in enumerate(header.attributes)}
    found: dict[str, int] = {}
    for name in names:
        if name not in known:
            raise DataError(
                f"{path}: there is no attribute {name!r}{source}. {suggest(name, known)}"
            )
        if name in found:
            raise DataError(f"{path}: the attribute {name!r}{source} is listed twice.")
        found[name] = known[name]
    return list(found.values())


def _labels_of(part: _Part, columns: list[int]) -> tuple[Labels, list[str]]:
    attributes = [part.header.attributes[column] for column in columns]
    for attribute in attributes:
        if attribute.kind not in ("flag", "numeric"):
            raise DataError(
                f"{part.path}: the attribute {_describe(attribute)} is not binary, so it cannot "
                "be a label. Check the labels' count or names."
            )
    return label_matrix(
        part.rows.cells[:, columns],
        [attribute.name for attribute in attributes],
        part.path,
        lambda row: f"line {part.rows.line_numbers[row]}",
    )


def _choose_features(
    header: Header, roles: dict[str, list[int]], path: Path
) -> tuple[dict[int, Attribute], list[str]]:
    """The feature columns, and a note on those that play no part."""
    role_of: dict[int, str] = {}
    for role, columns in roles.items():
        for column in columns:
            attribute = header.attributes[column]
            if (other := role_of.setdefault(column, role)) != role:
                raise DataError(
                    f"{path}: {attribute.name!r} is named in both `{other}` and `{role}`."
                )
            kind = attribute.kind
            if (role == "text" and kind != "string") or (role == "features" and kind == "date"):
                raise DataError(
                    f"{path}: `{role}` cannot take the attribute {_describe(attribute)}."
                )
    default = "ignore" if roles["text"] or roles["features"] else "features"
    used, left_out = {}, []
    for column, attribute in enumerate(header.attributes):
        role = role_of.get(column, "ignore" if attribute.kind == "date" else default)
        if role in ("text", "features"):
            used[column] = attribute
        elif role == "ignore":
            left_out.append(_describe(attribute))
    return used, [f"Not used as features: {', '.join(left_out)}."] if left_out else []


def _features(
    cells: Matrix, used: dict[int, Attribute], strings: list[str], path: Path
) -> "tuple[Matrix | pd.DataFrame, list[str], list[str]]":
    """The features, their names and notes: a matrix, or a table if any is not a number."""
    names = [attribute.name for attribute in used.values()]
    X = feature_matrix(cells[:, list(used)], names, path)
    notes = missing_value_notes(X)
    if all(attribute.kind in ("numeric", "flag") for attribute in used.values()):
        return X, names, notes

    import pandas as pd

    check_dense_cells(path, X.shape[0], len(names), "features")
    columns = zip(used.values(), as_dense(X).T, strict=True)
    table = pd.DataFrame({a.name: _column(a, values, strings) for a, values in columns})
    for kind, meaning in (("nominal", "categories"), ("string", "text")):
        if found := [repr(a.name) for a in used.values() if a.kind == kind]:
            notes.append(f"Read as {meaning}: {', '.join(found)}.")
    return table, names, notes


def _column(attribute: Attribute, cells: Floats, strings: list[str]) -> "pd.Series":
    import pandas as pd

    if attribute.kind in ("numeric", "flag"):
        return pd.Series(cells)
    codes = np.nan_to_num(cells, nan=-1).astype(int)
    if attribute.kind == "nominal":
        return pd.Series(pd.Categorical.from_codes(codes, list(attribute.values)))
    return pd.Series([strings[max(code, 0)] for code in codes], dtype="str")


def _ids(part: _Part, column: int, strings: list[str]) -> list[str]:
    attribute = part.header.attributes[column]
    values = as_dense(part.rows.cells[:, [column]]).ravel()
    lines: dict[str, int] = {}
    for line, value in zip(part.rows.line_numbers, values, strict=True):
        where = f"{part.path}, line {line}: the id {attribute.name!r}"
        if np.isnan(value):
            raise DataError(f"{where} is missing.")
        if abs(value) >= _FIRST_INEXACT:
            raise DataError(f"{where} has too many digits for a number. Declare it as a string.")
        if attribute.kind in ("numeric", "flag"):
            key = np.format_float_positional(value, trim="-")
        else:
            key = (attribute.values or strings)[int(value)]
        if (first := lines.setdefault(key, line)) != line:
            raise DataError(f"{where} is {key!r}, as on line {first}.")
    return list(lines)
