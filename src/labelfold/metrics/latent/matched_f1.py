"""F1 of discovered labels after a one-to-one match on the training rows."""

from labelfold.metrics.latent.matching import matched_mean, pairwise_f1
from labelfold.typing import MatrixLike


def matched_f1(
    hidden: MatrixLike,
    discovered: MatrixLike,
    hidden_train: MatrixLike,
    discovered_train: MatrixLike,
) -> float:
    """Match labels one to one on the training rows, and score those pairs on the test rows.

    The mean is over hidden labels, and one without a partner counts as 0. Higher is better.
    With no hidden label the result is NaN.

    Parameters
    ----------
    hidden : array-like of shape (n_test_rows, n_hidden)
    discovered : array-like of shape (n_test_rows, n_discovered)
    hidden_train : array-like of shape (n_training_rows, n_hidden)
    discovered_train : array-like of shape (n_training_rows, n_discovered)
    """
    return matched_mean(pairwise_f1, hidden, discovered, hidden_train, discovered_train)
