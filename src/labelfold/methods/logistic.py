"""A base learner for methods that fit logistic regressions by the thousand."""

import warnings
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from labelfold.methods.shared.parameters import check_integer, check_number
from labelfold.numerics.logistic.solver import fit_logistic
from labelfold.typing import MatrixLike


class CompiledLogistic(LogisticRegression):
    """scikit-learn's L2-penalised logistic regression, with a compiled solver.

    The model is the same. A small fit is several times faster, as most of scikit-learn's time
    there is spent outside the arithmetic. There are no sample or class weights.

    Parameters
    ----------
    C : float
        One over the penalty.
    max_iter : int
    tol : float
        Stop when no entry of the mean loss's gradient exceeds this.
    """

    def __init__(self, *, C: float = 1.0, max_iter: int = 1000, tol: float = 1e-4) -> None:
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit on features ``X`` and one class per row ``y``."""
        check_number("C", self.C, strict=True)
        check_integer("max_iter", self.max_iter, 1)
        check_number("tol", self.tol)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        if y.dtype.kind not in "iub":
            check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class; at least two are needed.")
        rows = X if sparse.issparse(X) else sparse.csr_array(X)
        self.coef_, self.intercept_, self.n_iter_ = fit_logistic(
            rows, classes, 1 / self.C, self.max_iter, self.tol
        )
        if self.n_iter_ == self.max_iter:
            message = "The solver did not converge. Scale the features, or raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def __sklearn_tags__(self) -> Tags:
        # Skips LogisticRegression's own tags, which depend on its choice of solver.
        tags = super(LogisticRegression, self).__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
