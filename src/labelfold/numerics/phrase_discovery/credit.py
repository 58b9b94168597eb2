"""Learning which candidates are labels, from the candidates that match labels that were hidden."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from labelfold.typing import Floats

# How sharply a label's credit falls from its best candidate to the others.
SHARPNESS = 5
# Below this match nothing resembles the label.
MIN_MATCH = 0.01


class Lesson(NamedTuple):
    """Candidates by descriptors, and each candidate's credit for the labels that were hidden."""

    design: Floats
    credit: Floats


def credit_for(match: Floats) -> Floats:
    """Each candidate's credit, given how well it matches each hidden label, from 0 to 1.

    A label gives more if it can be matched well, and only a little more if many candidates do so.
    """
    best = np.maximum(match.max(axis=0), MIN_MATCH)
    closeness = (match / best) ** SHARPNESS
    return closeness @ (best**1.5 / np.sqrt(np.maximum(closeness.sum(axis=0), 1)))


def learn_weights(
    lessons: Sequence[Lesson],
    prior: Floats,
    penalty: float,
    n_steps: int,
    start: Floats | None = None,
) -> Floats:
    """Damped Newton steps on a softmax regression of the credit, held to ``prior``.

    The loss is −Σ credit × log softmax(design · w) / Σ credit + penalty ‖w − prior‖² / 2.
    """
    total = sum(float(lesson.credit.sum()) for lesson in lessons)
    weights = (prior if start is None else start).astype(float)
    for _ in range(n_steps if total else 0):
        gradient, hessian = penalty * (weights - prior), penalty * np.eye(len(prior))
        for design, credit in lessons:
            chances = softmax(design @ weights.astype(design.dtype))
            mean, share = chances @ design, credit.sum() / total
            spread = (design - mean) * np.sqrt(chances)[:, None]
            gradient += share * mean - credit @ design / total
            hessian += share * (spread.T @ spread)
        step = np.linalg.solve(hessian, gradient)
        weights -= step / (1 + np.sqrt(max(step @ gradient, 0)) / 2)
    return weights
