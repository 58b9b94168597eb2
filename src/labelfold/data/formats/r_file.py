"""The objects of an R data file, loaded within the size limits. Nothing in it is evaluated."""

import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rdata import conversion, parser

from labelfold.data.limits import check_size, read_bytes
from labelfold.errors import DataError

_WORKSPACE_MARKS = (b"RDX", b"RDA", b"RDB")


def load_objects(path: Path, encoding: str | None) -> tuple[dict[str, Any], list[str]]:
    """The objects of a workspace by name, or the one of an ``.rds`` file, and notes."""
    # R compresses by itself, so a gzipped file has two layers.
    raw = read_bytes(path, max_layers=2)
    is_workspace = raw.startswith(_WORKSPACE_MARKS)
    try:
        parsed = parser.parse_data(
            raw,
            extension=".rda" if is_workspace else ".rds",
            altrep_constructor_dict=_bounded_sequences(path),
        )
        converted, notes = _convert(parsed, encoding)
    except (DataError, MemoryError):
        raise
    except Exception as error:  # rdata reports a damaged file with errors of many types.
        cause = str(error) or "it is damaged"
        raise DataError(f"{path}: not a readable R data file: {cause}.") from error
    return (
        converted if is_workspace and isinstance(converted, dict) else {path.name: converted}
    ), notes


def _convert(parsed: parser.RData, encoding: str | None) -> tuple[Any, list[str]]:
    """Strings carry no encoding in older files. Latin-1 takes any bytes, so it comes last."""
    try:
        return _convert_as(parsed, encoding or parsed.extra.encoding or "utf_8"), []
    except UnicodeError:
        if encoding is not None:
            raise
    note = "Some text is not valid UTF-8, so text without a stated encoding was read as Latin-1."
    return _convert_as(parsed, "latin_1"), [note]


def _convert_as(parsed: parser.RData, encoding: str) -> Any:
    constructors = {**conversion.DEFAULT_CLASS_MAP, "data.frame": _data_frame}
    with warnings.catch_warnings(record=True) as caught:
        # rdata warns of each R class that it returns as a plain list, and of undecodable text.
        warnings.simplefilter("always")
        converted = conversion.convert(parsed, constructors, default_encoding=encoding)
    for warning in caught:
        if "decod" in str(warning.message):
            raise UnicodeError(str(warning.message))
    return converted


def _data_frame(columns: Any, attributes: Mapping[str, Any]) -> Any:
    """rdata keeps one of two columns that share a name, which would shift the label indices."""
    names = Counter(map(str, attributes.get("names", ())))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}")
    return conversion.DEFAULT_CLASS_MAP["data.frame"](columns, attributes)


def _bounded_sequences(path: Path) -> dict[bytes, Any]:
    """R stores ``1:n`` in a few bytes whatever ``n``, so their expansion counts as unpacking."""
    constructors = dict(parser.DEFAULT_ALTREP_MAP)
    n_bytes = 0

    def bounded(expand: Any) -> Any:
        def checked(state: parser.RObject) -> Any:
            nonlocal n_bytes
            n_bytes += 8 * abs(int(state.value[0]))
            check_size(path, n_bytes)
            return expand(state)

        return checked

    for name in (b"compact_intseq", b"compact_realseq"):
        constructors[name] = bounded(constructors[name])
    return constructors
