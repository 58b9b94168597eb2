"""The records of our metrics, found by name without importing any."""

import re
from dataclasses import replace

from labelfold.errors import ConfigError, suggest
from labelfold.metrics.metric import Metric, Takes

_LOWER_IS_BETTER = {
    "hamming_loss",
    "one_error",
    "ranking_loss",
    "coverage",
    "brier_score",
    "calibration_error",
}
# The keyword that sets the convention, by the function of ``omissions`` that follows it.
_KEYWORDS = {
    "unlabelled_rows": "empty_rows",
    "blank_rows": "empty_rows",
    "one_class_rows": "empty_rows",
    "unused_labels": "absent_labels",
    "blank_labels": "absent_labels",
}


def _ours(name: str, title: str, takes: Takes, leaves_out: str = "") -> Metric:
    return Metric(
        name,
        title,
        f"labelfold.metrics.{name}",
        takes,
        higher_is_better=name not in _LOWER_IS_BETTER,
        params={_KEYWORDS[leaves_out]: "skip"} if leaves_out in _KEYWORDS else {},
        leaves_out=f"labelfold.metrics.omissions.{leaves_out}" if leaves_out else None,
    )


METRICS = {
    metric.name: metric
    for metric in (
        _ours("hamming_loss", "Hamming loss", "predictions"),
        _ours("subset_accuracy", "Subset accuracy", "predictions"),
        _ours("macro_f1", "Macro F1", "predictions", "blank_labels"),
        _ours("macro_precision", "Macro precision", "predictions", "blank_labels"),
        _ours("macro_recall", "Macro recall", "predictions", "unused_labels"),
        _ours("micro_f1", "Micro F1", "predictions"),
        _ours("micro_precision", "Micro precision", "predictions"),
        _ours("micro_recall", "Micro recall", "predictions"),
        _ours("example_f1", "Example F1", "predictions", "blank_rows"),
        _ours("example_precision", "Example precision", "predictions", "blank_rows"),
        _ours("example_recall", "Example recall", "predictions", "unlabelled_rows"),
        _ours("example_jaccard", "Example Jaccard", "predictions", "blank_rows"),
        _ours("average_precision", "Average precision", "scores", "unlabelled_rows"),
        _ours("one_error", "One-error", "scores", "unlabelled_rows"),
        _ours("ranking_loss", "Ranking loss", "scores", "unlabelled_rows"),
        _ours("coverage", "Coverage", "scores", "unlabelled_rows"),
        _ours("macro_auc", "Macro AUC", "scores", "one_class_labels"),
        _ours("micro_auc", "Micro AUC", "scores"),
        _ours("instance_auc", "Instance AUC", "scores", "one_class_rows"),
        _ours("mean_average_precision", "mAP", "scores", "unused_labels"),
        _ours("precision_at_k", "P@k", "scores", "unlabelled_rows"),
        _ours("recall_at_k", "R@k", "scores", "unlabelled_rows"),
        _ours("ndcg_at_k", "nDCG@k", "scores", "unlabelled_rows"),
        _ours("psprecision_at_k", "PSP@k", "scores_with_training"),
        _ours("psrecall_at_k", "PSR@k", "scores_with_training"),
        _ours("psndcg_at_k", "PSnDCG@k", "scores_with_training"),
        _ours("brier_score", "Brier score", "probabilities"),
        _ours("calibration_error", "Calibration error", "probabilities"),
        _ours("f_novel", "F-novel", "latent"),
        _ours("matched_f1", "Matched F1", "latent_with_training"),
        _ours("matched_mcc", "Matched MCC", "latent_with_training"),
    )
}


def find_metric(
    name: str, *, empty_rows: str = "skip", absent_labels: str = "skip", place: str = ""
) -> Metric:
    """The record of a metric under a study's conventions. ``place`` is named in the error.

    A number from 1 stands for the k of a name, as in "precision_at_5".
    """
    k = number[0] if (number := re.search(r"[1-9][0-9]*$", name)) and "_at_" in name else "5"
    choices = {known.replace("_at_k", f"_at_{k}"): metric for known, metric in METRICS.items()}
    if name not in choices:
        where = f" in {place}" if place else ""
        raise ConfigError(f"Unknown metric {name!r}{where}. {suggest(name, choices)}")
    metric = choices[name]
    conventions = {"empty_rows": empty_rows, "absent_labels": absent_labels}
    params: dict[str, object] = {keyword: conventions[keyword] for keyword in metric.params}
    if metric.name != name:
        params["k"] = int(k)
    return replace(metric, name=name, title=metric.title.replace("@k", f"@{k}"), params=params)
