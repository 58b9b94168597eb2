"""What all methods that discover labels share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.typing import Floats, Matrix, MatrixLike


class LabelDiscoverer(MultiLabelClassifier):
    """Base class of methods that also predict labels which nobody has defined.

    ``_fit`` sets the attributes below, and must work when ``Y`` has no column.

    Attributes
    ----------
    latent_coef_ : ndarray of shape (n_latent_, n_features)
        How strongly each feature speaks for each discovered label.
    latent_thresholds_ : ndarray of shape (n_latent_,)
        A discovered label is predicted when its score exceeds its entry.
    """

    _fits_without_labels: ClassVar[bool] = True
    latent_coef_: Floats
    latent_thresholds_: Floats

    @abstractmethod
    def _predict_latent_scores(self, X: Matrix) -> Floats:
        """Score the discovered labels."""

    @property
    def n_latent_(self) -> int:
        """The number of discovered labels."""
        return len(self.latent_thresholds_)

    def predict_latent_scores(self, X: MatrixLike) -> Floats:
        """Scores of the discovered labels, of shape (n, k)."""
        return self._predict_latent_scores(self._check_new_rows(X))

    def predict_latent(self, X: MatrixLike) -> np.ndarray:
        """The discovered labels as a 0/1 matrix of shape (n, k)."""
        return (self.predict_latent_scores(X) > self.latent_thresholds_).astype(int)

    def top_features(
        self, n: int = 10, feature_names: Sequence[str] | None = None
    ) -> list[list[tuple[str, float]]]:
        """For each discovered label, up to ``n`` (name, weight) pairs of positive weight.

        Names default to the columns of the training DataFrame, or to x0, x1, ...
        """
        check_is_fitted(self, "thresholds_")
        own_names = self._feature_names()
        feature_names = own_names if feature_names is None else feature_names
        if len(feature_names) != len(own_names):
            raise ValueError(
                f"feature_names has {len(feature_names)} names for {len(own_names)} features."
            )
        return [
            [
                (str(feature_names[index]), float(weights[index]))
                for index in np.argsort(-weights, kind="stable")[:n]
                if weights[index] > 0
            ]
            for weights in self.latent_coef_
        ]

    def _feature_names(self) -> Sequence[str]:
        """One name per column of ``latent_coef_``."""
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        return getattr(self, "feature_names_in_", numbered)
