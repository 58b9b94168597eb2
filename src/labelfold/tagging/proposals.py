"""Describe discovered labels so that a person can judge them."""

from collections.abc import Sequence

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.tagging.rows import Rows
from labelfold.tagging.views.page import Example, ProposedLabel, RelatedTag
from labelfold.typing import Booleans, Floats, Matrix

_N_FEATURES = 10
_N_EXAMPLES = 5
_N_RELATED = 3
# A word or tag is typical of a label if it is this many times as frequent inside as outside.
_MIN_LIFT = 2
_MIN_RELATED_SHARE = 0.1


def propose_labels(
    model: LabelDiscoverer, X: Matrix, names: Sequence[str], data: Dataset, confidence: Floats
) -> dict[int, ProposedLabel]:
    """The model's labels by their column, the most confident first.

    A label that holds no row, or every row, says nothing and is left out.
    """
    scores = model.predict_latent_scores(X)
    members = model.predict_latent(X).astype(bool)
    sizes = members.sum(axis=0)
    useful = [int(k) for k in np.lexsort((-sizes, -confidence)) if 0 < sizes[k] < len(members)]
    rows = Rows(data)
    return {
        k: ProposedLabel(
            name=f"new_{rank}",
            top_features=[names[i] for i in _top_features(model.latent_coef_[k], X, members[:, k])],
            size=int(sizes[k]),
            n_untagged=int((~data.Y[members[:, k]].any(axis=1)).sum()),
            confidence=float(confidence[k]),
            related=_related_tags(data, members[:, k]),
            examples=_examples(rows, scores[:, k], members[:, k]),
        )
        for rank, k in enumerate(useful, start=1)
    }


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


def _related_tags(data: Dataset, inside: Booleans) -> list[RelatedTag]:
    shares, elsewhere = data.Y[inside].mean(axis=0), data.Y[~inside].mean(axis=0)
    related = np.flatnonzero((shares >= _MIN_RELATED_SHARE) & (shares > _MIN_LIFT * elsewhere))
    return [
        RelatedTag(data.label_names[tag], float(shares[tag]), float(data.Y[:, tag].mean()))
        for tag in sorted(related, key=lambda tag: -shares[tag])[:_N_RELATED]
    ]


def _examples(rows: Rows, scores: Floats, inside: Booleans) -> list[Example]:
    """Members at even steps of rank, since the strongest alone would flatter the label."""
    members = np.flatnonzero(inside)
    ranked = members[np.argsort(-scores[members], kind="stable")]
    steps = np.unique(np.linspace(0, len(ranked) - 1, _N_EXAMPLES).round().astype(int))
    return [rows.example(row) for row in ranked[steps]]
