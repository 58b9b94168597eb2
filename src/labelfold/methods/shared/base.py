"""What all multi-label methods share: validation, constant labels, thresholds and grids."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from labelfold.features.text_rows import beside_text, is_text
from labelfold.methods.shared.inputs import canonical_rows, read_target, read_texts, vector_width
from labelfold.methods.shared.parameters import group_codes
from labelfold.numerics.constant_labels import (
    CONSTANT_THRESHOLD,
    varying_labels,
    widen,
    with_constant_labels,
)
from labelfold.numerics.labels import as_labels
from labelfold.numerics.thresholds import (
    HELD_OUT_RULES,
    Threshold,
    check_threshold,
    tune_thresholds,
)
from labelfold.selection.held_out import gather_folds, threshold_folds
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike

_FEWEST_POSITIVES = 10


class GridScores(NamedTuple):
    """One candidate's scores on the new rows, and a way to get those on the training rows.

    ``training`` is called only if a threshold needs it, and before the next candidate is drawn.
    """

    new: Floats
    training: Callable[[], Floats]


class MultiLabelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Base class of labelfold's methods.

    A method writes ``_fit`` and ``_predict_scores``. Both get a float array or a CSR array, which
    they must not change, and deal only with the labels that vary in the training rows. A label
    that is never positive ranks last and is never predicted; one that always is ranks first.

    A method may take a ``threshold`` parameter: a number, ``"global_f1"`` for one tuned
    threshold, or ``"per_label_f1"`` for one per label. Both tune on held-out scores, which cost up
    to three more fits. With the suffix ``_in_sample`` they tune on the fitted rows' own scores.

    A method that sets ``_takes_text`` gets `Texts` in place of a matrix if it is given strings.

    Attributes
    ----------
    label_names_ : list of str or None
        The columns of ``y``, if that was a DataFrame whose columns are named by strings.
    thresholds_ : ndarray of shape (n_labels,)
        A label is predicted when its score exceeds its entry.
    varying_labels_ : ndarray of shape (n_labels,)
        Whether each label has both classes in the training rows.
    """

    threshold: Threshold = 0.5
    # Whether there is anything to fit when every label is constant.
    _fits_without_labels: ClassVar[bool] = False
    # Whether ``_training_scores`` come from models that have not seen the row, so no folds are due.
    _holds_rows_out: ClassVar[bool] = False
    # Parameters that spare those folds work which the known labels' scores do not depend on.
    _fold_params: ClassVar[Mapping[str, Any]] = {}
    _takes_text: ClassVar[bool] = False
    _takes_numbers: ClassVar[bool] = True
    _fitted_on_text = False
    # A model of 0.2.0 read HTML as it was.
    _strips_html = False
    _beside_text: Sequence[Any] = ()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # A parent's shortcut would skip whatever the subclass has changed.
        if "_grid_scores" not in vars(cls):
            cls._grid_scores = MultiLabelClassifier._grid_scores  # type: ignore[method-assign]

    @abstractmethod
    def _fit(self, X: Matrix, Y: Labels) -> None:
        """Learn from the varying labels. Raise ``FloatingPointError`` if the solver diverges."""

    @abstractmethod
    def _predict_scores(self, X: Matrix) -> Floats:
        """Score the varying labels."""

    def _check_params(self) -> None:
        """Refuse invalid parameters by name."""

    def _complete_labels(self, Y: Labels) -> Labels:
        """The training labels, with any that they imply."""
        return Y

    def _training_scores(self, X: Matrix) -> Floats:
        """The scores of the rows that were fitted."""
        return self._predict_scores(X)

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        """Each model's scores in turn, or None if it diverges. Override this to share work."""
        for template in models:
            # A copy, so that only one fitted model is alive at a time.
            model = clone(template)
            model._prepare(X, self._widen(Y, fill=self._always_positive))
            try:
                model._fit(X, Y)
            except FloatingPointError:
                yield None
            else:
                yield GridScores(model._predict_scores(X_new), partial(model._training_scores, X))

    def fit(self, X: MatrixLike, y: MatrixLike, groups: MatrixLike = None) -> Self:
        """Fit on features ``X`` of shape (n, d) and a label matrix ``y`` of shape (n, q).

        Rows with the same value in ``groups`` are held out together when a threshold is tuned.
        """
        return self._fit_with(X, y, held_together=groups)

    def _fit_with(
        self, X: MatrixLike, y: MatrixLike, held_together: MatrixLike = None, **arguments: Any
    ) -> Self:
        """All that ``fit`` does, for a method whose ``_fit`` takes further ``arguments``."""
        X, Y = self._prepare(X, y)
        groups = group_codes(held_together, len(Y))
        if Y.shape[1] or self._fits_without_labels:
            self._fit(X, Y, **arguments)
        scores = partial(self._training_scores, X)
        if self._needs_folds:
            scores = partial(_next_usable, Y, self._fold_scores(X, Y, groups, [self]), scores)
        self.thresholds_ = self._choose_thresholds(self.threshold, Y, scores)
        return self

    def predict_scores(self, X: MatrixLike) -> Floats:
        """Scores of shape (n, q) on the method's own scale. Use these to rank labels."""
        X = self._check_new_rows(X)
        if not self.varying_labels_.any():
            return self._add_constant_labels(np.empty((X.shape[0], 0)))
        return self._add_constant_labels(self._predict_scores(X))

    def decision_function(self, X: MatrixLike) -> Floats:
        """Scores minus thresholds: positive where a label is predicted."""
        return self.predict_scores(X) - self.thresholds_

    def predict(self, X: MatrixLike) -> np.ndarray:
        """The predicted labels as a 0/1 matrix of shape (n, q)."""
        return (self.decision_function(X) > 0).astype(self._label_dtype)

    def score(self, X: MatrixLike, y: MatrixLike, sample_weight: MatrixLike = None) -> float:
        """The share of rows whose whole label set is right. ``y`` is coded as for ``fit``."""
        predicted = as_labels(self.predict(X))
        return accuracy_score(read_target(y), predicted, sample_weight=sample_weight)

    def predict_grid(
        self,
        X: MatrixLike,
        Y: MatrixLike,
        X_new: MatrixLike,
        candidates: Iterable[Mapping[str, Any]],
        *,
        with_thresholds: bool = True,
        groups: MatrixLike = None,
    ) -> Iterator[tuple[Floats, Floats | None]]:
        """Yield the scores on ``X_new`` and the thresholds that each candidate would get.

        The result equals that of ``clone(self).set_params(**candidate).fit(X, Y, groups)``, but
        methods share work between candidates. A candidate that diverges yields NaN. Thresholds are
        None unless ``with_thresholds``. This estimator is left as it was.
        """
        models = [clone(self).set_params(**clone(dict(c), safe=False)) for c in candidates]
        if not models:
            return
        for model in models:
            model._check_all_params()
        shared = clone(models[0])
        X, Y = shared._prepare(X, Y)
        X_new = shared._validate_features(X_new, reset=False)
        groups = group_codes(groups, len(Y))
        folds = {
            rule: shared._fold_scores(X, Y, groups, alike)
            for rule in HELD_OUT_RULES
            if (alike := [each for each in models if each.threshold == rule and each._needs_folds])
        }
        for model, result in zip(models, shared._any_grid_scores(X, Y, X_new, models), strict=True):
            thresholds = None
            if with_thresholds:
                scores = result.training if result else partial(np.full, Y.shape, np.nan)
                if model._needs_folds:
                    scores = partial(_next_usable, Y, folds[model.threshold], scores)
                thresholds = shared._choose_thresholds(model.threshold, Y, scores)
            if result is None:
                failed = np.full((X_new.shape[0], shared.n_labels_), np.nan)
                yield failed, failed[0].copy() if with_thresholds else None
            else:
                yield shared._add_constant_labels(result.new), thresholds

    def _any_grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        if Y.shape[1]:
            return self._grid_scores(X, Y, X_new, models)
        return (
            GridScores(np.empty((X_new.shape[0], 0)), partial(np.empty, Y.shape)) for _ in models
        )

    @property
    def _needs_folds(self) -> bool:
        return self.threshold in HELD_OUT_RULES and not self._holds_rows_out

    def _fold_scores(
        self, X: Matrix, Y: Labels, groups: Integers | None, models: Sequence[Self]
    ) -> Iterator[Floats]:
        """The held-out scores of each model in turn. All have the same threshold rule."""
        copies = [clone(model).set_params(**self._fold_params) for model in models]

        def of_fold(train: Integers, held: Integers) -> Iterator[Floats]:
            shared = clone(copies[0])
            rows, labels = shared._prepare(X[train], Y[train])
            for result in shared._any_grid_scores(rows, labels, X[held], copies):
                diverged = np.full((len(held), labels.shape[1]), np.nan)
                yield shared._widen(result.new if result else diverged)

        parts = threshold_folds(str(models[0].threshold), Y, groups)
        folds = [of_fold(*fold) for fold in parts]
        for _ in models:
            yield gather_folds(Y, parts, map(next, folds))

    def _widen(self, values: np.ndarray, fill: Any = 0) -> np.ndarray:
        return widen(values, self.varying_labels_, fill)

    @property
    def _varying_names(self) -> list[str] | None:
        return self.label_names_ and list(compress(self.label_names_, self.varying_labels_.flat))

    def _check_threshold(self) -> None:
        check_threshold(self.threshold)

    def _check_all_params(self) -> None:
        self._check_threshold()
        self._check_params()

    def _prepare(self, X: MatrixLike, y: MatrixLike) -> tuple[Matrix, Labels]:
        """Validate the parameters and the training data, and set the constant labels aside."""
        self._check_all_params()
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        X = self._validate_features(X, reset=True)
        Y = read_target(y)
        check_consistent_length(X, Y)
        if not Y.shape[1] and not (self._fitted_on_text and self._fits_without_labels):
            raise ValueError("Y has no columns; at least one label is needed.")
        self._label_dtype = y.dtype if isinstance(y, np.ndarray) else np.dtype(int)
        self.n_labels_ = Y.shape[1]
        names = list(getattr(y, "columns", [None]))
        self.label_names_ = names if all(isinstance(name, str) for name in names) else None
        self.classes_ = np.arange(self.n_labels_)
        if self.n_labels_ == 1 or (self.n_labels_ == 2 and hasattr(self, "predict_proba")):
            # scikit-learn's scorers would take these for the classes of one binary target, and
            # flip the sign of the scores or drop a column of probabilities.
            self.classes_ = np.tile([0, 1], (self.n_labels_, 1))
        Y = self._complete_labels(Y)
        self._always_positive = Y.all(axis=0)
        self.varying_labels_ = varying_labels(Y)
        return X, np.ascontiguousarray(Y[:, self.varying_labels_])

    def _check_new_rows(self, X: MatrixLike) -> Matrix:
        check_is_fitted(self, "thresholds_")
        return self._validate_features(X, reset=False)

    def _validate_features(self, X: MatrixLike, reset: bool) -> Any:
        if reset:
            self._beside_text = beside_text(X) if self._takes_text else ()
            if self._takes_text:
                self._strips_html = True
            self._fitted_on_text = self._takes_text and (
                bool(self._beside_text) or is_text(X) or not self._takes_numbers
            )
        if self._fitted_on_text:
            texts = read_texts(X, None if reset else self._vector_width, self._beside_text)
            self._vector_width: int = vector_width(texts)
            return texts.visible() if self._strips_html else texts
        if is_text(X) and (self._takes_text or len(getattr(X, "shape", ())) < 2):
            raise ValueError(
                f"{type(self).__name__} expects numbers here, but X holds text. Fit and predict "
                "on the same kind of input; a vectorizer in a Pipeline turns text into numbers."
            )
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32])
        return canonical_rows(X) if sparse.issparse(X) else X

    def _choose_thresholds(
        self, threshold: Threshold, Y: Labels, training_scores: Callable[[], Floats]
    ) -> Floats:
        cuts: Floats
        if not Y.shape[1]:
            cuts = np.empty(0)
        elif isinstance(threshold, str):
            cuts = tune_thresholds(threshold, Y, training_scores())
        else:
            cuts = np.full(Y.shape[1], float(threshold))
        return self._widen(cuts, fill=CONSTANT_THRESHOLD)

    def _add_constant_labels(self, scores: Floats) -> Floats:
        return with_constant_labels(scores, self.varying_labels_, self._always_positive)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.two_d_array = self._takes_numbers
        tags.input_tags.string = self._takes_text
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        return tags


def _next_usable(Y: Labels, held_out: Iterator[Floats], in_sample: Callable[[], Floats]) -> Floats:
    """On a handful of rows the folds learn next to nothing, and then the fitted rows must do."""
    scores = next(held_out)
    return scores if Y[~np.isnan(scores)].sum() >= _FEWEST_POSITIVES else in_sample()
