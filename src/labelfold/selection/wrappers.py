"""Reaching the estimator inside a Pipeline or a search, which hide its own methods."""

from typing import Any

from labelfold.typing import MatrixLike


def innermost(model: Any, X: MatrixLike) -> tuple[Any, MatrixLike]:
    """The estimator that predicts for a fitted ``model``, and ``X`` as it reaches that one.

    A wrapper with a ``predict_scores`` of its own is not opened.
    """
    if hasattr(model, "predict_scores"):
        return model, X
    if hasattr(model, "best_estimator_"):
        return innermost(model.best_estimator_, X)
    if not hasattr(model, "named_steps"):
        return model, X
    *steps, last = model.named_steps.values()
    for step in steps:
        # Samplers act only in training, and "passthrough" never.
        if hasattr(step, "transform"):
            X = step.transform(X)
    return innermost(last, X)
