"""Fit a method on the training rows of a split, and store what it says about the test rows."""

import json
import platform
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from labelfold.files import atomic_path
from labelfold.pipeline.cache.receipts import facts_of
from labelfold.pipeline.config.estimators import build, entries_in
from labelfold.pipeline.job import Job, digest
from labelfold.pipeline.settings import Fit
from labelfold.pipeline.steps.shared.training import Features, Training
from labelfold.pipeline.store.arrays import write_arrays
from labelfold.pipeline.store.versions import read_json
from labelfold.selection.predictions import as_accepted, fit, predict

_TOP_FEATURES = 20
_LIBRARIES = ("labelfold", "numpy", "scipy", "sklearn", "numba")


def run(job: Job[Fit]) -> dict[str, Any]:
    """Write ``predictions.npz``, and note the run's provenance."""
    training, seed = Training.of(job), job.settings.seed
    tuned, tune_seconds = {}, 0.0
    for tune in job.needs["tune"]:
        tuned = read_json(tune.folder / "best.json")["params"]
        tune_seconds = facts_of(tune)["seconds"]
    entry = training.entry(tuned)
    model = build(entry, seed)
    features, n_features = training.features(training.train, training.test, training.Y)

    started = time.perf_counter()
    fit(model, features.train, training.Y)
    fitted = time.perf_counter()
    arrays = predict(model, features.test, training.Y)._asdict()
    predicted = time.perf_counter()
    if hasattr(model, "predict_latent"):
        arrays |= _discoveries(model, features)
    write_arrays(job.folder / "predictions.npz", arrays)
    return {
        "files": _store_model(job, model, features),
        "params": json.dumps(entry["params"], sort_keys=True),
        "tuned": json.dumps(tuned, sort_keys=True),
        "seed": seed,
        "code": digest(job.code),
        "versions": json.dumps(_versions(job)),
        "features": n_features,
        "tune_seconds": tune_seconds,
        "fit_seconds": fitted - started,
        "predict_seconds": predicted - fitted,
        **_convergence(model),
    }


def _discoveries(model: Any, features: Features) -> dict[str, np.ndarray]:
    arrays = {
        "latent": np.asarray(model.predict_latent(as_accepted(model, features.test))) == 1,
        "latent_train": np.asarray(model.predict_latent(as_accepted(model, features.train))) == 1,
    }
    if hasattr(model, "predict_latent_scores"):
        scores = model.predict_latent_scores(as_accepted(model, features.test))
        arrays["latent_scores"] = np.asarray(scores, float)
    if hasattr(model, "latent_confidence_"):
        arrays["latent_confidence"] = np.asarray(model.latent_confidence_, float)
    if hasattr(model, "top_features"):
        arrays["top_features"] = np.array(
            json.dumps(model.top_features(_TOP_FEATURES, features.names))
        )
    return arrays


def _convergence(model: Any) -> dict[str, Any]:
    n_iter, converged = getattr(model, "n_iter_", None), getattr(model, "converged_", None)
    history = getattr(model, "objective_history_", [])
    return {
        "n_iter": None if n_iter is None else int(np.max(n_iter)),
        "converged": None if converged is None else bool(np.all(converged)),
        # A history for each label, as some methods keep, makes no single curve.
        "objective": [float(value) for value in history if np.ndim(value) == 0],
    }


def _versions(job: Job[Fit]) -> dict[str, str]:
    named = sorted({entry["class"].partition(".")[0] for entry in entries_in(job.settings)})
    found = {
        name: getattr(sys.modules.get(name), "__version__", "") for name in (*_LIBRARIES, *named)
    }
    return {"python": platform.python_version()} | {n: str(v) for n, v in found.items() if v}


def _store_model(job: Job[Fit], model: Any, features: Features) -> list[Path]:
    path = job.folder / "model.joblib"
    path.unlink(missing_ok=True)
    if not job.settings.store_model:
        return []
    import joblib

    parts = {"encoder": features.encoder, "preprocess": list(features.transformers), "model": model}
    with atomic_path(path) as partial:
        joblib.dump(parts, partial)
    return [path]
