"""The test rows or labels that metrics leave out, each as a unit and a mask."""

from labelfold.typing import Booleans, Labels, MatrixLike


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
