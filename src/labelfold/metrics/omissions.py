"""How much of the test data a metric leaves out."""

import numpy as np

from labelfold.metrics.inputs import label_matrix
from labelfold.typing import Booleans, Labels, MatrixLike

_ROW_WISE = ("average_precision", "one_error", "ranking_loss", "coverage", "instance_auc")


def left_out(
    name: str, Y: MatrixLike, output: MatrixLike, empty_rows: str = "skip"
) -> tuple[str, int, int] | None:
    """The unit ("rows" or "labels") that metric ``name`` can leave out, their count and the total.

    ``output`` is what the metric takes beside ``Y``. A metric that never leaves anything out
    gives None.
    """
    if name in _ROW_WISE:
        truth = label_matrix(Y, "Y")
        unit, omitted = "rows", ~truth.any(axis=1) & (empty_rows == "skip")
        if name == "instance_auc":
            omitted |= truth.all(axis=1)
    elif name == "macro_auc":
        truth = label_matrix(Y, "Y")
        unit, omitted = "labels", truth.all(axis=0) | ~truth.any(axis=0)
    elif name == "macro_f1":
        positive = label_matrix(Y, "Y") | label_matrix(output, "predictions")
        unit, omitted = "labels", ~positive.any(axis=0)
    else:
        return None
    return unit, int(np.count_nonzero(omitted)), omitted.size


def unlabelled_rows(Y: Labels, _: MatrixLike, *, empty_rows: str = "skip") -> tuple[str, Booleans]:
    """Rows without a true label, unless they count."""
    return "rows", ~Y.any(axis=1) & (empty_rows == "skip")


def one_class_rows(Y: Labels, _: MatrixLike, *, empty_rows: str = "skip") -> tuple[str, Booleans]:
    """Those, and rows with every label."""
    return "rows", unlabelled_rows(Y, _, empty_rows=empty_rows)[1] | Y.all(axis=1)


def one_class_labels(Y: Labels, _: MatrixLike) -> tuple[str, Booleans]:
    """Labels that every row has, or none."""
    return "labels", Y.all(axis=0) | ~Y.any(axis=0)


def absent_labels(Y: Labels, predictions: Booleans) -> tuple[str, Booleans]:
    """Labels that are neither true nor predicted in any row."""
    return "labels", ~(Y.any(axis=0) | predictions.any(axis=0))
