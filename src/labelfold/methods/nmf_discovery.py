"""Label discovery by plain non-negative matrix factorisation."""

import warnings
from typing import ClassVar

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.methods.shared.parameters import check_integer, check_number
from labelfold.numerics.ridge import LinearModel, RidgeProblem
from labelfold.numerics.scaling import Scaling
from labelfold.numerics.thresholds import Threshold
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Floats, Labels, Matrix, Seed


class NMFDiscovery(LabelDiscoverer):
    """A topic model as a discoverer: the baseline that ignores the known labels.

    Factorises the weighted features as UV with U, V ≥ 0, and fits one ridge regression to each
    known label and each column of U. Two-means sets the thresholds of the discovered labels.
    Counts that are mostly zero are weighted by tf-idf, and other features are mapped to [0, 1].

    Parameters
    ----------
    n_latent : int, default=10
        The number of topics. It may be 0.
    penalty : float, default=1.0
        The ridge penalty.
    max_iter : int, default=200
        The most sweeps of coordinate descent in the factorisation.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the known labels' scores, or the rule that tunes it on held-out rows.
    random_state : int, RandomState or None, default=None
        Seeds the starting point.

    Attributes
    ----------
    n_iter_ : int
        The number of sweeps made.
    """

    _fold_params: ClassVar = {"n_latent": 0}

    def __init__(
        self,
        n_latent: int = 10,
        *,
        penalty: float = 1.0,
        max_iter: int = 200,
        threshold: Threshold = "global_f1",
        random_state: Seed = None,
    ) -> None:
        self.n_latent = n_latent
        self.penalty = penalty
        self.max_iter = max_iter
        self.threshold = threshold
        self.random_state = random_state

    def _check_params(self) -> None:
        check_integer("n_latent", self.n_latent, 0)
        check_number("penalty", self.penalty, strict=True)
        check_integer("max_iter", self.max_iter, 1)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._weigh = Scaling.weighted(X)
        rows = self._weigh(X)
        targets = np.hstack([Y, self._topic_loadings(abs(rows))])
        self._linear = RidgeProblem(rows, targets, fit_intercept=True).solve(self.penalty)
        self._n_known = Y.shape[1]
        self.latent_coef_ = self._linear.weights[:, self._n_known :].T
        self.latent_thresholds_ = two_means_cuts(self._predict_latent_scores(X))

    def _topic_loadings(self, rows: Matrix) -> Floats:
        """U, with each topic's largest loading scaled to 1."""
        self.n_iter_ = 0
        if not self.n_latent or not rows.max():
            return np.zeros((rows.shape[0], self.n_latent))
        nmf = NMF(self.n_latent, max_iter=self.max_iter, random_state=self.random_state)
        with warnings.catch_warnings():
            # Topics settle long before the default tolerance is met.
            warnings.simplefilter("ignore", ConvergenceWarning)
            loadings = nmf.fit_transform(rows)
        self.n_iter_ = nmf.n_iter_
        largest = loadings.max(axis=0)
        return loadings / np.where(largest > 0, largest, 1)

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._linear.scores(self._weigh(X))[:, : self._n_known]

    def latent_margins(self) -> tuple[Scaling, LinearModel]:
        """A scaling, and a linear model on it that is positive for a discovered label's rows."""
        intercept = self._linear.scores(np.zeros((1, self.n_features_in_)))[0, self._n_known :]
        return self._weigh, LinearModel(self.latent_coef_.T, intercept - self.latent_thresholds_)

    def _predict_latent_scores(self, X: Matrix) -> Floats:
        return self._linear.scores(self._weigh(X))[:, self._n_known :]
