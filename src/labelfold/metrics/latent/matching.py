"""Pairing discovered labels with hidden ones."""

from labelfold.errors import DataError
from labelfold.metrics.inputs import label_matrix
from labelfold.numerics import overlap
from labelfold.typing import Floats, Integers, MatrixLike


def pairwise_f1(hidden: MatrixLike, discovered: MatrixLike) -> Floats:
    """F1 of each pair, of shape (n_hidden, n_discovered). Two empty labels have F1 0."""
    truth, found = label_matrix(hidden, "hidden"), label_matrix(discovered, "discovered")
    if len(truth) != len(found):
        raise DataError(f"hidden has {len(truth)} rows, but discovered has {len(found)}.")
    return overlap.pairwise_f1(truth, found)


def match_labels(hidden: MatrixLike, discovered: MatrixLike) -> tuple[Integers, Integers]:
    """The one-to-one pairs with the greatest total F1, as hidden and discovered column indices.

    Labels that share no row are never paired, as only their order would decide such a pair.
    """
    # Imported here because scipy.optimize takes longer to load than most scoring takes to run.
    from scipy.optimize import linear_sum_assignment

    f1 = pairwise_f1(hidden, discovered)
    hidden_indices, discovered_indices = linear_sum_assignment(f1, maximize=True)
    shared = f1[hidden_indices, discovered_indices] > 0
    return hidden_indices[shared], discovered_indices[shared]
