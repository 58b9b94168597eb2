"""The objects of an R data file, loaded within the size limits. Nothing in it is evaluated."""

import warnings
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rdata import conversion, parser

from labelfold.data.limits import check_size, damage_explained, read_bytes


def load_objects(path: Path, encoding: str | None) -> tuple[dict[str, Any], list[str]]:
    """The objects of a workspace by name, or the one of an ``.rds`` file, and notes."""
    # R compresses by itself, so a gzipped file has two layers.
    raw = read_bytes(path, max_layers=2)
    is_workspace, lengths, notes = raw.startswith((b"RDX", b"RDA", b"RDB")), [], []

    def bounded(expand: Any, state: parser.RObject) -> Any:
        # R stores 1:n in a few bytes whatever n, so its expansion counts as unpacking.
        lengths.append(abs(int(state.value[0])))
        check_size(path, 8 * sum(lengths))
        return expand(state)

    usual = parser.DEFAULT_ALTREP_MAP
    makers = {k: partial(bounded, v) if b"compact" in k else v for k, v in usual.items()}
    with damage_explained(f"{path}: not a readable R data file"):
        suffix = ".rda" if is_workspace else ".rds"
        parsed = parser.parse_data(raw, extension=suffix, altrep_constructor_dict=makers)
        try:
            found = _convert(parsed, encoding or parsed.extra.encoding or "utf_8")
        except UnicodeError:
            if encoding:
                raise
            found, notes = (
                _convert(parsed, "latin_1"),
                ["Text that is not UTF-8 is read as Latin-1."],
            )
    return found if is_workspace and isinstance(found, dict) else {path.name: found}, notes


def _convert(parsed: parser.RData, encoding: str) -> Any:
    constructors = {**conversion.DEFAULT_CLASS_MAP, "data.frame": _data_frame}
    # rdata warns of each R class that it returns as a plain list, and of undecodable text.
    with warnings.catch_warnings(record=True, action="always") as caught:
        converted = conversion.convert(parsed, constructors, default_encoding=encoding)
    if undecodable := [warning for warning in caught if "decod" in str(warning.message)]:
        raise UnicodeError(undecodable[0].message)
    return converted


def _data_frame(columns: Any, attributes: Mapping[str, Any]) -> Any:
    """rdata keeps one of two columns that share a name, which would shift the label indices."""
    names = Counter(map(str, attributes.get("names", ())))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}")
    return conversion.DEFAULT_CLASS_MAP["data.frame"](columns, attributes)
