"""Calibrated probabilities for any method."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.validation import has_fit_parameter

from labelfold.features.text_rows import Texts
from labelfold.methods.ridge_relevance import RidgeRelevance
from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.methods.shared.parameters import check_estimator, check_integer, group_codes
from labelfold.methods.shared.scorers import predict_scores
from labelfold.numerics.calibrated.curves import Calibration
from labelfold.numerics.thresholds import Threshold
from labelfold.selection.splits import split_rows
from labelfold.selection.wrappers import for_scores_only
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike, Seed


class Calibrated(MultiLabelClassifier):
    """Adds a calibrated ``predict_proba`` to a method. The scores are those probabilities.

    The method's out-of-fold scores are mapped to probabilities by an isotonic regression shared by
    all labels, and then by a logistic regression per label that is held near the identity. The
    method itself is then fitted on all rows. For one label the order of the rows stays as it was;
    within a row, the order of the labels may change.

    Parameters
    ----------
    estimator : estimator or None, default=None
        One of labelfold's methods, a ``Pipeline`` that ends in one, or a multi-label classifier of
        scikit-learn. None stands for ``RidgeRelevance()``. Its threshold is not used.
    n_folds : int, default=5
        The number of folds, or the number of rows or groups if that is smaller.
    threshold : float, "global_f1" or "per_label_f1", default=0.5
        The threshold on the probabilities, or the rule that tunes it on the out-of-fold ones.
    random_state : int, RandomState or None, default=None
        Seeds the folds. ``estimator`` keeps its own seed.

    Attributes
    ----------
    estimator_ : estimator
        The method, fitted to the labels that vary in the training rows.
    """

    _takes_text = _holds_rows_out = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_folds: int = 5,
        threshold: Threshold = 0.5,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_folds = n_folds
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: MatrixLike, groups: MatrixLike = None) -> Self:
        """Fit on ``X`` and the label matrix ``y``. Rows of one group are held out together."""
        return self._fit_with(X, y, groups=groups)

    def predict_proba(self, X: MatrixLike) -> Floats:
        """The probability of each label, of shape (n, q); 0 or 1 if it was constant in training."""
        return self.predict_scores(X).clip(0, 1)

    def _check_params(self) -> None:
        check_estimator(self.estimator)
        check_integer("n_folds", self.n_folds, 2)

    def _fit(self, X: Matrix, Y: Labels, groups: MatrixLike = None) -> None:
        groups = group_codes(groups, len(Y))
        n_folds = min(self.n_folds, len(Y) if groups is None else int(groups.max()) + 1)
        if n_folds < 2:
            raise ValueError("All rows are in one group, so none can be held out.")
        scores, usable = np.zeros(Y.shape), np.zeros(Y.shape, dtype=bool)
        random = check_random_state(self.random_state)
        for train, held_out in split_rows(Y, n_folds, random, groups=groups):
            model = self._fit_copy(X[train], Y[train], None if groups is None else groups[train])
            scores[held_out] = predict_scores(model, _plain(X[held_out]))
            # A label that the fold could not learn says nothing about the scale of the scores.
            usable[held_out] = np.ptp(Y[train], axis=0)
        self._calibration = Calibration.fit(scores, Y, usable | ~usable.any())
        self._held_out_scores = scores
        self.estimator_ = self._fit_copy(X, Y, groups)

    def _fit_copy(self, X: Matrix, Y: Labels, groups: Integers | None) -> Any:
        model = for_scores_only(
            clone(RidgeRelevance() if self.estimator is None else self.estimator)
        )
        grouped = groups is not None and has_fit_parameter(model, "groups")
        return model.fit(_plain(X), Y, **({"groups": groups} if grouped else {}))

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._calibration(predict_scores(self.estimator_, _plain(X)))

    def _training_scores(self, X: Matrix) -> Floats:
        return self._calibration(self._held_out_scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = self.estimator if hasattr(self.estimator, "__sklearn_tags__") else RidgeRelevance()
        tags.input_tags = get_tags(inner).input_tags
        return tags


def _plain(X: MatrixLike) -> MatrixLike:
    """Texts without vectors as a list, which any vectorizer takes, or else as a table."""
    if not isinstance(X, Texts) or X.vectors is not None:
        return X
    if X.columns is None:
        return X.strings
    return X.columns.join(pd.Series(X.strings, X.columns.index, name="text"), lsuffix=" ")
