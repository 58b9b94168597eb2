"""Matthews correlation of discovered labels after a one-to-one match on the training rows."""

from labelfold.metrics.latent.matching import matched_mean, pairwise_mcc
from labelfold.typing import MatrixLike


def matched_mcc(
    hidden: MatrixLike,
    discovered: MatrixLike,
    hidden_train: MatrixLike,
    discovered_train: MatrixLike,
) -> float:
    """As ``matched_f1``, with the Matthews correlation in place of F1, in the match too.

    It is corrected for chance: a label on every row, or on random rows, scores 0 however common
    the hidden labels are. Higher is better. With no hidden label the result is NaN.

    Parameters
    ----------
    hidden : array-like of shape (n_test_rows, n_hidden)
    discovered : array-like of shape (n_test_rows, n_discovered)
    hidden_train : array-like of shape (n_training_rows, n_hidden)
    discovered_train : array-like of shape (n_training_rows, n_discovered)
    """
    return matched_mean(pairwise_mcc, hidden, discovered, hidden_train, discovered_train)
