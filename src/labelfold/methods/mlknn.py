"""ML-kNN: multi-label k-nearest neighbours."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

from labelfold.methods.shared.base import GridScores, MultiLabelClassifier
from labelfold.methods.shared.grouping import in_groups
from labelfold.methods.shared.neighborhood import Neighborhood
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.mlknn.posterior import look_up, posterior_table
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix


class MLkNN(MultiLabelClassifier):
    """Scores each label by its posterior, given how many of a row's neighbours have it.

    Distances are Euclidean, and ties go to the earlier training row. A training row is not its
    own neighbour.

    Parameters
    ----------
    n_neighbors : int, default=10
        K. With fewer rows than that, all the other rows are neighbours.
    smoothing : float, default=1.0
        s, the positive pseudo-count of the prior and the likelihoods.
    normalize : bool or "auto", default="auto"
        True scales each row to length 1, so that neighbours are those by cosine. "auto" does so
        if most entries of X are zero, and maps each feature to [0, 1] otherwise.
    threshold : float, "global_f1" or "per_label_f1", default=0.5
        The threshold on the posterior, or the rule that tunes it on held-out rows.

    Attributes
    ----------
    n_neighbors_ : int
        The number of neighbours in use.

    References
    ----------
    Zhang and Zhou. ML-kNN: a lazy learning approach to multi-label learning. Pattern Recognition
    40, 2007.
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        smoothing: float = 1.0,
        normalize: Normalize = "auto",
        threshold: Threshold = 0.5,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing
        self.normalize = normalize
        self.threshold = threshold

    def _check_params(self) -> None:
        check_integer("n_neighbors", self.n_neighbors, 1)
        check_number("smoothing", self.smoothing, strict=True)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._neighborhood = Neighborhood(X, Y, self.n_neighbors, self.normalize)
        self.n_neighbors_ = k = self._neighborhood.size
        self._table = posterior_table(self._neighborhood.own_counts(k), Y, k, self.smoothing)

    def _predict_scores(self, X: Matrix) -> Floats:
        neighbors = self._neighborhood.search(X)
        return look_up(self._table, self._neighborhood.counts(neighbors, self.n_neighbors_))

    def _training_scores(self, X: Matrix) -> Floats:
        return look_up(self._table, self._neighborhood.own_counts(self.n_neighbors_))

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        def from_one_search(group: Sequence[Self]) -> Iterator[GridScores]:
            most = max(model.n_neighbors for model in group)
            neighborhood = Neighborhood(X, Y, most, group[0].normalize)
            neighbors = neighborhood.search(X_new)
            for model in group:
                k = min(model.n_neighbors, neighborhood.size)
                counts = neighborhood.own_counts(k)
                scores = partial(look_up, posterior_table(counts, Y, k, model.smoothing))
                yield GridScores(scores(neighborhood.counts(neighbors, k)), partial(scores, counts))

        return in_groups(models, lambda model: model.normalize, from_one_search)
