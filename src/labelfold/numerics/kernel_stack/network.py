"""A small monotone network that corrects given log-odds, trained by Adam on the logistic loss."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from labelfold.typing import Floats

_BATCH = 512
_EPOCHS = 40
_MIN_STEPS, _MAX_STEPS = 150, 1500
_LEARNING_RATE = 0.03
# The precision of the Gaussian prior on each weight. With little data the correction stays near 0.
_PENALTY = 3.0
# Added to each input's deviation, so that one that hardly varies is not magnified.
_MIN_DEVIATION = 0.05


@dataclass(frozen=True, eq=False)
class Network:
    """x ↦ x·direct + bias + max(x·hidden + hidden_bias, 0)·output, which are log-odds."""

    direct: Floats
    bias: float
    hidden: Floats
    hidden_bias: Floats
    output: Floats

    @classmethod
    def fit(
        cls, X: Floats, y: Floats, n_rising: int, n_hidden: int, rng: np.random.Generator
    ) -> Self:
        """Learn to predict ``y`` in [0, 1], starting from the log-odds in the first column of X.

        The result never falls as one of the first ``n_rising`` inputs rises.
        """
        if not len(X):
            unchanged = np.eye(X.shape[1], dtype=X.dtype)[0]
            return cls(unchanged, 0.0, X.T.copy(), unchanged[:0], unchanged[:0])
        mean = X.mean(axis=0, dtype=np.float64)
        scale = X.std(axis=0, dtype=np.float64) + _MIN_DEVIATION
        Z = np.column_stack([(X - mean) / scale, np.ones(len(X))]).astype(X.dtype)
        start = np.zeros(Z.shape[1])
        start[[0, -1]] = scale[0], mean[0]
        hidden, output, direct = _train(Z, y, start, n_rising, n_hidden, rng)
        shift = mean / scale
        return cls(
            direct=(direct[:-1] / scale).astype(X.dtype),
            bias=float(direct[-1] - shift @ direct[:-1]),
            hidden=(hidden[:-1] / scale[:, None]).astype(X.dtype),
            hidden_bias=(hidden[-1] - shift @ hidden[:-1]).astype(X.dtype),
            output=output.copy(),
        )

    @classmethod
    def mean_of(cls, networks: list[Self]) -> Self:
        """One network that gives the mean of their log-odds."""
        return cls(
            direct=np.mean([each.direct for each in networks], axis=0),
            bias=float(np.mean([each.bias for each in networks])),
            hidden=np.hstack([each.hidden for each in networks]),
            hidden_bias=np.hstack([each.hidden_bias for each in networks]),
            output=np.hstack([each.output for each in networks]) / len(networks),
        )

    def __call__(self, X: Floats) -> Floats:
        """The log-odds of each row of ``X``."""
        units = X @ self.hidden
        units += self.hidden_bias
        return np.maximum(units, 0, out=units) @ self.output + X @ self.direct + self.bias


def _train(
    Z: Floats, y: Floats, start: Floats, n_rising: int, n_hidden: int, rng: np.random.Generator
) -> list[Floats]:
    n, d = Z.shape

    def parts(vector: Floats) -> list[Floats]:
        flat, output, direct = np.split(vector, [d * n_hidden, (d + 1) * n_hidden])
        return [flat.reshape(d, n_hidden), output, direct]

    # Half of the units add and half subtract. Their weights on rising inputs share that sign.
    signs, centre = np.zeros((2, (d + 1) * n_hidden + d), dtype=Z.dtype)
    hidden, output, direct = parts(signs)
    hidden[:n_rising] = output[:] = np.resize([1, -1], n_hidden)
    direct[:n_rising] = 1
    centre[-d:] = start
    noise = rng.normal(0, 0.15, len(signs)).astype(Z.dtype)
    weights = np.where(signs, signs * np.abs(noise), noise)
    weights[-d:] = start
    hidden, output, direct = parts(weights)

    momentum, power = np.zeros_like(weights), np.zeros_like(weights)
    n_steps = min(max(_EPOCHS * n // _BATCH, _MIN_STEPS), _MAX_STEPS)
    for step in range(n_steps):
        batch = rng.integers(n, size=_BATCH) if n > _BATCH else np.arange(n)
        inputs = Z.take(batch, axis=0)
        units = np.maximum(inputs @ hidden, 0)
        errors = (expit(units @ output + inputs @ direct) - y[batch]) / len(batch)
        by_hidden = (inputs.T * errors) @ (units > 0).astype(Z.dtype) * output
        gradient = np.concatenate([by_hidden.ravel(), errors @ units, errors @ inputs])
        gradient += _PENALTY / n * (weights - centre)
        momentum += 0.1 * (gradient - momentum)
        power += 0.01 * (gradient**2 - power)
        rate = _LEARNING_RATE * (1 - step / n_steps)
        weights -= rate * momentum / (np.sqrt(power / (1 - 0.99 ** (step + 1))) + 1e-8)
        # The penalty drives idle units towards subnormal numbers, which are slow to multiply.
        weights[(weights * signs < 0) | (np.abs(weights) < 1e-12)] = 0
    return [hidden, output, direct]
