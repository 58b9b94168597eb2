"""The variables of a MATLAB file, loaded within the size limits."""

import io
import math
import struct
import subprocess
import sys
import warnings
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from scipy.io import matlab

from labelfold.data.limits import CHUNK_BYTES, check_dimensions, check_size, read_bytes
from labelfold.errors import DataError

_HEADER_BYTES = 128
_COMPRESSED_ELEMENT = 15
_OPAQUE_CLASS = 17
_TRIAL = (
    "import io, sys, scipy.io; "
    "scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), variable_names=sys.argv[1:])"
)


def load_variables(path: Path, wanted: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """The variables whose lower-case name is in ``wanted``, and the names of all others."""
    raw = read_bytes(path)
    if raw.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise DataError(
            f"{path}: this is a version 7.3 (HDF5) file. Load it in MATLAB or Octave and save it "
            "again with save('name.mat', '-v7')."
        )
    try:
        with warnings.catch_warnings():
            # SciPy only warns of a variable that is damaged or stored twice.
            warnings.simplefilter("error", UserWarning)
            return _load(raw, wanted, path)
    except (DataError, MemoryError):
        raise
    except Exception as error:  # SciPy reports a damaged file with errors of many types.
        raise DataError(f"{path}: not a readable MATLAB file: {error}.") from error


def _load(raw: bytes, wanted: Collection[str], path: Path) -> tuple[dict[str, Any], list[str]]:
    is_version_5 = matlab.matfile_version(io.BytesIO(raw))[0] == 1
    elements = list(_elements(raw)) if is_version_5 else []
    compressed = [content[8:] for kind, content in elements if kind == _COMPRESSED_ELEMENT]
    _check_unpacked_size(compressed, path)
    plain = [content for _, content in elements if not _is_object(raw, content)]
    chosen, others = [], ["(a MATLAB object)"] * (len(elements) - len(plain))
    if others:
        raw = b"".join([raw[:_HEADER_BYTES], *plain])
    for name, shape, kind in matlab.whosmat(io.BytesIO(raw)) if plain or not others else ():
        if name.lower() not in wanted:
            others.append(name)
            continue
        chosen.append(name)
        check_dimensions(path, max(shape), min(shape))
        if kind == "cell":
            check_dimensions(path, 1, math.prod(shape))
    if len(compressed) < len(elements):
        _try_in_another_process(raw, chosen)
    variables = matlab.loadmat(io.BytesIO(raw), variable_names=chosen, spmatrix=False)
    return {name: variables[name] for name in chosen}, others


def _is_object(raw: bytes, element: memoryview) -> bool:
    """Whether a variable is a table, string, date or the like, which SciPy cannot even list."""
    kind, _ = _tag(raw).unpack_from(element)
    if kind == _COMPRESSED_ELEMENT:
        element = memoryview(zlib.decompressobj().decompress(element[8:], 24))
    # After the variable's tag come the tag of its flags, and the flags with its class.
    return len(element) >= 24 and _tag(raw).unpack_from(element, 16)[0] & 0xFF == _OPAQUE_CLASS


def _try_in_another_process(raw: bytes, names: list[str]) -> None:
    """An uncompressed variable has no checksum, and damage to one can crash SciPy's reader."""
    command = [sys.executable, "-P", "-c", _TRIAL, *names]
    # Status 1 is an ordinary exception, which is better met in this process.
    if subprocess.run(command, input=raw, capture_output=True).returncode not in (0, 1):
        raise ValueError("a variable is damaged")


def _check_unpacked_size(compressed: list[memoryview], path: Path) -> None:
    """Each variable is compressed by itself, and the size that it declares need not be true."""
    total = 0
    for element in compressed:
        stream = zlib.decompressobj()
        # Small steps, as zlib packs up to a thousand bytes into one.
        for start in range(0, len(element), step := CHUNK_BYTES // 256):
            total += len(stream.decompress(element[start : start + step]))
            check_size(path, total)


def _tag(raw: bytes) -> struct.Struct:
    return struct.Struct("<II" if raw[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">II")


def _elements(raw: bytes) -> Iterator[tuple[int, memoryview]]:
    """The type of each variable's element, and its bytes with their tag."""
    tag = _tag(raw)
    position = _HEADER_BYTES
    while position + tag.size <= len(raw):
        kind, length = tag.unpack_from(raw, position)
        position += tag.size + length
        if position > len(raw):
            raise ValueError("it is cut short")
        yield kind, memoryview(raw)[position - length - tag.size : position]
