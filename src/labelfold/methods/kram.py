"""KRAM: feature augmentation from the labels of the nearest neighbours."""

from collections.abc import Iterator, Sequence
from typing import Self

from sklearn.base import clone

from labelfold.methods.ridge_relevance import RidgeRelevance
from labelfold.methods.shared.base import GridScores, MultiLabelClassifier
from labelfold.methods.shared.columns import append_columns
from labelfold.methods.shared.grouping import in_groups
from labelfold.methods.shared.neighborhood import Neighborhood
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize
from labelfold.numerics.thresholds import Threshold
from labelfold.selection.wrappers import for_scores_only
from labelfold.typing import Floats, Integers, Labels, Matrix


class KRAM(MultiLabelClassifier):
    """Appends to each row the share of its neighbours that have each label, then fits a learner.

    A training row is left out of its own count. The paper also appends how many neighbours lack
    each label; those columns follow from the others and would make sparse input dense.

    Parameters
    ----------
    estimator : labelfold estimator or None, default=None
        The learner, by default ``RidgeRelevance(normalize=False)``: the rows that it gets are
        already scaled. Its scores are used, and its threshold is not.
    n_neighbors : int, default=10
        K. With fewer rows than that, all the other rows are neighbours.
    count_weight : float, default=0.5
        The value of an appended feature when all K neighbours have the label.
    normalize : bool or "auto", default="auto"
        How X is scaled, for both the search and the learner. True scales each row to length 1.
        "auto" does so if most entries of X are zero, and maps each feature to [0, 1] otherwise.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the learner's scores, or the rule that tunes it on held-out rows.

    Attributes
    ----------
    estimator_ : labelfold estimator
        The learner, fitted to the labels that vary in the training rows.
    n_neighbors_ : int
        The number of neighbours in use.

    References
    ----------
    Jia and Zhang. Multi-dimensional classification via kNN feature augmentation. AAAI 2019.
    """

    def __init__(
        self,
        estimator: MultiLabelClassifier | None = None,
        *,
        n_neighbors: int = 10,
        count_weight: float = 0.5,
        normalize: Normalize = "auto",
        threshold: Threshold = "global_f1",
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.count_weight = count_weight
        self.normalize = normalize
        self.threshold = threshold

    def _check_params(self) -> None:
        if not isinstance(self.estimator, MultiLabelClassifier | None):
            raise ValueError(
                f"estimator must be one of labelfold's methods, not {self.estimator!r}. Wrap a "
                "scikit-learn classifier in BinaryRelevance."
            )
        self._learner()._check_all_params()
        check_integer("n_neighbors", self.n_neighbors, 1)
        check_number("count_weight", self.count_weight, strict=True)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._neighborhood = Neighborhood(X, Y, self.n_neighbors, self.normalize)
        self.n_neighbors_ = self._neighborhood.size
        self.estimator_ = self._learner().fit(self._training_features(X), Y)

    def _predict_scores(self, X: Matrix) -> Floats:
        counts = self._neighborhood.counts(self._neighborhood.search(X), self.n_neighbors_)
        return self.estimator_.predict_scores(self._augment(self._neighborhood, X, counts))

    def _training_scores(self, X: Matrix) -> Floats:
        features = self.estimator_._check_new_rows(self._training_features(X))
        return self.estimator_._training_scores(features)

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        def from_one_search(group: Sequence[Self]) -> Iterator[GridScores | None]:
            most = max(model.n_neighbors for model in group)
            neighborhood = Neighborhood(X, Y, most, group[0].normalize)
            neighbors = neighborhood.search(X_new)

            def from_same_features(alike: Sequence[Self]) -> Iterator[GridScores | None]:
                first, k = alike[0], alike[0].n_neighbors
                rows = first._augment(neighborhood, X, neighborhood.own_counts(k))
                new_rows = first._augment(neighborhood, X_new, neighborhood.counts(neighbors, k))
                shared = first._learner()
                rows, _ = shared._prepare(rows, Y)
                new_rows = shared._validate_features(new_rows, reset=False)
                return shared._grid_scores(rows, Y, new_rows, [each._learner() for each in alike])

            return in_groups(group, KRAM._sharing_key, from_same_features)

        return in_groups(models, lambda model: model.normalize, from_one_search)

    def _sharing_key(self) -> tuple[object, ...]:
        """Equal for models whose learners are of one class and get the same features."""
        return self.n_neighbors, self.count_weight, type(self.estimator)

    def _learner(self) -> MultiLabelClassifier:
        if self.estimator is None:
            return RidgeRelevance(normalize=False, threshold=0.5)
        return for_scores_only(clone(self.estimator))

    def _training_features(self, X: Matrix) -> Matrix:
        counts = self._neighborhood.own_counts(self.n_neighbors_)
        return self._augment(self._neighborhood, X, counts)

    def _augment(self, neighborhood: Neighborhood, X: Matrix, counts: Integers) -> Matrix:
        unit = self.count_weight / min(self.n_neighbors, neighborhood.size)
        return append_columns(neighborhood.scale(X), counts * unit)
