"""Label discovery guided by what the known labels leave unexplained."""

from typing import Literal

import numpy as np

from labelfold.methods.discoverer import LabelDiscoverer
from labelfold.methods.parameters import check_integer, check_number
from labelfold.numerics.residual_topics import residual_topics
from labelfold.numerics.ridge import LinearModel, RidgeProblem
from labelfold.numerics.thresholds import Threshold
from labelfold.numerics.two_means import two_means_cuts
from labelfold.numerics.weighting import Weighting
from labelfold.typing import Floats, Labels, Matrix, Seed


class GuidedDiscovery(LabelDiscoverer):
    """Finds topics that the known labels leave unexplained, in rows that have few of them.

    Attributes
    ----------
    latent_confidence_ : ndarray of shape (n_latent_,)
        In [0, 1] and falling.
    """

    def __init__(
        self,
        n_latent: int | Literal["auto"] = "auto",
        *,
        penalty: float = 1.0,
        threshold: Threshold = "global_f1",
        random_state: Seed = None,
    ) -> None:
        self.n_latent = n_latent
        self.penalty = penalty
        self.threshold = threshold
        self.random_state = random_state

    def _check_params(self) -> None:
        if self.n_latent != "auto":
            check_integer("n_latent", self.n_latent, 0)
        check_number("penalty", self.penalty, strict=True)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._weigh = Weighting.fit(X)
        rows = self._weigh(X)
        self._known = RidgeProblem(rows, Y, fit_intercept=True).solve(self.penalty)
        deficit = 1 / (1 + Y.sum(axis=1))
        deficit = (deficit - deficit.mean()) / (deficit.std() or 1)
        k = 20 if self.n_latent == "auto" else self.n_latent
        seeds = np.resize(np.argsort(-(rows.T @ deficit)), k)
        loadings = residual_topics(rows, Y, seeds)
        linear = RidgeProblem(rows, loadings, fit_intercept=True).solve(self.penalty)
        scores = linear.scores(rows)
        cuts = two_means_cuts(scores)
        members = scores > cuts
        evidence = np.maximum(deficit @ members / np.sqrt(1 + members.sum(axis=0)), 0)
        kept = np.argsort(-evidence)[: (evidence > 3).sum() if self.n_latent == "auto" else k]
        self._latent = LinearModel(linear.weights[:, kept], linear.intercept[kept])
        self.latent_coef_, self.latent_thresholds_ = self._latent.weights.T, cuts[kept]
        self.latent_confidence_ = evidence[kept] / (evidence[kept] + 3)

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._known.scores(self._weigh(X))

    def _predict_latent_scores(self, X: Matrix) -> Floats:
        return self._latent.scores(self._weigh(X))
