"""Fit a method on the training rows of a split, and store what it says about the test rows."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from labelfold.files import atomic_path
from labelfold.numerics.thresholds import tune_thresholds
from labelfold.pipeline.cache.receipts import facts_of
from labelfold.pipeline.config.schema import Params
from labelfold.pipeline.job import Job, digest
from labelfold.pipeline.settings import Import, Run
from labelfold.pipeline.steps.shared.cost import Cost
from labelfold.pipeline.steps.shared.imported import imported_output
from labelfold.pipeline.steps.shared.scoring import output_names
from labelfold.pipeline.steps.shared.training import Features, Training
from labelfold.pipeline.store.arrays import write_arrays
from labelfold.pipeline.store.layout import MODEL
from labelfold.pipeline.store.versions import read_json
from labelfold.selection.fitting import fit_fold, fitted, score_folds, unwrapped
from labelfold.selection.predictions import (
    as_accepted,
    opened,
    predict,
    probabilities,
    scoring_method,
)
from labelfold.selection.thresholded import Thresholded, threshold_rule
from labelfold.selection.wrappers import last_step

_TOP_FEATURES = 20
_NO_MODEL: dict[str, Any] = {"encoder": None, "preprocess": [], "model": None}
_UNTUNED = {
    "tune_seconds": 0.0,
    "tune_cpu_seconds": 0.0,
    "candidates": 0,
    "grid_size": 0,
    "failed_candidates": 0,
}


def run(job: Job[Any]) -> dict[str, Any]:
    """Write ``predictions.npz``, and note the run's provenance."""
    return _import(job) if isinstance(job.settings, Import) else _fit(job)


def _import(job: Job[Import]) -> dict[str, Any]:
    arrays, facts = imported_output(job)
    write_arrays(job.folder / "predictions.npz", arrays)
    return {"files": _store_model(job, _NO_MODEL), "code": digest(job.code), **facts}


def _fit(job: Job[Run]) -> dict[str, Any]:
    tuned, search = {}, _UNTUNED
    for tune in job.needs["tune"]:
        tuned, facts = read_json(tune.folder / "best.json")["params"], facts_of(tune)
        if facts.get("failure"):
            return mark_failed(job, facts["failure"])
        search = {name: facts[name] for name in _UNTUNED}
    training = Training.of(job)
    model, Y = training.model(tuned), training.Y
    features, n_features = training.features(training.split.train, training.split.test, Y)

    with Cost() as fitting:
        groups = training.groups(training.split.train)
        model = fitted(model, features.train, Y, groups, training.label_names)
        model = _under_study_rule(model, training, tuned)
    with Cost() as predicting:
        arrays = predict(model, features.test, Y)._asdict()
    if scoring_method(last_step(model)) == "predict_proba":
        arrays["probabilities"] = arrays["scores"]
    elif hasattr(model, "predict_proba"):
        arrays["probabilities"] = probabilities(model, features.test, Y)
    estimator = unwrapped(model)
    if hasattr(last_step(estimator), "predict_latent"):
        arrays |= _discoveries(estimator, features)
    arrays |= output_names(training.unlabelled, training.split.test, training.label_names)
    write_arrays(job.folder / "predictions.npz", arrays)
    parts = {"encoder": features.encoder, "preprocess": list(features.transformers), "model": model}
    return {
        "files": _store_model(job, parts),
        "params": json.dumps(training.entry(tuned)["params"], sort_keys=True),
        "tuned": json.dumps(tuned, sort_keys=True),
        "seed": job.settings.seed,
        "code": digest(job.code),
        "features": n_features,
        "threshold": threshold_rule(model),
        **search,
        "fit_seconds": fitting.seconds,
        "fit_cpu_seconds": fitting.cpu_seconds,
        "predict_seconds": predicting.seconds,
        "predict_cpu_seconds": predicting.cpu_seconds,
        "peak_memory_mb": fitting.memory_mb,
        **_convergence(last_step(estimator)),
    }


def mark_failed(job: Job[Any], cause: str) -> dict[str, Any]:
    """Write outputs that hold nothing, for a study that goes on after a failure."""
    write_arrays(job.folder / "predictions.npz", {})
    files, seed = _store_model(job, _NO_MODEL), getattr(job.settings, "seed", None)
    return {"files": files, "seed": seed, "code": digest(job.code), "failure": cause}


def _under_study_rule(model: Any, training: Training, tuned: Params) -> Any:
    """The fitted model with the study's threshold, which every method gets by the same steps."""
    rule, Y = training.settings.threshold, training.Y
    if not isinstance(rule, str):
        return model if rule is None else Thresholded(model, rule, rule, Y)
    split = training.split
    folds = training.folds(split.threshold_folds(rule, training.Y_seen, training.unlabelled.groups))
    if split.validation is None:
        held_out = score_folds(lambda fold: fit_fold(training.model(tuned), fold), folds)
    else:
        # The model has not seen the validation rows.
        held_out = score_folds(lambda _: model, folds)
    return Thresholded(model, rule, tune_thresholds(rule, *held_out), Y)


def _discoveries(outer: Any, features: Features) -> dict[str, np.ndarray]:
    (model, train), (_, test) = opened(outer, features.train), opened(outer, features.test)
    arrays = {
        "latent": np.asarray(model.predict_latent(as_accepted(model, test))) == 1,
        "latent_train": np.asarray(model.predict_latent(as_accepted(model, train))) == 1,
    }
    if hasattr(model, "predict_latent_scores"):
        scores = model.predict_latent_scores(as_accepted(model, test))
        arrays["latent_scores"] = np.asarray(scores, float)
    if hasattr(model, "latent_confidence_"):
        arrays["latent_confidence"] = np.asarray(model.latent_confidence_, float)
    if hasattr(model, "top_features"):
        names = features.names or None
        if model is not outer:
            names = _names_after(outer, names)
        arrays["top_features"] = np.array(json.dumps(model.top_features(_TOP_FEATURES, names)))
    if hasattr(model, "latent_names_"):
        arrays["latent_names"] = np.array(model.latent_names_, str)
    return arrays


def _names_after(wrapper: Any, names: list[str] | None) -> list[str] | None:
    """The features' names at the last step of a pipeline, if its transformers tell."""
    pipeline = getattr(wrapper, "best_estimator_", wrapper)
    try:
        for _, step in getattr(pipeline, "steps", [])[:-1]:
            if hasattr(step, "transform"):
                names = [str(name) for name in step.get_feature_names_out(names)]
    except AttributeError:
        return None
    return names


def _convergence(model: Any) -> dict[str, Any]:
    n_iter, converged = getattr(model, "n_iter_", None), getattr(model, "converged_", None)
    history = getattr(model, "objective_history_", [])
    return {
        "n_iter": None if n_iter is None else int(np.max(n_iter)),
        "converged": None if converged is None else bool(np.all(converged)),
        # A history for each label, as some methods keep, makes no single curve.
        "objective": [float(value) for value in history if np.ndim(value) == 0],
    }


def _store_model(job: Job[Any], parts: dict[str, Any]) -> list[Path]:
    path = job.folder / MODEL
    if not job.options["store_model"]:
        return []
    import joblib

    with atomic_path(path) as partial:
        joblib.dump(parts, partial)
    return [path]
