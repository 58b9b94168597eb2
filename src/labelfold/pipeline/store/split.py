"""A split on disk."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from labelfold.pipeline.store.arrays import read_arrays, write_arrays
from labelfold.selection.held_out import threshold_folds
from labelfold.typing import Integers, Labels


class Split(NamedTuple):
    """Indices of the training and test rows, and of the known and hidden labels.

    Under a training condition, ``damaged`` holds the known labels that methods are trained on,
    and ``damaged_validation`` those of the validation rows, which only a dataset's own parts have.
    ``test_parts`` numbers the groups of a fixed split's test rows for the jackknife.
    """

    train: Integers
    test: Integers
    known: Integers
    hidden: Integers
    damaged: Labels | None = None
    validation: Integers | None = None
    damaged_validation: Labels | None = None
    test_parts: Integers | None = None

    def seen(self, Y: Labels) -> tuple[Integers, Labels]:
        """The training rows and then any validation rows, with the labels that methods get."""
        parts = [(self.train, self.damaged), (self.validation, self.damaged_validation)]
        given = [(rows, labels) for rows, labels in parts if rows is not None]
        labels = [Y[np.ix_(rows, self.known)] if own is None else own for rows, own in given]
        return np.concatenate([rows for rows, _ in given]), np.vstack(labels)

    def validation_fold(self) -> list[tuple[Integers, Integers]]:
        """The places of the training and the validation rows in ``seen``, if it has both."""
        if self.validation is None:
            return []
        return [(np.arange(len(self.train)), len(self.train) + np.arange(len(self.validation)))]

    def threshold_folds(
        self, rule: str, Y_seen: Labels, groups: Integers | None
    ) -> list[tuple[Integers, Integers]]:
        """The places in ``seen`` of the rows to fit on and to score, for a study's threshold."""
        own_groups = None if groups is None else groups[self.train]
        return self.validation_fold() or threshold_folds(rule, Y_seen, own_groups)

    def write(self, path: Path) -> None:
        """Store the split."""
        write_arrays(path, {key: each for key, each in self._asdict().items() if each is not None})

    @classmethod
    def read(cls, path: Path) -> "Split":
        """Read a stored split."""
        return cls(**read_arrays(path))
