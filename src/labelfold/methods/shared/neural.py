"""What the neural methods share. torch is imported only to fit or predict."""

from abc import abstractmethod
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from labelfold.errors import LabelfoldError
from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.methods.shared.parameters import (
    check_choice,
    check_integer,
    check_number,
    group_codes,
)
from labelfold.metrics.ranking.average_precision import average_precision
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize, Scaling
from labelfold.selection.splits import split_rows
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike, Seed

if TYPE_CHECKING:
    from labelfold.numerics.neural.training import Network


class NeuralClassifier(MultiLabelClassifier):
    """A network that Adam trains until held-out training rows stop gaining average precision.

    Parameters
    ----------
    n_hidden : int, default=512
        The width of the widest layers.
    learning_rate, weight_decay : float
    batch_size : int, default=128
    max_iter : int, default=200
        The most epochs.
    validation_fraction : float, default=0.1
        The share of the training rows that is held out, to choose the epoch and the threshold.
        With 0, all rows are fitted for ``max_iter`` epochs, and ``threshold`` must be a number.
    patience : int, default=20
        Stop after this many epochs without a better validation score.
    normalize : bool or "auto", default="auto"
        True scales each row to length 1. "auto" does so if most entries of X are zero, and maps
        each feature to [0, 1] otherwise.
    threshold : float, "global_f1" or "per_label_f1", default=0.5
        The threshold on the probabilities, or the rule that tunes it on the held-out rows.
    device : str, default="auto"
        A device of torch, such as "cpu" or "cuda:1". "auto" takes a GPU if there is one.
    random_state : int, RandomState or None

    Attributes
    ----------
    validation_rows_ : ndarray
        The training rows that were held out.
    objective_history_, validation_scores_ : ndarray of shape (n_iter_,)
        Each epoch's mean loss, and its score on those rows. The best epoch's weights are kept.
    n_iter_ : int
    converged_ : bool
        Whether training stopped before ``max_iter``.
    """

    _holds_rows_out = True

    n_components: int
    n_hidden: int
    learning_rate: float
    weight_decay: float
    batch_size: int
    max_iter: int
    validation_fraction: float
    patience: int
    normalize: Normalize
    device: str
    random_state: Seed

    @abstractmethod
    def _adapt(self, X: Matrix, Y: Labels) -> None:
        """Keep what `_network` needs to know of the rows that will be fitted."""

    @abstractmethod
    def _network(self) -> "Network":
        """A network with new weights."""

    def fit(self, X: MatrixLike, y: MatrixLike, groups: MatrixLike = None) -> Self:
        """Fit on ``X`` and the label matrix ``y``. Rows of one group are held out together."""
        return self._fit_with(X, y, groups=groups)

    def predict_proba(self, X: MatrixLike) -> Floats:
        """The probability of each label, of shape (n, q); 0 or 1 if it was constant in training."""
        return self.predict_scores(X).clip(0, 1)

    def _check_params(self) -> None:
        self._require_torch()
        for name in ("n_components", "n_hidden", "batch_size", "max_iter", "patience"):
            check_integer(name, getattr(self, name), 1)
        check_number("learning_rate", self.learning_rate, strict=True)
        check_number("weight_decay", self.weight_decay)
        check_number("validation_fraction", self.validation_fraction, 0, 0.5)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)
        if not self.validation_fraction and isinstance(self.threshold, str):
            raise ValueError("With validation_fraction=0, threshold must be a number, such as 0.5.")

    def _require_torch(self) -> None:
        if find_spec("torch") is None:
            raise LabelfoldError(
                f"{type(self).__name__} needs the extra 'torch'. Install it as you installed "
                "labelfold, for example with: pip install 'path/to/labelfold[torch]'"
            )

    def _fit(self, X: Matrix, Y: Labels, groups: MatrixLike = None) -> None:
        from labelfold.numerics.neural import training

        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        fitted: Integers = np.arange(len(Y))
        held_out = fitted[:0]
        if share := self.validation_fraction:
            codes = group_codes(groups, len(Y))
            [(fitted, held_out)] = split_rows(Y, 1, seed, "random", share, groups=codes)
        self.validation_rows_: Integers = held_out
        self._scale = Scaling.fit(X[fitted], self.normalize)
        self._adapt(X[fitted], Y[fitted])
        X = self._scale(X)

        def validate(network: "Network") -> float:
            logits = training.predict_logits(network, X[held_out], self.batch_size)
            return _validation_score(Y[held_out], logits)

        self._weights, losses, scores = training.train(
            self._network,
            X[fitted],
            Y[fitted],
            validate if share else None,
            training.Schedule(*(getattr(self, name) for name in training.Schedule._fields)),
            training.chosen_device(self.device),
            seed,
        )
        self.objective_history_, self.validation_scores_ = np.array(losses), np.array(scores)
        self.n_iter_, self.converged_ = len(losses), len(losses) < self.max_iter

    def _predict_scores(self, X: Matrix) -> Floats:
        self._require_torch()
        from labelfold.numerics.neural import training

        device = training.chosen_device(self.device)
        network = training.restored(self._network, self._weights, device)
        return expit(training.predict_logits(network, self._scale(X), self.batch_size))

    def _training_scores(self, X: Matrix) -> Floats:
        """NaN for the rows that the network has seen."""
        scores = np.full((X.shape[0], self.varying_labels_.sum()), np.nan)
        scores[self.validation_rows_] = self._predict_scores(X[self.validation_rows_])
        return scores


def _validation_score(Y: Labels, logits: Floats) -> float:
    """Average precision. Where no row has both a true and a false label, the log-likelihood."""
    if not np.isfinite(logits).all():
        raise FloatingPointError("The network diverged. Lower learning_rate.")
    if (Y.any(axis=1) & ~Y.all(axis=1)).any():
        return average_precision(Y, logits)
    return -float(np.logaddexp(0, np.where(Y, -logits, logits)).mean())
