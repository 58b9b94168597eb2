"""The variables of a MATLAB file, loaded within the size limit."""

import io
import subprocess
import sys
import warnings
import zlib
from pathlib import Path
from typing import Any

from scipy.io import matlab

from labelfold.data.limits import CHUNK_BYTES, check_size, damage_explained, read_bytes
from labelfold.errors import DataError

_HEADER_BYTES, _TAG_BYTES = 128, 8
_COMPRESSED = 15
_TRIAL = "import io, sys, scipy.io; scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()))"


def load_variables(path: Path) -> dict[str, Any]:
    """The variables by name."""
    raw = read_bytes(path)
    if raw.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise DataError(
            f"{path}: this is a version 7.3 (HDF5) file. Load it in MATLAB or Octave and save it "
            "again with save('name.mat', '-v7')."
        )
    with damage_explained(f"{path}: not a readable MATLAB file"):
        if matlab.matfile_version(io.BytesIO(raw))[0] == 1:
            _check(raw, path)
        # SciPy gives all tables, dates and other objects one name, and warns of that.
        with warnings.catch_warnings(action="ignore"):
            found = matlab.loadmat(io.BytesIO(raw), spmatrix=False)
    return {
        "(a MATLAB object)" if isinstance(value, matlab.MatlabOpaque) else name: value
        for name, value in found.items()
        if not name.startswith("__")
    }


def _check(raw: bytes, path: Path) -> None:
    """SciPy unpacks a variable of any size, and may crash on a damaged one that has no checksum."""
    file, n_bytes, has_checksums = io.BytesIO(raw[_HEADER_BYTES:]), 0, True
    order: Any = "little" if raw[:_HEADER_BYTES].endswith(b"IM") else "big"
    while len(tag := file.read(_TAG_BYTES)) == _TAG_BYTES:
        if len(content := file.read(length := int.from_bytes(tag[4:], order))) < length:
            raise ValueError("it is cut short")
        has_checksums &= (is_compressed := int.from_bytes(tag[:4], order) == _COMPRESSED)
        # Small steps, as zlib packs up to a thousand bytes into one.
        stream, step = zlib.decompressobj(), CHUNK_BYTES // 256
        for start in range(0, length * is_compressed, step):
            n_bytes += len(stream.decompress(content[start : start + step]))
            check_size(path, n_bytes)
    if not has_checksums:
        trial = subprocess.run([sys.executable, "-P", "-c", _TRIAL], input=raw, capture_output=True)
        # Status 1 is an ordinary exception, which is better met in this process.
        if trial.returncode not in (0, 1):
            raise ValueError("a variable is damaged")
