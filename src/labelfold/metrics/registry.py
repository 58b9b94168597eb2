"""What config, scoring and reports need to know about each metric, without importing any."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Takes: TypeAlias = Literal["scores", "predictions", "latent", "latent_with_training"]


@dataclass(frozen=True)
class Metric:
    """A metric's record.

    Attributes
    ----------
    name : str
        Its name in config, in results and in ``labelfold.metrics``.
    title : str
    function : str
        The dotted path of the function in its defining module.
    takes : str
        "scores" or "predictions" beside the true labels; "latent" for hidden and discovered
        labels of the test rows; "latent_with_training" for those of the training rows too.
    higher_is_better : bool
    has_empty_rows : bool
        Whether the function accepts the keyword ``empty_rows``.
    """

    name: str
    title: str
    function: str
    takes: Takes
    higher_is_better: bool
    has_empty_rows: bool = False

    @property
    def is_latent(self) -> bool:
        """Whether it measures discovered labels rather than known ones."""
        return self.takes in ("latent", "latent_with_training")


def _metric(name: str, title: str, takes: Takes, *, higher: bool, rows: bool = False) -> Metric:
    package = {"scores": "ranking", "predictions": "bipartition"}.get(takes, "latent")
    return Metric(name, title, f"labelfold.metrics.{package}.{name}.{name}", takes, higher, rows)


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        _metric("hamming_loss", "Hamming loss", "predictions", higher=False),
        _metric("subset_accuracy", "Subset accuracy", "predictions", higher=True),
        _metric("macro_f1", "Macro F1", "predictions", higher=True),
        _metric("micro_f1", "Micro F1", "predictions", higher=True),
        _metric("average_precision", "Average precision", "scores", higher=True, rows=True),
        _metric("one_error", "One-error", "scores", higher=False, rows=True),
        _metric("ranking_loss", "Ranking loss", "scores", higher=False, rows=True),
        _metric("coverage", "Coverage", "scores", higher=False, rows=True),
        _metric("macro_auc", "Macro AUC", "scores", higher=True),
        _metric("instance_auc", "Instance AUC", "scores", higher=True, rows=True),
        _metric("f_novel", "F-novel", "latent", higher=True),
        _metric("matched_f1", "Matched F1", "latent_with_training", higher=True),
    )
}
