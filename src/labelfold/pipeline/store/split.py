"""A split on disk."""

from pathlib import Path
from typing import NamedTuple

from labelfold.pipeline.store.arrays import read_arrays, write_arrays
from labelfold.typing import Integers, Labels


class Split(NamedTuple):
    """Indices of the training and test rows, and of the known and hidden labels.

    Under a training condition, ``damaged`` holds the known labels that methods are trained on.
    """

    train: Integers
    test: Integers
    known: Integers
    hidden: Integers
    damaged: Labels | None = None

    def write(self, path: Path) -> None:
        """Store the split."""
        write_arrays(path, {key: each for key, each in self._asdict().items() if each is not None})

    @classmethod
    def read(cls, path: Path) -> "Split":
        """Read a stored split."""
        return cls(**read_arrays(path))
