"""Reading confidences from fitted classifiers, whatever they offer."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from labelfold.methods.shared.members import Classifier
from labelfold.typing import Floats, Matrix

# Entries in a block of stacked weights, or of their margins.
BLOCK_SIZE = 2**20


def class_confidences(member: Classifier, X: Matrix, n_classes: int) -> Floats:
    """Shape (n, n_classes), with zeros for the classes that ``member`` never saw.

    These are its probabilities, or else a softmax of its margins, or else its 0/1 predictions.
    """
    confidences = np.zeros((X.shape[0], n_classes))
    if not len(member.classes_):
        return confidences + 1 / n_classes
    if hasattr(member, "predict_proba"):
        seen = member.predict_proba(X)
    elif _has_class_margins(member):
        margins = member.decision_function(X)
        seen = expit(np.outer(margins, [-1, 1])) if margins.ndim == 1 else softmax(margins, axis=1)
    else:
        seen = np.reshape(member.predict(X), (-1, 1)) == member.classes_
    confidences[:, member.classes_] = seen
    return confidences


def _has_class_margins(member: Classifier) -> bool:
    one_per_pair = getattr(member, "decision_function_shape", None) == "ovo"
    return hasattr(member, "decision_function") and not (one_per_pair and len(member.classes_) > 2)


def linear_weights(member: Classifier) -> tuple[Floats, float] | None:
    """The weights and intercept of a linear binary member, or None for any other."""
    if not _is_logistic_of_linear(type(member)):
        return None
    weights = member.coef_.toarray() if sparse.issparse(member.coef_) else member.coef_
    return weights.ravel(), np.ravel(member.intercept_)[0]


def _is_logistic_of_linear(kind: type) -> bool:
    """scikit-learn's linear classifiers share one margin function; some have own probabilities."""
    margin, probability = (
        getattr(kind, name, None) for name in ("decision_function", "predict_proba")
    )
    is_linear = margin is LogisticRegression.decision_function
    return is_linear and probability in (None, LogisticRegression.predict_proba)


def positive_confidences(members: Sequence[Classifier], X: Matrix) -> Floats:
    """Shape (n, members): each binary member's confidence in class 1."""
    return np.hstack([block for _, block in confidence_blocks(members, X)])


def confidence_blocks(members: Sequence[Classifier], X: Matrix) -> Iterator[tuple[slice, Floats]]:
    """The columns of `positive_confidences`, a bounded number at a time."""
    size = max(1, BLOCK_SIZE // max(X.shape))
    for start in range(0, len(members), size):
        block = slice(start, start + size)
        yield block, _confidence_block(members[block], X)


def _confidence_block(members: Sequence[Classifier], X: Matrix) -> Floats:
    linear = [linear_weights(member) for member in members]
    if any(linear):
        # One product serves all linear members. The others' columns are overwritten below.
        blank = np.zeros(X.shape[1]), 0.0
        weights, intercepts = zip(*(entry or blank for entry in linear), strict=True)
        confidences = X @ np.array(weights).T
        confidences += intercepts
        expit(confidences, out=confidences)
    else:
        confidences = np.empty((X.shape[0], len(members)))
    for column, member in enumerate(members):
        if linear[column] is None:
            confidences[:, column] = class_confidences(member, X, 2)[:, 1]
    return confidences
