"""KernelStack: kernel ridge views with leave-one-out scores, joined by one small network."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state

from labelfold.features.encoder import FeatureEncoder
from labelfold.features.near_duplicates import near_duplicate_groups
from labelfold.features.terms import TermVectorizer
from labelfold.features.text_rows import Texts
from labelfold.features.tokens import Tokens, tokenize
from labelfold.methods.shared.parameters import check_choice, check_integer, group_codes
from labelfold.methods.shared.row_keys import row_keys
from labelfold.methods.shared.tag_list import TagListClassifier
from labelfold.numerics.kernel_stack.duplicates import Distinct, Repeats
from labelfold.numerics.kernel_stack.kernels import Kernel, Rows, slices, take
from labelfold.numerics.kernel_stack.label_sets import MEASURES, Measure, choose_thresholds
from labelfold.numerics.kernel_stack.stack import ROWS_PER_BATCH, LabelNames, Plan, fit_stack
from labelfold.numerics.kernel_stack.weighting import fit_weighting
from labelfold.numerics.scaling import unit_rows
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike, Seed

if TYPE_CHECKING:
    from labelfold.data.tag_list import TagList

Input: TypeAlias = "Matrix | Texts"

_NUMBER_KERNELS = (Kernel((0,), 1.5), Kernel((1.5,), 0.3), Kernel((4.5,), 0.1))
_WORD_KERNELS = (Kernel((0,), 1), Kernel((2,), 0.3))
_EMBEDDING_KERNELS = (Kernel((0, None), 1), Kernel((None, 1), 1), Kernel((2, 1), 0.5))
# A table's other columns enter one further view, so that useless ones leave the rest as they are.
_COLUMNS_SHARPNESS, _COLUMNS_PENALTY = 1, 0.5
# Two-word phrases are rarer than words, and under plain tf-idf they would outweigh them.
_PHRASE_WEIGHT = 0.5
_OPENING_CHARACTERS = 100
# Single precision halves the time, which is worth having only on more rows than this.
_MAX_DOUBLE_PRECISION_ROWS = 500
_MAX_THRESHOLD_PAIRS = 20_000_000
# Few enough for their kernel to stay in the cache.
_ROWS_PER_PREDICTION = 512
_ROWS_PER_ENCODING = 20 * ROWS_PER_BATCH


class KernelStack(TagListClassifier):
    """Calibrated probabilities from numbers, word counts or raw texts, with nothing to tune.

    Several kernel ridge regressions, the views, each score every label. One factorisation per
    view also gives each training row the scores of a fit without it. On those, a small network
    that all labels share learns the probability of a label from its scores, its standing in the
    row, its frequency, the row's most telling word, and the labels that go with it.

    ``X`` may also be a DataFrame with text beside columns of numbers or of dtype ``category``.

    Parameters
    ----------
    embedder : object with ``transform(texts)``, or None, default=None
        Adds views on sentence embeddings to those on words. If ``X`` is a `Texts` with vectors,
        it embeds only the labels' names. It is not used on numbers.
    tag_list : TagList or None, default=None
        From ``read_tag_list``, for the columns of a DataFrame ``y``. Names and descriptions help
        on texts. A child is never predicted without its parent, nor with a higher probability.
    measure : {"micro_f1", "macro_f1", "example_f1", "hamming_loss"}, default="micro_f1"
        What ``predict`` chooses its label sets for.
    at_least_one : bool, default=False
        Whether a row that would get no label gets its most probable one.
    threshold : float, "global_f1", "per_label_f1" or None, default=None
        A threshold on the probabilities, or a rule that tunes it, in place of ``measure``.
    max_exact_rows : int, default=10000
        Up to this many distinct rows the views are exact, in time cubic in the rows. Above it they
        use landmarks, and time and memory grow linearly. Words, if there are more of them than
        landmarks, then get one linear view under a squared hinge.
    n_landmarks : int, default=4000
        How many random rows, or for the linear view how many columns, are then used.
    random_state : int, RandomState or None, default=0
        Seeds the landmarks and the network.

    Attributes
    ----------
    oof_proba_ : ndarray of shape (n_rows, n_labels)
        Out-of-fold probabilities of the training rows: neither the views nor the network were
        fitted to the row's group. Prediction does not need this array, so it may be deleted.
    groups_ : ndarray of shape (n_rows,)
        The rows that were left out together: duplicates, texts that are near-duplicates, and the
        given groups. A row that occurs in several of those leaves them. This may be deleted too.
    """

    _takes_text = _takes_columns = True

    def __init__(
        self,
        embedder: Any = None,
        *,
        tag_list: "TagList | None" = None,
        measure: Measure = "micro_f1",
        at_least_one: bool = False,
        threshold: Threshold | None = None,
        max_exact_rows: int = 10_000,
        n_landmarks: int = 4000,
        random_state: Seed = 0,
    ) -> None:
        self.embedder = embedder
        self.tag_list = tag_list
        self.measure = measure
        self.at_least_one = at_least_one
        self.threshold = threshold  # type: ignore[assignment]
        self.max_exact_rows = max_exact_rows
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: MatrixLike, groups: MatrixLike = None) -> Self:
        """Fit on features or texts ``X`` and a label matrix ``y`` of shape (n, q).

        The columns of a DataFrame ``y`` name the labels, which helps on texts. Rows with the same
        value in ``groups``, such as one customer's, are left out together.
        """
        self._row_exponent = 0.0
        self._fit_with(X, y, groups=groups)
        if not self.varying_labels_.any():
            self.oof_proba_ = np.tile(np.float32(self._always_positive), (np.shape(y)[0], 1))
            self.groups_: Integers = np.arange(np.shape(y)[0])
        return self

    def predict_proba(self, X: MatrixLike) -> Floats:
        """The probability of each label, of shape (n, q)."""
        return np.clip(scores := self.predict_scores(X), 0, 1, out=scores)

    def decision_function(self, X: MatrixLike) -> Floats:
        """Probabilities minus each row's thresholds: positive where a label is predicted."""
        scores = self.predict_scores(X)
        best = scores.max(axis=1, where=self.varying_labels_, initial=0, keepdims=True)
        margins = scores - self.thresholds_ * best**self._row_exponent
        if self.at_least_one and self.varying_labels_.any():
            rows = np.flatnonzero((margins <= 0).all(axis=1))
            margins[rows, scores[rows].argmax(axis=1)] = np.finfo(float).eps
        return self._with_ancestors(margins)

    def _check_threshold(self) -> None:
        if self.threshold is not None:
            super()._check_threshold()

    def _check_params(self) -> None:
        if self.embedder is not None and not hasattr(self.embedder, "transform"):
            raise ValueError(
                "embedder must be an object with a transform method, such as SentenceEmbedder(), "
                f"not {self.embedder!r}."
            )
        check_choice("measure", self.measure, MEASURES)
        check_choice("at_least_one", self.at_least_one, (True, False))
        check_integer("max_exact_rows", self.max_exact_rows, 0)
        check_integer("n_landmarks", self.n_landmarks, 1)

    def _fit(self, X: Input, Y: Labels, groups: MatrixLike = None) -> None:
        groups, keys = group_codes(groups, len(Y)), row_keys(X)
        if groups is not None and not groups.any():
            raise ValueError("groups has a single value, so no group can be left out.")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        distinct = Distinct.find(keys, groups)
        if isinstance(X, Texts):
            texts = X[distinct.first].strings
            distinct = distinct.joined(near_duplicate_groups(texts, distinct.groups()), rng)
        self.groups_ = distinct.groups()[distinct.of_row]
        self._precision = "float64" if len(Y) <= _MAX_DOUBLE_PRECISION_ROWS else "float32"
        rows, names, kernels = self._fit_encoding(X[distinct.first])
        targets = sparse.csr_array(distinct.label_sums(Y) / distinct.counts()[:, None])
        plan = Plan(kernels, self.max_exact_rows, self.n_landmarks)
        self._stack, left_out, familiar = fit_stack(
            rows, targets.astype(self._precision), distinct.bounds, distinct.parts, names, plan, rng
        )
        left_out = self._capped(left_out)
        self.oof_proba_ = np.empty((len(Y), self.n_labels_), dtype=np.float32)
        for which in slices(0, len(Y), ROWS_PER_BATCH):
            part = left_out[distinct.of_row[which]]
            self.oof_proba_[which] = self._widen(part, fill=self._always_positive)

        # Thresholds must suit all kinds of new row: unseen ones, near-duplicates, and repeats.
        step = 1 + left_out.size // _MAX_THRESHOLD_PAIRS
        tuning_rows = np.append(distinct.first[::step], distinct.first[: len(familiar) : step])
        held_out = np.vstack([left_out[::step], familiar[::step]])
        self._repeats = None
        if distinct.shared.any():
            self._repeats, copies, given_others = Repeats.fit(keys, distinct, Y, left_out)
            tuning_rows = np.concatenate([tuning_rows, copies])
            held_out = np.vstack([held_out, given_others], dtype=held_out.dtype)
        self._tuning = Y[tuning_rows], held_out

    def _choose_thresholds(
        self, threshold: Threshold | None, Y: Labels, training_scores: Callable[[], Floats]
    ) -> Floats:
        if not Y.shape[1]:
            return super()._choose_thresholds(0.5, Y, training_scores)
        Y, held_out = self._tuning
        del self._tuning
        if threshold is not None:
            return super()._choose_thresholds(threshold, Y, lambda: held_out)
        cuts, self._row_exponent = choose_thresholds(self.measure, Y, held_out)
        return self._widen(cuts, fill=0.5)

    def _predict_scores(self, X: Input) -> Floats:
        probabilities = np.empty((X.shape[0], self.varying_labels_.sum()))
        for chunk in slices(0, X.shape[0], _ROWS_PER_ENCODING):
            out = probabilities[chunk]
            given = X if len(out) == X.shape[0] else X[chunk]
            rows = self._encode(given)
            for batch in (batches := slices(0, len(out), _ROWS_PER_PREDICTION)):
                out[batch] = self._stack.probabilities(take(rows, batch) if batches[1:] else rows)
            if self._repeats is not None:
                self._repeats.update(row_keys(given), out)
        return self._capped(probabilities)

    def _fit_encoding(self, X: Input) -> tuple[Rows, LabelNames, tuple[Kernel, ...]]:
        if not isinstance(X, Texts):
            self._encoder: Any = fit_weighting(X)
            return self._encode(X), LabelNames(), _NUMBER_KERNELS
        self._encoder = TermVectorizer()
        terms = self._encoder.fit_transform(_stress_openings(X.strings, tokenize))
        is_phrase = np.array([" " in key for key in self._encoder.vocabulary_], dtype=bool)
        self._term_weights = np.where(is_phrase, _PHRASE_WEIGHT, 1)
        rows = self._describe_texts(X, terms)
        names, kernels = self._label_names(rows), _EMBEDDING_KERNELS if rows[1:] else _WORD_KERNELS
        self._column_encoder: FeatureEncoder | None = None
        if X.columns is None or X.columns.isna().all(axis=None):
            return rows, names, kernels
        self._column_encoder = FeatureEncoder().fit(X.columns)
        self._column_weighting = fit_weighting(self._column_encoder.transform(X.columns))
        joint = Kernel((*kernels[-1].sharpness, _COLUMNS_SHARPNESS), _COLUMNS_PENALTY)
        of_text = (Kernel((*kernel.sharpness, None), kernel.penalty) for kernel in kernels)
        return rows + self._describe_columns(X), names, (*of_text, joint)

    def _encode(self, X: Input) -> Rows:
        if isinstance(X, Texts):
            tokens = _stress_openings(X.strings, self._encoder.index().stemming.tokenize)
            terms = self._encoder.transform(tokens)
            return self._describe_texts(X, terms) + self._describe_columns(X)
        return (self._encoder(X).astype(self._precision),)

    def _describe_texts(self, texts: Texts, terms: sparse.csr_array) -> Rows:
        terms.data *= self._term_weights[terms.indices]
        terms, vectors = unit_rows(terms), texts.vectors
        terms.data = terms.data.astype(self._precision)
        if vectors is None and self.embedder is not None:
            vectors = self._embed(texts.strings)
        return (terms,) if vectors is None else (terms, unit_rows(vectors.astype(self._precision)))

    def _describe_columns(self, texts: Texts) -> Rows:
        if self._column_encoder is None:
            return ()
        numbers = self._column_encoder.transform(texts.columns)
        return (self._column_weighting(numbers).astype(self._precision),)

    def _embed(self, strings: list[str]) -> Floats:
        return check_array(self.embedder.transform(strings), input_name="the embedder's output")

    def _label_names(self, rows: Rows) -> LabelNames:
        if not self._varying_names:
            return LabelNames()
        wordings = self._wordings()
        names = [re.sub(r"[-_:/]+", " ", name) for name, _ in wordings]
        described = [
            f"{n}. {w.description}" if w.description else n
            for n, w in zip(names, wordings, strict=True)
        ]
        own, wider = (self._encoder.transform(each).power(2) for each in (names, described))
        terms = sparse.csr_array((own + wider).T / 2, dtype=self._precision)
        if self.embedder is None:
            return LabelNames(terms)
        vectors = unit_rows(self._embed(described).astype(self._precision))
        if vectors.shape[1] != rows[1].shape[1]:
            raise ValueError(
                f"The ready-made vectors have {rows[1].shape[1]} numbers each, but the embedder "
                f"gives {vectors.shape[1]}. Pass the embedder that made them, or none."
            )
        return LabelNames(terms, vectors.T.copy())


def _stress_openings(texts: list[str], tokenize: Callable[[list[str]], Tokens]) -> Tokens:
    """Count the opening of a longer text three times, since a title or first line says most."""
    # The texts themselves are split as they are, so that other models can share their tokens.
    pieces, groups = list(texts), [[row] for row in range(len(texts))]
    for row, text in enumerate(texts):
        if len(text) > _OPENING_CHARACTERS:
            opening = text[:_OPENING_CHARACTERS]
            opening = f"{opening.rpartition(' ')[0] or opening} . "
            if "<" in opening:
                # A tag may go on past the cut.
                pieces[row] = 2 * opening + text
            else:
                groups[row] = [len(pieces), len(pieces), row]
                pieces.append(opening)
    tokens = tokenize(pieces)
    return tokens.joined(groups) if len(pieces) > len(texts) else tokens
