"""The discoverers that the command offers, and how far to trust their labels."""

import numpy as np
from sklearn.base import clone

from labelfold import methods
from labelfold.errors import ConfigError, suggest
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.numerics.overlap import pairwise_f1
from labelfold.typing import Floats, Labels, Matrix

_CLASS_NAMES = {"guided": "GuidedDiscovery", "dlcl": "DLCL", "nmf": "NMFDiscovery"}
_OWN_CONFIDENCE = "Confidence is the method's own measure. It ranks labels and is no probability."
_STABILITY = (
    "Confidence is how well a label comes back when the method sees only half of the rows: "
    "the F1 of its best match, averaged over both halves."
)


def make_discoverer(method: str, n_latent: int | None, seed: int) -> LabelDiscoverer:
    """A discoverer by short or class name. Without ``n_latent`` it keeps its own default."""
    by_name = _CLASS_NAMES | {name.lower(): name for name in _CLASS_NAMES.values()}
    if method.lower() not in by_name:
        raise ConfigError(f"There is no method {method!r}. {suggest(method, _CLASS_NAMES)}")
    model = getattr(methods, by_name[method.lower()])(random_state=seed)
    return model if n_latent is None else model.set_params(n_latent=n_latent)


def rate_labels(model: LabelDiscoverer, X: Matrix, Y: Labels, seed: int) -> tuple[Floats, str]:
    """A confidence from 0 to 1 for each label of a fitted model, and what it means."""
    if hasattr(model, "latent_confidence_"):
        return model.latent_confidence_, _OWN_CONFIDENCE
    members = model.predict_latent(X).astype(float)
    halves = np.array_split(np.random.default_rng(seed).permutation(len(Y)), 2)
    again = (clone(model).fit(X[half], Y[half]).predict_latent(X) for half in halves)
    best = [pairwise_f1(members, other).max(axis=1, initial=0) for other in again]
    return np.mean(best, axis=0), _STABILITY
