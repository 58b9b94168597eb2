"""What tuning and fitting share: the rows of a split, preprocessing, and the estimator."""

import random
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from labelfold.pipeline.config.estimators import build, with_params
from labelfold.pipeline.config.schema import Estimator, Params
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Run
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.split import Split
from labelfold.selection.predictions import as_accepted
from labelfold.typing import Integers, Labels, Matrix


class Features(NamedTuple):
    """Two sets of rows after preprocessing that was fitted on the first."""

    train: Matrix
    test: Matrix
    names: list[str]
    encoder: Any = None
    transformers: tuple[Any, ...] = ()

    def transformed(self, entries: list[Estimator], Y_train: Labels, seed: int) -> "Features":
        """The features after some further transformers."""
        train, test, names, encoder, fitted = self
        for transformer in build(entries, seed):
            train = _rows(transformer.fit_transform(as_accepted(transformer, train), Y_train))
            test = _rows(transformer.transform(as_accepted(transformer, test)))
            try:
                names = [str(name) for name in transformer.get_feature_names_out(names)]
            except AttributeError:
                names = [f"x{index}" for index in range(train.shape[1])]
            fitted += (transformer,)
        return Features(train, test, names, encoder, fitted)


@dataclass(frozen=True)
class Training:
    """A method's view of a split. It holds the known labels of the training rows and no others."""

    settings: Run
    encode: Any
    train: Integers
    test: Integers
    Y: Labels
    n_hidden: int

    @classmethod
    def of(cls, job: Job[Any]) -> Self:
        """Load what a tuning or fitting job needs."""
        dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
        split = Split.read(job.input("split", "split.npz"))
        Y = dataset.Y[np.ix_(split.train, split.known)]
        # For estimators that draw from the global generators.
        random.seed(job.settings.seed)
        np.random.seed(job.settings.seed)  # noqa: NPY002
        encode = dataset.encode_with_encoder
        return cls(job.settings, encode, split.train, split.test, Y, len(split.hidden))

    def features(self, train: Integers, test: Integers, Y_train: Labels) -> tuple[Features, int]:
        """The method's features for these rows, and how many the study offers to all methods."""
        seed = self.settings.seed
        shared = Features(*self.encode(train, test))
        shared = shared.transformed(self.settings.preprocess, Y_train, seed)
        own = shared.transformed(self.settings.method.preprocess, Y_train, seed)
        return own, len(shared.names)

    def entry(self, candidate: Params) -> Params:
        """The estimator's config entry with a candidate's parameters."""
        counted = self.settings.method.hidden_count
        given = {counted: self.n_hidden} if counted and self.n_hidden else {}
        return with_params(self.settings.method, {**given, **candidate})


def _rows(X: Any) -> Matrix:
    return sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
