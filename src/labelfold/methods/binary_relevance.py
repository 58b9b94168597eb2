"""Binary relevance: one classifier per label."""

from labelfold.methods.shared.confidence import positive_confidences
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.typing import Floats, Labels, Matrix


class BinaryRelevance(MetaClassifier):
    """One independent classifier per label (Boutell et al., 2004). Scores lie in [0, 1].

    Parameters
    ----------
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`.

    Attributes
    ----------
    estimators_ : list
        One fitted classifier per varying label.
    """

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        self.estimators_ = fit_per_label(X, Y, trainer)

    def _combine_members(self, X: Matrix) -> Floats:
        return positive_confidences(self.estimators_, X)


def fit_per_label(X: Matrix, Y: Labels, trainer: Trainer) -> list[Classifier]:
    """One member per column of ``Y``."""
    return trainer.fit_all(lambda label: (X, Y[:, label]), range(Y.shape[1]))
