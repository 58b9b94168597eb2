"""The records of our metrics, found by name without importing any."""

from dataclasses import replace

from labelfold.errors import ConfigError, suggest
from labelfold.metrics.metric import Metric, Takes

_PACKAGES = {"predictions": "bipartition", "scores": "ranking"}


def _ours(name: str, title: str, takes: Takes, better: str, leaves_out: str = "") -> Metric:
    function = f"labelfold.metrics.{_PACKAGES.get(takes, 'latent')}.{name}.{name}"
    omissions = f"labelfold.metrics.omissions.{leaves_out}" if leaves_out else None
    by_row = leaves_out.endswith("rows")
    return Metric(name, title, function, takes, better == "higher", by_row, {}, omissions)


METRICS = {
    metric.name: metric
    for metric in (
        _ours("hamming_loss", "Hamming loss", "predictions", "lower"),
        _ours("subset_accuracy", "Subset accuracy", "predictions", "higher"),
        _ours("macro_f1", "Macro F1", "predictions", "higher", "absent_labels"),
        _ours("micro_f1", "Micro F1", "predictions", "higher"),
        _ours("average_precision", "Average precision", "scores", "higher", "unlabelled_rows"),
        _ours("one_error", "One-error", "scores", "lower", "unlabelled_rows"),
        _ours("ranking_loss", "Ranking loss", "scores", "lower", "unlabelled_rows"),
        _ours("coverage", "Coverage", "scores", "lower", "unlabelled_rows"),
        _ours("macro_auc", "Macro AUC", "scores", "higher", "one_class_labels"),
        _ours("instance_auc", "Instance AUC", "scores", "higher", "one_class_rows"),
        _ours("f_novel", "F-novel", "latent", "higher"),
        _ours("matched_f1", "Matched F1", "latent_with_training", "higher"),
    )
}


def find_metric(name: str, *, empty_rows: str = "skip", place: str = "") -> Metric:
    """The record of a metric under a study's conventions. ``place`` is named in the error."""
    if name not in METRICS:
        where = f" in {place}" if place else ""
        raise ConfigError(f"Unknown metric {name!r}{where}. {suggest(name, METRICS)}")
    metric = METRICS[name]
    return replace(metric, params={"empty_rows": empty_rows}) if metric.has_empty_rows else metric
