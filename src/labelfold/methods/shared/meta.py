"""What the methods built on a scikit-learn classifier share."""

import re
from abc import abstractmethod
from numbers import Integral

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, get_tags

from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.parameters import check_estimator
from labelfold.numerics.scaling import Scaling, as_dense
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix, Seed

# These convert their input to float32 on every call. Named, as importing them is slow.
TREES = re.compile("(DecisionTree|ExtraTrees?|RandomForest)Classifier")


class MetaClassifier(MultiLabelClassifier):
    """A method that reduces the labels to problems for an ordinary classifier.

    A method writes ``_fit_members`` and ``_combine_members``.

    Parameters
    ----------
    estimator : classifier or None
        Any scikit-learn classifier; it gets the features as they are. None stands for logistic
        regression on features scaled to a range of one.
    threshold : float, "global_f1" or "per_label_f1"
    random_state : int, RandomState or None
        Seeds the method and every estimator nested in ``estimator``. With None, seeds that are
        set in ``estimator`` are kept.
    n_jobs : int or None
        The number of members fitted at a time. The result does not depend on it.
    """

    # None in the stored models of 0.1.0 and 0.2.0, which did not record it.
    _fitted_on_sparse: bool | None = None

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        threshold: Threshold = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs

    @abstractmethod
    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        """Pose the sub-problems and keep their fitted members."""

    @abstractmethod
    def _combine_members(self, X: Matrix) -> Floats:
        """Turn the members' outputs into one score per varying label."""

    def _default_estimator(self) -> Classifier:
        return LogisticRegression(max_iter=1000)

    def _check_params(self) -> None:
        check_estimator(self.estimator)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or not self.n_jobs):
            raise ValueError(f"n_jobs must be None or a non-zero integer, not {self.n_jobs!r}.")

    def _fit(self, X: Matrix, Y: Labels) -> None:
        is_default = self.estimator is None
        estimator = self._default_estimator() if is_default else self.estimator
        self._scaling = Scaling.centred(X) if is_default else None
        self._fitted_on_sparse = sparse.issparse(X)
        self._wants_float32 = bool(TREES.fullmatch(type(estimator).__name__))
        self._fit_members(self._convert(X), Y, Trainer(estimator, self.random_state, self.n_jobs))

    def _predict_scores(self, X: Matrix) -> Floats:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return self._combine_members(self._convert(X))

    def _convert(self, X: Matrix) -> Matrix:
        """The features as the members take them, converted once for all."""
        if self._scaling is not None:
            # Only dense rows are centred, so new rows must be stored as the fitted ones were.
            if self._fitted_on_sparse is not None:
                X = sparse.csr_array(X) if self._fitted_on_sparse else as_dense(X)
            X = self._scaling(X)
        return X.astype(np.float32, copy=False) if self._wants_float32 else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, BaseEstimator):
            tags.input_tags.sparse = get_tags(self.estimator).input_tags.sparse
        return tags
