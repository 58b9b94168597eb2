"""LIFT: features of its own for each label, from clusters of its positives and its negatives."""

import math
import warnings
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils import Tags, check_random_state

from labelfold.methods.binary_relevance import BinaryRelevance, fit_per_label
from labelfold.methods.shared.members import Classifier, Trainer, thread_pools
from labelfold.methods.shared.parameters import check_choice, check_number
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize, Scaling, stored_by_density
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Integers, Labels, Matrix, Seed


class LIFT(BinaryRelevance):
    """One classifier per label, on a row's distances to cluster centres. Scores lie in [0, 1].

    k-means divides a label's positive rows, and likewise its negative rows, into
    ⌈r min(positives, negatives)⌉ clusters.

    Parameters
    ----------
    estimator : classifier or None, default=None
        Learns a label from the distances. None stands for a linear SVM on standardised distances.
    cluster_ratio : float, default=0.1
        r, above 0 and at most 1.
    normalize : bool or "auto", default="auto"
        True scales each row to length 1. "auto" does so if most entries of X are zero, and maps
        each feature to [0, 1] otherwise.
    threshold, random_state, n_jobs
        See `MetaClassifier`.

    Attributes
    ----------
    estimators_ : list of Pipeline
        For each varying label, its `CentreDistances` and its classifier.

    References
    ----------
    Zhang and Wu. LIFT: multi-label learning with label-specific features. IEEE TPAMI 37, 2015.
    """

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        cluster_ratio: float = 0.1,
        normalize: Normalize = "auto",
        threshold: Threshold = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)
        self.cluster_ratio = cluster_ratio
        self.normalize = normalize

    def _check_params(self) -> None:
        super()._check_params()
        check_number("cluster_ratio", self.cluster_ratio, strict=True)
        check_number("cluster_ratio", self.cluster_ratio, 0, 1)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _default_estimator(self) -> Classifier:
        return make_pipeline(StandardScaler(), LinearSVC(dual=False))

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._scaling, self._wants_float32 = Scaling.fit(X, self.normalize), False
        learner = self._default_estimator() if self.estimator is None else self.estimator
        member = make_pipeline(CentreDistances(self.cluster_ratio), learner)
        trainer = Trainer(member, self.random_state, self.n_jobs)
        self.estimators_ = fit_per_label(self._convert(X), Y, trainer)

    def _convert(self, X: Matrix) -> Matrix:
        return stored_by_density(super()._convert(X), dense_from=0.25)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class CentreDistances(TransformerMixin, BaseEstimator):
    """The distances to ``centres_``: those of a label's positives, then those of its negatives."""

    def __init__(self, cluster_ratio: float, random_state: Seed = None) -> None:
        self.cluster_ratio = cluster_ratio
        self.random_state = random_state

    def fit(self, X: Matrix, y: Integers) -> Self:
        """Cluster each class of a 0/1 label."""
        # The rounding keeps 0.1 × 30 = 3.0000000000000004 a three.
        count = max(math.ceil(round(self.cluster_ratio * np.bincount(y).min(), 9)), 1)
        k_means = KMeans(count, n_init=1, random_state=check_random_state(self.random_state))
        # Several threads would add up the rows in any order.
        with warnings.catch_warnings(), thread_pools().limit(limits=1):
            # With fewer distinct rows than clusters, some centres repeat, which does no harm.
            warnings.simplefilter("ignore", ConvergenceWarning)
            centres = [k_means.fit(X[y == side]).cluster_centers_ for side in (1, 0)]
        self.centres_ = np.vstack(centres)
        return self

    def transform(self, X: Matrix) -> Floats:
        """Shape (n, centres)."""
        return euclidean_distances(X, self.centres_)
