"""Label discovery by k-means on sentence embeddings."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances

from labelfold.features.terms import TermVectorizer
from labelfold.methods.phrase_discovery.corpus import Embedder
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.methods.shared.parameters import check_integer, check_number
from labelfold.numerics.overlap import pairwise_f1
from labelfold.numerics.ridge import RidgeProblem
from labelfold.numerics.scaling import unit_rows
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Seed

WORDS_PER_NAME = 3


class KMeansDiscovery(LabelDiscoverer):
    """Clusters of sentence embeddings as labels: the usual baseline for raw text.

    A text has the label of its nearest centre. Spare clusters are made, and those that repeat the
    known labels most are dropped. The known labels are predicted by ridge regression.

    ``X`` holds raw texts, or is a ``Texts`` with ready-made vectors.

    Parameters
    ----------
    n_latent : int, default=10
        The number of labels. Data with fewer rows yields fewer.
    embedder : object with ``transform(texts)``, or None, default=None
        Needed unless the texts come with vectors.
    spare : float, default=0.5
        Further clusters, per label.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the known labels' scores, or the rule that tunes it on held-out rows.
    random_state : int, RandomState or None, default=None
        Seeds the starting centres.

    Attributes
    ----------
    latent_names_ : list of str
        The three phrases whose tf-idf is most above average in each cluster.
    latent_coef_ : ndarray of shape (n_latent_, n_terms)
        That excess, for every phrase without a function word.
    """

    _takes_text: ClassVar[bool] = True
    _takes_numbers: ClassVar[bool] = False

    _fold_params: ClassVar = {"n_latent": 0}

    def __init__(
        self,
        n_latent: int = 10,
        *,
        embedder: Embedder | None = None,
        spare: float = 0.5,
        threshold: Threshold = "global_f1",
        random_state: Seed = None,
    ) -> None:
        self.n_latent = n_latent
        self.embedder = embedder
        self.spare = spare
        self.threshold = threshold
        self.random_state = random_state

    def _check_params(self) -> None:
        check_integer("n_latent", self.n_latent, 0)
        check_number("spare", self.spare)

    def _fit(self, X: Any, Y: Labels) -> None:
        vectors = self._vectors(X)
        self._known = RidgeProblem(vectors, Y, fit_intercept=True).solve(1.0)
        count = int(np.clip(round(self.n_latent * (1 + self.spare)), 1, len(vectors)))
        with warnings.catch_warnings():
            # Repeated texts can leave clusters empty.
            warnings.simplefilter("ignore", ConvergenceWarning)
            clusters = KMeans(count, n_init=3, random_state=self.random_state).fit(vectors)
        members = np.eye(count)[clusters.labels_]
        repetition = pairwise_f1(members, Y).max(axis=1, initial=0)
        self._centres = clusters.cluster_centers_
        self._kept = np.argsort(repetition, kind="stable")[: self.n_latent]
        self.latent_thresholds_ = np.zeros(len(self._kept))

        vectorizer = TermVectorizer()
        terms = vectorizer.fit_transform(X.strings)[:, vectorizer.topical_]
        self._terms = vectorizer.get_feature_names_out()[vectorizer.topical_].tolist()
        sizes = np.maximum(members.sum(axis=0), 1)[:, None]
        self.latent_coef_ = (members.T @ terms / sizes - terms.mean(axis=0))[self._kept]
        self.latent_names_ = [
            ", ".join(self._terms[term] for term in np.argsort(-excess)[:WORDS_PER_NAME])
            for excess in self.latent_coef_
        ]

    def _feature_names(self) -> Sequence[str]:
        return self._terms

    def _vectors(self, X: Any) -> Floats:
        if X.vectors is not None:
            return unit_rows(X.vectors)
        if self.embedder is None:
            raise ValueError(
                "KMeansDiscovery needs embeddings. Pass embedder=SentenceEmbedder(), or give "
                "Texts(strings, vectors)."
            )
        return unit_rows(np.asarray(self.embedder.transform(X.strings)))

    def _predict_scores(self, X: Any) -> Floats:
        return self._known.scores(self._vectors(X))

    def _predict_latent_scores(self, X: Any) -> Floats:
        """How much nearer a centre is than the nearest other."""
        distances = pairwise_distances(self._vectors(X), self._centres)
        # No two unit vectors lie further apart than 2.
        ranked = np.sort(np.pad(distances, [(0, 0), (0, 1)], constant_values=2), axis=1)
        rival = np.where(distances == ranked[:, :1], ranked[:, 1:2], ranked[:, :1])
        return (rival - distances)[:, self._kept]
