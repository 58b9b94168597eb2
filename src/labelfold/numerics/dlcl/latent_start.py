"""A first guess at latent labels: the features that the known labels explain least."""

import numpy as np

from labelfold.numerics.dlcl.factorization import clip_and_rescale, guarded_inverse
from labelfold.numerics.products import Design
from labelfold.numerics.scaling import as_dense, squared_lengths
from labelfold.typing import Floats, Labels


def first_latent_labels(design: Design, Y: Labels, n_latent: int) -> Floats:
    """Up to ``n_latent`` columns of X, each brought into [0, 1] as a column of U is."""
    columns = np.ascontiguousarray(as_dense(design.X[:, unexplained_features(design, Y, n_latent)]))
    clip_and_rescale(columns)
    return columns


def unexplained_features(design: Design, Y: Labels, count: int) -> list[int]:
    """Pick, in turn, the feature with the largest residual given Y and the earlier picks.

    This is a pivoted Cholesky factorisation of the residuals' Gram matrix, of which only the
    picked columns are formed. It ends early once every feature is explained.
    """
    known = Y.astype(design.dtype)
    XtY = design.transposed_dot(known).astype(np.float64)
    regression = XtY @ guarded_inverse(known.T @ known)
    total = squared_lengths(design.X.astype(np.float64).T)
    residual = total - np.einsum("ij,ij->i", regression, XtY)
    factor = np.zeros((count, len(total)))
    picks: list[int] = []
    for step in range(count):
        residual[residual < 1e-4 * total] = 0
        pick = int(residual.argmax())
        if not 0 < residual[pick] < np.inf:
            break
        products = design.gram_column(pick)
        column = products - regression @ XtY[pick] - factor[:step, pick] @ factor[:step]
        factor[step] = column / np.sqrt(residual[pick])
        residual -= factor[step] ** 2
        picks.append(pick)
    return picks
