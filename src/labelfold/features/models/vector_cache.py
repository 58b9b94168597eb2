"""One model's vectors on disk, by the checksum of their text. The texts are not stored."""

import hashlib
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from labelfold.typing import Floats


class VectorCache:
    """A database that several processes may share. If it fails, the work goes on without it."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def read(self, texts: Iterable[str]) -> dict[str, Floats]:
        """The vectors of those texts that have one."""
        found = {}
        if self._path is not None:
            with self._tolerated(), _connect(self._path) as database:
                for text in texts:
                    query = "SELECT vector FROM vectors WHERE key = ?"
                    for (vector,) in database.execute(query, [_key(text)]):
                        found[text] = np.frombuffer(vector, "<f4")
        return found

    def write(self, vectors: Mapping[str, Floats]) -> None:
        """Keep these vectors."""
        rows = [(_key(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items()]
        if self._path is not None:
            with self._tolerated(), _connect(self._path) as database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _tolerated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            warnings.warn(f"Vectors are not cached in {self._path}: {error}", stacklevel=1)
            self._path = None


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        yield database


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
