"""Settings that have no effect.

They are warnings and no errors, since an overlay inherits keys that its changes leave idle.
"""

from collections.abc import Iterator
from typing import Any

from labelfold.pipeline.config.schema import Scheme
from labelfold.pipeline.config.study import Study

_SPLIT_KEYS = {
    "random": {"repeats", "test_share"},
    "kfold": {"repeats", "folds"},
    "stratified": {"repeats", "folds"},
    "predefined": {"repeats"},
    "column": {"folds"},
}
_KINDS_THAT_USE = {
    "folds": ("column", "predefined"),
    "test": ("predefined",),
    "validation": ("predefined",),
}


def idle_settings(study: Study) -> list[str]:
    """A sentence for each setting that the study states and does not use."""
    found = [*_of_splits(study), *_of_methods(study), *_of_metrics(study)]
    sentences = [f"studies.{study.name}.{key} has no effect: {why}." for key, why in found]
    for name in study.datasets:
        local, kind = study.config.datasets.get(name), study.entry.splits.of(name).kind
        if local and local.embed and local.vectors:
            sentences.append(f"datasets.{name}.embed has no effect: its own vectors are used.")
        for key, needed in _KINDS_THAT_USE.items():
            if getattr(local, key, None) and kind not in needed:
                sentences.append(
                    f"datasets.{name}.{key} does not divide the rows in the study {study.name}, "
                    f"whose splits are of the kind {kind}. For that, set `kind: {needed[0]}`."
                )
    return sentences


def _of_splits(study: Study) -> Iterator[tuple[str, str]]:
    splits = study.entry.splits
    kinds = {splits.of(name).kind for name in study.entry.datasets}
    stated: list[tuple[str, Scheme, set[Any]]] = [("splits", splits, kinds)]
    for name, own in splits.per_dataset.items():
        if name in study.entry.datasets:
            stated.append((f"splits.per_dataset.{name}", own, {splits.of(name).kind}))
        else:
            yield f"splits.per_dataset.{name}", "that is none of the study's datasets"
    for place, scheme, kinds in stated:
        used = {"kind", "per_dataset"}.union(*(_SPLIT_KEYS[kind] for kind in kinds))
        for key in sorted(scheme.model_fields_set - used):
            taker = next(kind for kind, keys in _SPLIT_KEYS.items() if key in keys)
            advice = f"Set `kind: {taker}`, or `{key}: null`"
            yield f"{place}.{key}", f"the kind is {' or '.join(sorted(kinds))}. {advice}"
    if "hide" in study.entry.labels.model_fields_set and not study.hides_labels:
        yield "labels.hide", "no share in labels.known_shares is below 1"
    for name in study.entry.preprocess_dataset:
        if name not in study.entry.datasets:
            yield f"preprocess_dataset.{name}", "that is none of the study's datasets"


def _of_methods(study: Study) -> Iterator[tuple[str, str]]:
    entry = study.entry
    for name, params in entry.params.items():
        if name not in entry.methods:
            yield f"params.{name}", "that is none of the study's methods"
        elif "threshold" in params and entry.threshold is not None:
            yield f"params.{name}.threshold", "the study's threshold holds for every method"
    cells = ((method, dataset) for method in study.methods for dataset in study.datasets)
    if entry.tuning and not any(study.recipe(*cell).grid for cell in cells):
        yield "tuning", "no method has a grid"
    if entry.sweep and "tests" in entry.model_fields_set:
        yield "tests", "a sweep draws curves in place of tests"
    if "rope" in entry.tests.model_fields_set and "bayesian_signed_rank" not in entry.tests.kinds:
        yield "tests.rope", "bayesian_signed_rank is not among tests.kinds"


def _of_metrics(study: Study) -> Iterator[tuple[str, str]]:
    entry = study.entry
    latent = [metric.name for metric in study.metrics if metric.is_latent]
    if latent and not study.hides_labels:
        yield f"metrics: {', '.join(latent)}", "no share in labels.known_shares is below 1"
    if entry.ceiling and not (latent and study.hides_labels):
        yield "ceiling", "it needs hidden labels, and a metric of discovered labels"
    used = [metric for metric in (*study.metrics, study.tuning_metric) if metric]
    for key in ("empty_rows", "absent_labels"):
        if key in entry.model_fields_set and not any(key in metric.params for metric in used):
            yield key, "none of the study's metrics follows that rule"
    if entry.threshold is not None and not any(metric.takes == "predictions" for metric in used):
        yield "threshold", "it changes label sets, and none of the study's metrics measures those"
