"""The discoverers that the command offers, and how far to trust their labels."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from labelfold import methods
from labelfold.errors import ConfigError, suggest
from labelfold.features import FeatureEncoder, Texts
from labelfold.methods.phrase_discovery import TextLabel
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.numerics.overlap import pairwise_f1
from labelfold.selection.splits import split_rows
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import FeatureLabel, FeatureModel, Scorer
from labelfold.tagging.scoring.known import training_limit
from labelfold.tagging.store.fit import Settings
from labelfold.typing import Booleans, Floats, Labels, Matrix

PHRASES = "PhraseDiscovery"
MIN_ROWS = 4
N_TO_REVIEW = 20

_CLASS_NAMES = {
    "phrases": PHRASES,
    "guided": "GuidedDiscovery",
    "dlcl": "DLCL",
    "nmf": "NMFDiscovery",
}
_N_FEATURES = 10
# A word is typical of a label if it is this many times as frequent inside as outside.
_MIN_LIFT = 2
_CHANCE = (
    "Confidence estimates the chance that a label is a real tag. It is learnt by hiding known "
    "tags and seeking them."
)
_OWN_CONFIDENCE = "Confidence is the method's own measure. It ranks labels and is no probability."
_STABILITY = (
    "Confidence is how well a label comes back when the method sees only half of the rows: "
    "the F1 of its best match, averaged over both halves."
)


class Candidate(NamedTuple):
    """A proposal that has no id yet."""

    name: str
    words: list[str]
    confidence: float
    doubtful: bool
    scorer: Scorer


class Found(NamedTuple):
    """The best candidate is first. ``n_wanted`` of them are to be listed."""

    candidates: list[Candidate]
    n_wanted: int
    advice: list[str]


def class_name(method: str) -> str:
    """A discoverer's class, by its short name or its own."""
    by_name = _CLASS_NAMES | {name.lower(): name for name in _CLASS_NAMES.values()}
    if method.lower() not in by_name:
        raise ConfigError(f"There is no method {method!r}. {suggest(method, _CLASS_NAMES)}")
    return by_name[method.lower()]


def confidence_meaning(method: str | None) -> str:
    meanings = {PHRASES: _CHANCE, "DLCL": _STABILITY, "NMFDiscovery": _STABILITY}
    return meanings.get(method or "", _OWN_CONFIDENCE)


def label_search(
    settings: Settings,
    rows: Rows,
    Y: sparse.csr_array,
    names: Sequence[str],
    settled: Mapping[str, Sequence[Scorer]],
    spare: int,
) -> Callable[[], Found]:
    """A search for labels beyond the known ones in ``Y``, which another process can carry out.

    PhraseDiscovery takes the ``settled`` labels by its keywords, and adds ``spare`` proposals.
    """
    limit = training_limit(len(names))
    chosen = rows.sample(limit)
    if len(rows) <= limit and (not rows.text_names or len(chosen) < MIN_ROWS):
        chosen = np.arange(len(rows))
    else:
        # A repeated text counts once, with the tags of all its copies.
        Y = rows.copies()[chosen] @ Y > 0
    rows, labels = rows.take(chosen), Y.astype(np.int8).toarray()
    if settings.method != PHRASES:
        return partial(_from_features, settings, rows, labels)
    texts, known = Texts(rows.texts, rows.vectors), pd.DataFrame(labels, columns=list(names))
    judged = {key: [s for s in each if isinstance(s, TextLabel)] for key, each in settled.items()}
    return partial(_from_phrases, settings, texts, known, judged, spare)


def _from_phrases(
    settings: Settings, texts: Texts, known: pd.DataFrame, judged: Mapping[str, Any], spare: int
) -> Found:
    n_wanted = settings.n_latent or N_TO_REVIEW
    # Another model predicts the known tags, so no threshold needs tuning.
    model = methods.PhraseDiscovery(
        n_wanted + spare, embedder=settings.embedder(), threshold=0.5, random_state=settings.seed
    ).fit(texts, known, **judged)
    found = zip(model.latent_labels_, model.latent_confidence_, model.latent_doubtful_, strict=True)
    proposals = [
        Candidate(label.name, list(label.phrases), float(confidence), bool(doubtful), label)
        for label, confidence, doubtful in found
    ]
    return Found(proposals, n_wanted, [])


def _from_features(settings: Settings, rows: Rows, Y: Labels) -> Found:
    model = getattr(methods, str(settings.method))(random_state=settings.seed)
    if settings.n_latent:
        model.set_params(n_latent=min(settings.n_latent, len(rows)))
    encoder = FeatureEncoder(rows.raw_names, plain_words=True)
    X = encoder.fit_transform(rows.raw)
    # These methods set a constant label aside, so one stands in when no label is known.
    Y = Y if Y.shape[1] else np.zeros((len(Y), 1), np.int8)
    members = model.fit(X, Y).predict_latent(X).astype(bool)
    scaling, margins = model.latent_margins()
    confidence = _confidence(model, X, Y, members, settings.seed)
    scaled = FeatureModel.of_margins(encoder, scaling, margins, X)
    names = encoder.get_feature_names_out()
    sizes, proposals = members.sum(axis=0), []
    for k in np.lexsort((-sizes, -confidence)).tolist():
        # A label that holds no row, or every row, says nothing.
        if 0 < sizes[k] < len(rows):
            words = [str(names[i]) for i in _top_features(model.latent_coef_[k], X, members[:, k])]
            name, scorer = " / ".join(words[:3]) or "unnamed", FeatureLabel(scaled, k)
            proposals.append(Candidate(name, words, float(confidence[k]), False, scorer))
    advice = []
    if 0 < len(proposals) < model.n_latent_:
        dropped = model.n_latent_ - len(proposals)
        advice.append(
            f"{dropped} of {model.n_latent_} labels held no row or all, and are left out."
        )
    if settings.n_latent is None:
        advice.append(_meaning_of_auto(model, len(rows)))
    return Found(proposals, len(proposals), advice)


def _confidence(
    model: LabelDiscoverer, X: Matrix, Y: Labels, members: Booleans, seed: int
) -> Floats:
    if hasattr(model, "latent_confidence_"):
        return model.latent_confidence_
    halves = (half for half, _ in split_rows(Y, 2, seed))
    again = (clone(model).fit(X[half], Y[half]).predict_latent(X) for half in halves)
    return np.mean([pairwise_f1(members, other).max(axis=1, initial=0) for other in again], axis=0)


def _top_features(weights: Floats, X: Matrix, inside: Booleans) -> list[int]:
    """The features of greatest weight.

    Sparse features must also be typical of the label, which keeps out the words that occur
    everywhere, in whatever language.
    """
    best = np.argsort(-weights, kind="stable")[: 3 * _N_FEATURES]
    best = best[weights[best] > 0]
    if not isinstance(X, np.ndarray):
        values = abs(X[:, best])
        typical = values[inside].mean(axis=0) > _MIN_LIFT * values[~inside].mean(axis=0)
        best = best[typical] if typical.any() else best
    return best[:_N_FEATURES].tolist()


def _meaning_of_auto(model: LabelDiscoverer, n_rows: int) -> str:
    if (default := model.get_params()["n_latent"]) != "auto":
        name = type(model).__name__
        return f"{name} cannot choose how many labels to seek, so --n-latent auto is {default}."
    more = min(N_TO_REVIEW * (1 + model.n_latent_ // N_TO_REVIEW), n_rows)
    return f"--n-latent auto is cautious on real data. To see more, try --n-latent {more}."
