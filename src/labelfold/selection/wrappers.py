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


def last_step(model: Any) -> Any:
    """The estimator that ends a pipeline or has won a search, or else ``model``."""
    if hasattr(model, "predict_scores"):
        return model
    if hasattr(model, "named_steps"):
        return last_step(model.steps[-1][1])
    return last_step(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def is_ours(model: Any) -> bool:
    """Whether the model is, or ends in, a subclass of ``MultiLabelClassifier``."""
    return hasattr(type(last_step(model)), "predict_grid")


def for_scores_only(model: Any) -> Any:
    """The unfitted model, changed so that it spends no fits on a threshold that nobody uses."""
    if is_ours(model) and isinstance(last_step(model).threshold, str):
        last_step(model).threshold = 0.5
    return model
