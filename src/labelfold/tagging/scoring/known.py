"""The model of the known tags, and its probabilities for rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.features import FeatureEncoder, SentenceEmbedder, Texts
from labelfold.methods import KernelStack
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.typing import Floats

# A fit holds float arrays of rows by tags. Rows beyond these limits are only predicted.
_MAX_ROWS = 50_000
_MAX_CELLS = 25_000_000
MAX_TAGS = 2000
_CELLS_PER_CHUNK = 5_000_000
# Lower probabilities are not kept, unless the row has the tag.
FLOOR = 0.02
_THRESHOLDS = np.linspace(FLOOR, 1, 99)[:-1]


@dataclass(frozen=True, eq=False)
class KnownModel:
    """A KernelStack on the texts and the columns beside them, or on all columns encoded.

    Attributes
    ----------
    outputs : list of list of str
        The tag ids that each output stands for.
    precisions : ndarray of shape (n_outputs, n_thresholds)
        The held-out precision above each of a grid of thresholds.
    """

    encoder: FeatureEncoder | None
    stack: KernelStack
    outputs: list[list[str]]
    precisions: Floats

    @classmethod
    def fit(
        cls,
        rows: Rows,
        Y: sparse.csr_array,
        tags: Sequence[Tag],
        embedder: SentenceEmbedder | None,
        seed: int,
        groups: np.ndarray | None = None,
    ) -> tuple[Self, sparse.csr_array]:
        """The model, and for each row the probabilities of a model that did not see that row."""
        limit = training_limit(Y.shape[1])
        train = np.arange(len(rows)) if len(rows) <= limit else rows.sample(limit)
        training = rows.take(train)
        encoder = None if rows.text_names else FeatureEncoder(rows.raw_names).fit(training.raw)
        labels = pd.DataFrame(Y[train].toarray(), columns=[tag.name for tag in tags])
        stack = KernelStack(embedder, random_state=seed)
        stack.fit(_inputs(encoder, training), labels, None if groups is None else groups[train])
        held_out = _held_out(stack, encoder, rows, Y, train)
        del stack.oof_proba_, stack.groups_
        # Rows bring their vectors, and the folder records where those come from.
        stack.embedder = None
        outputs = [[t.id for t in tag.group if t.scorer is None] or [tag.id] for tag in tags]
        return cls(encoder, stack, outputs, _precisions(held_out, Y)), held_out

    @cached_property
    def output_of(self) -> dict[str, int]:
        return {tag_id: output for output, ids in enumerate(self.outputs) for tag_id in ids}

    def probabilities(self, rows: Rows) -> Floats:
        return self.stack.predict_proba(_inputs(self.encoder, rows))

    def thresholds_for(self, precision: float) -> Floats:
        """For each output, the lowest threshold that reached this precision, or else infinity."""
        reached = (self.precisions >= precision) & (self.stack.thresholds_[:, None] <= _THRESHOLDS)
        return np.where(reached.any(axis=1), _THRESHOLDS[reached.argmax(axis=1)], np.inf)


def training_limit(n_tags: int) -> int:
    """The most rows that a model is fitted on."""
    return min(_MAX_ROWS, _MAX_CELLS // min(max(n_tags, 1), MAX_TAGS))


def most_frequent(Y: sparse.csr_array, tags: list[Tag]) -> tuple[sparse.csr_array, list[Tag]]:
    """The tags that get a model, with their columns."""
    kept = np.sort(np.argsort(-Y.sum(axis=0), kind="stable")[:MAX_TAGS])
    return Y[:, kept], [tags[j] for j in kept]


def _inputs(encoder: FeatureEncoder | None, rows: Rows) -> Any:
    if encoder is not None:
        return encoder.transform(rows.raw)
    columns = None if rows.only_text else rows.raw.drop(columns=rows.text_names)
    return Texts(rows.texts, rows.vectors, columns)


def _held_out(
    stack: KernelStack,
    encoder: FeatureEncoder | None,
    rows: Rows,
    Y: sparse.csr_array,
    train: np.ndarray,
) -> sparse.csr_array:
    """A repeat of a training row gets that row's probabilities, since the model has seen it."""
    place = np.full(len(rows), -1)
    place[train] = np.arange(len(train))
    place = np.where(place < 0, place[rows.originals], place)
    size, chunks = max(1, min(20_000, _CELLS_PER_CHUNK // Y.shape[1])), []
    for start in range(0, len(rows), size):
        places = place[start : start + size]
        chances = stack.oof_proba_[places]
        if len(unseen := np.flatnonzero(places < 0)):
            chances[unseen] = stack.predict_proba(_inputs(encoder, rows.take(start + unseen)))
        kept = (chances >= FLOOR) | (Y[start : start + size].toarray() > 0)
        chunks.append(sparse.csr_array(np.clip(chances, 1e-6, 1 - 1e-6) * kept))
    return sparse.vstack(chunks, format="csr")


def _precisions(held_out: sparse.csr_array, Y: sparse.csr_array) -> Floats:
    pairs = held_out.tocoo()
    bins = np.searchsorted(_THRESHOLDS, pairs.data)
    counts = np.zeros((2, Y.shape[1], len(_THRESHOLDS) + 1))
    np.add.at(counts, (Y[pairs.row, pairs.col], pairs.col, bins), 1)
    misses, hits = np.cumsum(counts[..., ::-1], axis=2)[..., ::-1][..., 1:]
    # One more miss, so that a few lucky rows do not pass for a high precision.
    return hits / (hits + misses + 1)
