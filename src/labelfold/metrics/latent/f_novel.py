"""F_novel, the measure of discovery in the DLCL paper."""

from labelfold.metrics.latent.matching import pairwise_f1
from labelfold.typing import MatrixLike


def f_novel(hidden: MatrixLike, discovered: MatrixLike) -> float:
    """Each discovered label's best F1 against any hidden label, averaged. Higher is better.

    Many discovered labels may claim the same hidden one, so predicting every label for every row
    scores well; ``matched_f1`` does not have that weakness. Discovering nothing scores 0, and
    with no hidden label the result is NaN.

    Parameters
    ----------
    hidden : array-like of shape (n_rows, n_hidden)
    discovered : array-like of shape (n_rows, n_discovered)
    """
    f1 = pairwise_f1(hidden, discovered)
    if len(f1) == 0:
        return float("nan")
    return float(f1.max(axis=0).mean()) if f1.size else 0.0
