"""The test rows or labels that metrics leave out, each as a unit and a mask.

A function takes the arguments of its metric, and ignores the keywords that it has no use for.
"""

from typing import Any, TypeAlias

from labelfold.typing import Booleans, Labels

Omitted: TypeAlias = tuple[str, Any]


def unlabelled_rows(Y: Labels, _: Any, *, empty_rows: str = "skip", **__: Any) -> Omitted:
    """Rows without a true label, unless they count."""
    return "rows", ~Y.any(axis=1) & (empty_rows == "skip")


def blank_rows(Y: Labels, predictions: Booleans, **params: Any) -> Omitted:
    """Rows with neither a true nor a predicted label, unless they count."""
    return unlabelled_rows(Y | predictions, None, **params)


def one_class_rows(Y: Labels, _: Any, **params: Any) -> Omitted:
    """Rows without a true label, unless they count, and rows with every label."""
    return "rows", unlabelled_rows(Y, None, **params)[1] | Y.all(axis=1)


def unused_labels(Y: Labels, _: Any, *, absent_labels: str = "skip") -> Omitted:
    """Labels that no row has, unless they count."""
    return "labels", ~Y.any(axis=0) & (absent_labels == "skip")


def blank_labels(Y: Labels, predictions: Booleans, **params: Any) -> Omitted:
    """Labels that are neither true nor predicted in any row, unless they count."""
    return unused_labels(Y | predictions, None, **params)


def one_class_labels(Y: Labels, _: Any) -> Omitted:
    """Labels that every row has, or none."""
    return "labels", Y.all(axis=0) | ~Y.any(axis=0)
