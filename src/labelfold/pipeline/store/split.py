"""A split on disk."""

from pathlib import Path
from typing import NamedTuple

from labelfold.pipeline.store.arrays import read_arrays, write_arrays
from labelfold.typing import Integers


class Split(NamedTuple):
    """Indices of the training and test rows, and of the known and hidden labels."""

    train: Integers
    test: Integers
    known: Integers
    hidden: Integers

    def write(self, path: Path) -> None:
        """Store the split."""
        write_arrays(path, self._asdict())

    @classmethod
    def read(cls, path: Path) -> "Split":
        """Read a stored split."""
        return cls(**read_arrays(path))
