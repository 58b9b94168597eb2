"""F1 of discovered labels after a one-to-one match on the training rows."""

from labelfold.errors import DataError
from labelfold.metrics.inputs import label_matrix
from labelfold.metrics.latent.matching import match_labels, pairwise_f1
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
    f1 = pairwise_f1(hidden, discovered)
    truth = label_matrix(hidden_train, "hidden_train")
    found = label_matrix(discovered_train, "discovered_train")
    if f1.shape != (truth.shape[1], found.shape[1]):
        raise DataError(
            f"The test rows have {f1.shape[0]} hidden and {f1.shape[1]} discovered labels, "
            f"but the training rows have {truth.shape[1]} and {found.shape[1]}."
        )
    if len(f1) == 0:
        return float("nan")
    return float(f1[match_labels(truth, found)].sum() / len(f1))
