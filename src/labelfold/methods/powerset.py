"""Label powerset: every label set of the training rows is one class."""

import numpy as np

from labelfold.methods.shared.confidence import class_confidences
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.typing import Floats, Integers, Labels, Matrix


class LabelPowerset(MetaClassifier):
    """One multi-class classifier over the label sets seen in training.

    A label's score is the mean of two numbers: whether it is in the likeliest set, and the total
    confidence of the sets that hold it. A threshold of 0.5 thus predicts the likeliest set.

    Parameters
    ----------
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`. With one member, ``n_jobs`` is idle.

    Attributes
    ----------
    label_sets_ : ndarray of shape (n_sets, n_labels)
        The label set that each class stands for.
    estimator_ : classifier
    """

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        label_sets, classes = encode_label_sets(Y)
        self.label_sets_ = self._widen(label_sets, fill=self._always_positive)
        (self.estimator_,) = trainer.fit_all(lambda y: (X, y), [classes])

    def _combine_members(self, X: Matrix) -> Floats:
        label_sets = self.label_sets_[:, self.varying_labels_]
        likeliest, marginals = decode_label_sets(self.estimator_, X, label_sets)
        return (likeliest + marginals) / 2


def encode_label_sets(Y: Labels) -> tuple[Labels, Integers]:
    """The distinct rows of ``Y``, and which of them each row is."""
    # Rows as single byte strings sort many times faster than with axis=0.
    keys = np.ascontiguousarray(Y).view(f"S{Y.shape[1]}").ravel()
    _, first_rows, classes = np.unique(keys, return_index=True, return_inverse=True)
    return Y[first_rows], classes


def decode_label_sets(member: Classifier, X: Matrix, label_sets: Labels) -> tuple[Labels, Floats]:
    """Each row's likeliest set, and each label's confidence summed over the sets that hold it."""
    confidences = class_confidences(member, X, len(label_sets))
    return label_sets[confidences.argmax(axis=1)], np.minimum(confidences @ label_sets, 1)
