"""F1 averaged over labels."""

from labelfold.metrics.averaging import mean_where_defined
from labelfold.metrics.bipartition.label_f1 import label_f1
from labelfold.typing import MatrixLike


def macro_f1(Y: MatrixLike, predictions: MatrixLike) -> float:
    """The mean F1 of the labels. Higher is better.

    A label with no true and no predicted positive is left out.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    return mean_where_defined(label_f1(Y, predictions))
