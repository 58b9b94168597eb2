"""Label discovery guided by what the known labels leave unexplained."""

from typing import ClassVar, Literal

from scipy.special import expit
from sklearn.utils import check_random_state

from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.methods.shared.parameters import check_integer, check_number
from labelfold.numerics.guided.merit import burstiness, choose
from labelfold.numerics.guided.residual_patterns import label_effects
from labelfold.numerics.guided.residual_topics import count_topics
from labelfold.numerics.guided.search import GuidedSearch
from labelfold.numerics.ridge import LinearModel
from labelfold.numerics.scaling import Scaling
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix, Seed

# Real text has more topics than anyone would review.
MAX_AUTO = 30


class GuidedDiscovery(LabelDiscoverer):
    """Discovers labels that resemble the known ones and fill the gaps that those leave.

    It pools candidates (single words, words with their companions, and topics) and takes the best
    in turn. A candidate is good if its rows have few known labels, if it behaves like a subject,
    and if it repeats neither a known label nor an earlier choice. The known labels are predicted
    by ridge regression.

    Features that are mostly zero count as words and are weighted by tf-idf. Others are mapped to
    [0, 1], and their candidates are patterns that the known labels leave unexplained. The method
    is labelfold's own: see docs/reference/methods-discovery.md.

    Parameters
    ----------
    n_latent : int or "auto", default="auto"
        The number of labels to discover. "auto" counts the directions in the features, up to 30,
        that neither the known labels nor noise explain. That may be none.
    penalty : float, default=6.0
        The ridge penalty for the known labels. It has no effect on the discovered ones.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the known labels' scores, or the rule that tunes it on held-out rows.
    random_state : int, RandomState or None, default=None
        Seeds the count that "auto" makes. Nothing else is random.

    Attributes
    ----------
    latent_coef_ : ndarray of shape (n_latent_, n_features)
        For words, the weights of the score. For other features, what the label adds to each,
        as a share of its range.
    latent_confidence_ : ndarray of shape (n_latent_,)
        Between 0 and 1, highest first. It ranks the discovered labels and is no probability.
    """

    _fold_params: ClassVar = {"n_latent": 0}

    def __init__(
        self,
        n_latent: int | Literal["auto"] = "auto",
        *,
        penalty: float = 6.0,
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
        self._weigh = Scaling.weighted(X)
        rows = self._weigh(X)
        search = GuidedSearch(rows, Y)
        self._known = search.known_model(self.penalty)
        if self.n_latent == "auto":
            count = count_topics(rows, Y, MAX_AUTO, check_random_state(self.random_state))
        else:
            count = self.n_latent
        pool = search.pool(max(count, 1))
        chosen, merits = choose(pool, search.evidence(pool, burstiness(X)), count)
        self.latent_coef_ = self._latent_weights = pool.weights[chosen].toarray()
        self.latent_thresholds_ = pool.cuts[chosen]
        self.latent_confidence_ = expit(merits / 3 - 1.5)
        if self._weigh.idf is None:
            # Weights on correlated measurements mostly cancel each other, and describe little.
            self.latent_coef_ = label_effects(rows, Y, pool.members[chosen].toarray().T > 0)

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._known.scores(self._weigh(X))

    def latent_margins(self) -> tuple[Scaling, LinearModel]:
        """A scaling, and a linear model on it that is positive for a discovered label's rows."""
        return self._weigh, LinearModel(self._latent_weights.T, -self.latent_thresholds_)

    def _predict_latent_scores(self, X: Matrix) -> Floats:
        return self._weigh(X) @ self._latent_weights.T
