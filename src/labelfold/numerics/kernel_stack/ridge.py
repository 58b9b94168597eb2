"""Ridge regressions that also score each training row as if its group had been left out.

Groups are runs of rows: group g is ``bounds[g]:bounds[g + 1]``. In the dual, with A = K + λI and
α = A⁻¹Y, the residuals of a left-out group G are ((A⁻¹)_GG)⁻¹ α_G. In the primal, with the hat
matrix H, they are (I - H_GG)⁻¹ (Y - HY)_G. The intercept is a constant feature of value 1.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import linalg, sparse

from labelfold.numerics.kernel_stack.kernels import (
    Anchors,
    Comparison,
    Kernel,
    Rows,
    compare,
    slices,
    take,
)
from labelfold.numerics.large.sparse_product import as_factor
from labelfold.numerics.products import multiply_into
from labelfold.numerics.scaling import as_dense
from labelfold.typing import Floats, Integers, Matrix

# A larger group is left out by solving again without it, which takes less memory.
MAX_GROUP_ROWS = 2048
_ROWS_PER_PRODUCT = 4096
_JITTER_STEPS = 6


@dataclass(frozen=True, eq=False)
class View:
    """A fitted regression: on a kernel with the anchors, on some columns, or sparse on all."""

    weights: Matrix
    intercept: Floats
    kernel: Kernel | None = None
    columns: Integers | None = None

    def scores(self, rows: Rows, comparisons: list[Comparison]) -> Floats:
        """Each row's score for each label."""
        if sparse.issparse(self.weights):
            products = np.empty((rows[0].shape[0], len(self.intercept)), self.intercept.dtype)
            multiply_into(rows[0], self.weights, products)
            return products + self.intercept
        if self.kernel is None:
            return as_factor(rows[0][:, self.columns]) @ self.weights + self.intercept
        return self.kernel(comparisons) @ self.weights + self.intercept


class LeftOutInAdvance:
    """A regression that holds the leave-out scores for each way of grouping the rows."""

    view: View
    _ways: list[tuple[Integers, Floats]]

    def left_out(self, bounds: Integers) -> Floats:
        """The scores of some consecutive groups, each from a fit without it."""
        for every, scores in self._ways:
            if np.array_equal(every[np.searchsorted(every, bounds[0]) :][: len(bounds)], bounds):
                return scores[bounds[0] : bounds[-1]]
        raise ValueError("These groups were not given in advance.")


class DualRidge(LeftOutInAdvance):
    """Exact kernel ridge regression, where every training row is an anchor.

    Its factor is too large to keep, so it is told in advance the bounds of each way of grouping
    the rows, or the first of them, that ``left_out`` will be asked about.
    """

    def __init__(
        self, kernel: Kernel, comparisons: list[Comparison], Y: sparse.csr_array, *ways: Integers
    ) -> None:
        system = kernel(comparisons)
        system += 1
        system[np.diag_indices(len(system))] += kernel.penalty
        root, targets = _inverse_root(system), Y.toarray()
        weights = _times_root(_times_root(targets.T, root, transposed=True), root).T
        self.view = View(np.ascontiguousarray(weights), weights.sum(axis=0), kernel)
        self._ways = []
        for bounds in ways:
            rows = slice(bounds[-1])
            residuals = _solve_by_group(root.T[rows], weights[rows], bounds, complement=False)
            self._ways.append((bounds, targets[rows] - residuals))


