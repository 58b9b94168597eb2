"""Label discovery in raw text, by ranking phrases."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from labelfold.features.near_duplicates import near_duplicate_groups
from labelfold.features.text_rows import Texts
from labelfold.features.tokens import shared_tokens
from labelfold.methods.phrase_discovery.corpus import Corpus, Embedder
from labelfold.methods.phrase_discovery.labels import TextLabel, score_labels
from labelfold.methods.phrase_discovery.maker import rows_of
from labelfold.methods.phrase_discovery.phrases import choose_phrases
from labelfold.methods.phrase_discovery.search import Search
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.methods.shared.parameters import check_integer, group_codes
from labelfold.methods.shared.tag_list import TagListClassifier
from labelfold.numerics.overlap import pairwise_f1
from labelfold.numerics.phrase_discovery.candidates import build_pool
from labelfold.numerics.phrase_discovery.default_weights import DEFAULT_PRIOR
from labelfold.numerics.phrase_discovery.ranker import Prior
from labelfold.numerics.phrase_discovery.traits import Phrases
from labelfold.numerics.ridge import LinearModel, RidgeProblem
from labelfold.numerics.thresholds import HELD_OUT_RULES, Threshold
from labelfold.selection.held_out import held_out_scores
from labelfold.typing import Floats, Integers, Labels, MatrixLike, Seed

if TYPE_CHECKING:
    from labelfold.data.tag_list import TagList

DOUBTFUL_BELOW = 0.3
KNOWN_LABEL_PENALTY = 0.5
# An accepted label with this F1 against a column of y is that column.
ALREADY_KNOWN_F1 = 0.65


class PhraseDiscovery(LabelDiscoverer, TagListClassifier):
    """Discovers and names the labels that tagged text lacks.

    Candidates are phrases, each read from literally to broadly, clusters and broad themes. It
    hides the known labels in turn, and learns what marks the candidates that match them.
    With few known labels or none, default weights take over. Repeated texts count once, and
    at most 6,000 are searched. The method is labelfold's own.

    ``X`` holds raw texts, or is a ``Texts`` with ready-made vectors. If ``y`` is a DataFrame, the
    labels' names help. The known labels are predicted by a plain ridge regression; ``KernelStack``
    is more accurate.

    Parameters
    ----------
    n_latent : int, default=20
        The number of labels to discover. Small data may yield fewer.
    embedder : object with ``transform(texts)``, or None, default=None
        Such as ``SentenceEmbedder()``. It embeds phrases and names, and the texts unless they
        come with vectors, which must then be from the same model.
    tag_list : TagList or None, default=None
        From ``read_tag_list``, for the columns of a DataFrame ``y``. Its names stand in for the
        columns'. A known child is never predicted without its parent, nor with a higher score.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the known labels' scores, or the rule that tunes it on held-out rows.
    random_state : int, RandomState or None, default=None
        Seeds the clusters and the components of the terms.

    Attributes
    ----------
    latent_names_ : list of str
        The discovered labels' names, best first.
    latent_confidence_ : ndarray of shape (n_latent_,)
        The estimated chance that a label is real: that it has a Matthews correlation of at least
        0.4 with a label that the data's owner would define.
    latent_doubtful_ : ndarray of shape (n_latent_,)
        Whether that chance is below 0.3.
    latent_labels_ : list
        Each label as a scorer that stands alone. ``fit`` takes these as ``avoid``.
    latent_coef_ : ndarray of shape (n_latent_, n_phrases)
        One over the rank of each of a label's typical phrases, which ``top_features`` lists.
    """

    _takes_text: ClassVar[bool] = True
    _takes_numbers: ClassVar[bool] = False
    _prior: Prior = DEFAULT_PRIOR

    def __init__(
        self,
        n_latent: int = 20,
        *,
        embedder: Embedder | None = None,
        tag_list: "TagList | None" = None,
        threshold: Threshold = "global_f1",
        random_state: Seed = None,
    ) -> None:
        self.n_latent = n_latent
        self.embedder = embedder
        self.tag_list = tag_list
        self.threshold = threshold
        self.random_state = random_state

    def _check_params(self) -> None:
        check_integer("n_latent", self.n_latent, 0)
        if self.embedder is not None and not hasattr(self.embedder, "transform"):
            raise ValueError(
                f"embedder must have a method transform(texts), as SentenceEmbedder() does, "
                f"not be {self.embedder!r}."
            )

    def fit(  # type: ignore[override]  # The third place is `avoid`, so `groups` goes by name.
        self,
        X: MatrixLike,
        y: MatrixLike,
        avoid: Sequence[TextLabel] = (),
        *,
        accepted: Sequence[TextLabel] = (),
        rejected: Sequence[TextLabel] = (),
        groups: MatrixLike = None,
    ) -> Self:
        """Fit on texts and their known labels, of which there may be none.

        ``avoid``, ``accepted`` and ``rejected`` hold labels from an earlier ``latent_labels_``, on
        whose subjects none is proposed. The ``accepted`` also guide the search as known labels do,
        and candidates that are more like the ``rejected`` than like those rank lower. ``groups``
        and near-duplicates are held out together when a threshold is tuned.
        """
        X, Y = self._prepare(X, y)
        self._fit(X, Y, avoid, accepted, rejected, group_codes(groups, len(Y)))
        return self

    @shared_tokens()
    def _fit(
        self,
        X: Any,
        Y: Labels,
        avoid: Sequence[TextLabel] = (),
        accepted: Sequence[TextLabel] = (),
        rejected: Sequence[TextLabel] = (),
        groups: Integers | None = None,
    ) -> None:
        seed = check_random_state(self.random_state).randint(2**31)
        corpus = Corpus(X.strings, self.embedder, X.vectors, seed)
        Y, phrases = corpus.labels_of(Y), choose_phrases(corpus)
        search = self._search(corpus, phrases, Y, accepted, seed)
        judged = avoid, accepted, rejected
        self._keep(search.propose(self.n_latent, self._prior, *judged) if search else [])

        self._encoding, self._phrase_terms = corpus.encoding, phrases.terms
        features = np.hstack([phrases.prominence, corpus.space.rows + corpus.space.centre])
        self._known = _regress(features, Y)

        def scores(train: Integers, held: Integers) -> Floats:
            return self._capped(_regress(features[train], Y[train]).scores(features[held]))

        # On the sample, so that a fit need not read every row.
        def held_out() -> Floats:
            if self.threshold not in HELD_OUT_RULES:
                return self._capped(self._known.scores(features))
            given = None if groups is None else groups[[rows[0] for rows in corpus.groups]]
            together = near_duplicate_groups(corpus.texts, given)
            return held_out_scores(str(self.threshold), Y, together, scores)

        self.thresholds_ = self._choose_thresholds(self.threshold, Y, held_out)

    def _search(
        self, corpus: Corpus, phrases: Phrases, Y: Labels, accepted: Sequence[TextLabel], seed: int
    ) -> Search | None:
        """None if there is nothing to seek, or nothing to find."""
        if not self.n_latent or not len(phrases.terms):
            return None
        pool = build_pool(corpus.space, phrases.prominence, phrases.vectors, corpus.min_rows, seed)
        if not len(pool.phrase):
            return None
        names = [name for name, _ in self._wordings()] or [""] * Y.shape[1]
        rows = rows_of(corpus, phrases, accepted)
        is_new = pairwise_f1(rows, Y).max(axis=1, initial=0) < ALREADY_KNOWN_F1
        names += [label.name for label in compress(accepted, is_new)]
        return Search(corpus, phrases, pool, np.hstack([Y, rows[:, is_new]]), names)

    def _keep(self, proposals: list[tuple[TextLabel, float]]) -> None:
        self.latent_labels_ = [label for label, _ in proposals]
        self.latent_names_ = [label.name for label in self.latent_labels_]
        self.latent_confidence_ = np.array([confidence for _, confidence in proposals])
        self.latent_doubtful_ = self.latent_confidence_ < DOUBTFUL_BELOW
        self.latent_thresholds_ = np.full(len(proposals), 0.5)
        column = {phrase: index for index, phrase in enumerate(self._feature_names())}
        self.latent_coef_ = np.zeros((len(proposals), len(column)))
        for weights, label in zip(self.latent_coef_, self.latent_labels_, strict=True):
            for rank, phrase in enumerate(label.phrases, start=1):
                weights[column[phrase]] = 1 / rank

    def _feature_names(self) -> Sequence[str]:
        return sorted({phrase for label in self.latent_labels_ for phrase in label.phrases})

    def _vectors(self, X: Texts) -> Floats | None:
        if X.vectors is not None or self.embedder is None:
            return X.vectors
        return np.asarray(self.embedder.transform(X.strings))

    def _predict_scores(self, X: Any) -> Floats:
        terms, places = self._encoding(X.strings, self._vectors(X))
        of_phrases, of_places = np.split(self._known.weights, [len(self._phrase_terms)])
        return self._capped(
            terms[:, self._phrase_terms] @ of_phrases + places @ of_places + self._known.intercept
        )

    def _predict_latent_scores(self, X: Any) -> Floats:
        return score_labels(self.latent_labels_, X.strings, self._vectors(X))


def _regress(features: Floats, Y: Labels) -> LinearModel:
    return RidgeProblem(features, Y, fit_intercept=True).solve(KNOWN_LABEL_PENALTY)