class PrimalRidge:
    """Ridge regression on a fixed number of features, in time linear in the rows.

    ``features`` gives those of a slice of the rows, with a last column of ones, and ``penalty`` is
    the matrix of the quadratic penalty on all weights but the intercept.
    """

    view: View

    def __init__(
        self, features: Callable[[slice], Matrix], penalty: Floats, Y: sparse.csr_array
    ) -> None:
        self._features, self._Y = features, Y
        self._system, self._moments = self._sums(0, Y.shape[0])
        n_weights = len(penalty)
        # Gaussian features are nearly dependent, so rounding could make the system indefinite.
        typical = self._system.diagonal()[:-1].sum() / max(n_weights, 1)
        rounding = 1000 * np.finfo(Y.dtype).eps * (1 + typical)
        self._system[:-1, :-1] += penalty
        self._system[-1, -1] += 1
        root = _inverse_root_with_jitter(self._system, rounding)
        weights = _times_root(_times_root(self._moments.T, root, transposed=True), root).T
        self._weights = np.ascontiguousarray(weights, dtype=Y.dtype)
        self._root = root.astype(Y.dtype, order="F")

    def left_out(self, bounds: Integers) -> Floats:
        """The scores of some consecutive groups, each from a fit without it.

        A group of more than ``MAX_GROUP_ROWS`` should come alone.
        """
        start, stop = bounds[0], bounds[-1]
        if len(bounds) == 2 and stop - start > MAX_GROUP_ROWS:
            return self._solve_without(start, stop)
        features, targets = self._features(slice(start, stop)), self._Y[start:stop].toarray()
        residuals = targets - as_factor(features) @ self._weights
        whitened = _times_root(features, self._root, transposed=True)
        return targets - _solve_by_group(whitened, residuals, bounds - start, complement=True)

    def _solve_without(self, start: int, stop: int) -> Floats:
        gram, moments = self._sums(start, stop)
        factor = linalg.cho_factor(self._system - gram, overwrite_a=True)
        weights = linalg.cho_solve(factor, self._moments - moments).astype(self._Y.dtype)
        chunks = slices(start, stop, _ROWS_PER_PRODUCT)
        return np.vstack([as_factor(self._features(rows)) @ weights for rows in chunks])

    def _sums(self, start: int, stop: int) -> tuple[Floats, Floats]:
        """ΦᵀΦ and ΦᵀY over some rows, added up in double precision."""
        size = self._features(slice(0, 1)).shape[1]
        gram, moments = np.zeros((size, size)), np.zeros((size, self._Y.shape[1]))
        product = np.empty((size, size), dtype=self._Y.dtype)
        for rows in slices(start, stop, _ROWS_PER_PRODUCT):
            features = self._features(rows)
            columns = sparse.csr_array(features.T) if sparse.issparse(features) else features.T
            multiply_into(columns, features, product)
            gram += product
            moments += as_dense(self._Y[rows].T @ features).T
        return gram, moments


class LandmarkRidge(PrimalRidge):
    """Kernel ridge regression within the span of some landmark rows (the Nyström method)."""

    def __init__(
        self,
        kernel: Kernel,
        anchors: tuple[Anchors, ...],
        landmarks: Rows,
        rows: Rows,
        Y: sparse.csr_array,
    ) -> None:
        among_landmarks = kernel(compare(anchors, landmarks))
        # Centring takes away the largest eigenvalue, which would use up single precision.
        centre = among_landmarks.mean(axis=0)

        def features(which: slice) -> Floats:
            values = kernel(compare(anchors, take(rows, which)))
            centred = np.ones((len(values), len(centre) + 1), dtype=values.dtype)
            np.subtract(values, centre, out=centred[:, :-1])
            return centred

        super().__init__(features, kernel.penalty * among_landmarks, Y)
        weights = self._weights[:-1]
        self.view = View(weights, self._weights[-1] - centre @ weights, kernel)


class ColumnRidge(PrimalRidge):
    """Linear ridge regression on some columns of X."""

    def __init__(self, penalty: float, columns: Integers, X: Matrix, Y: sparse.csr_array) -> None:
        parts = [X[:, columns], np.ones((X.shape[0], 1), dtype=X.dtype)]
        chosen = sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)
        super().__init__(chosen.__getitem__, penalty * np.eye(len(columns), dtype=X.dtype), Y)
        self.view = View(self._weights[:-1], self._weights[-1], columns=columns)


def _inverse_root(system: Floats) -> Floats:
    """The lower triangular R with RᵀR = system⁻¹, in the memory of ``system``."""
    factor = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    invert = linalg.get_lapack_funcs("trtri", (factor,))
    return invert(factor, lower=True, overwrite_c=True)[0]


def _inverse_root_with_jitter(system: Floats, jitter: float) -> Floats:
    """Add ``jitter`` to the diagonal, save for the intercept, and more until it is definite.

    More is needed among landmarks that are all but equal, whose kernel is mostly rounding error.
    """
    for step in range(_JITTER_STEPS):
        system[np.diag_indices(len(system) - 1)] += jitter * 10**step
        with suppress(linalg.LinAlgError):
            return _inverse_root(system.copy())
    return _inverse_root(system.copy())


def _times_root(X: Matrix, root: Floats, transposed: bool = False) -> Floats:
    """XR or XRᵀ."""
    if sparse.issparse(X):
        return as_factor(X) @ (root.T if transposed else root)
    multiply = linalg.get_blas_funcs("trmm", (root,))
    return multiply(1, root, X.T, lower=True, trans_a=not transposed).T


def _solve_by_group(Z: Floats, values: Floats, bounds: Integers, complement: bool) -> Floats:
    """M_GG⁻¹ values_G for every group G, where M is ZZᵀ or its complement I - ZZᵀ."""
    diagonal = np.einsum("ij,ij->i", Z, Z)
    solved = values / (1 - diagonal if complement else diagonal)[:, None]
    for start, stop in pairwise(bounds.tolist()):
        if stop - start > 1:
            inner = Z[start:stop] @ Z[start:stop].T
            system = np.eye(stop - start) - inner if complement else inner
            solved[start:stop] = np.linalg.solve(system, values[start:stop])
    return solved
