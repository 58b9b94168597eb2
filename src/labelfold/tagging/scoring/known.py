"""The model of the known tags, and its probabilities for rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.data.tag_list import TagEntry, TagList
from labelfold.features import FeatureEncoder, SentenceEmbedder, Texts
from labelfold.methods import KernelStack
from labelfold.stats.intervals import GroupSums, sums_above_steps
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.typing import Floats, Integers

# A fit holds float arrays of rows by tags. Rows beyond these limits are only predicted.
_MAX_ROWS = 50_000
_MAX_CELLS = 25_000_000
MAX_TAGS = 2000
_CELLS_PER_CHUNK = 5_000_000
# Lower probabilities are not kept, unless the row has the tag.
FLOOR = 0.02
_THRESHOLDS = np.linspace(FLOOR, 1, 99)[:-1]
# Of two-sided intervals, whose lower bounds hold with a chance of 75%, 99.5% and 95%.
_LENIENT, _STRICT, _LEVEL_OF_ALL = 0.5, 0.99, 0.9


@dataclass(frozen=True, eq=False)
class KnownModel:
    """A KernelStack on the texts and the columns beside them, or on all columns encoded.

    Attributes
    ----------
    outputs : list of list of str
        The tag ids that each output stands for.
    precisions : ndarray of shape (n_outputs, n_thresholds)
        The ``assured_precisions`` above each of a grid of thresholds.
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
    ) -> tuple[Self, sparse.csr_array, Integers]:
        """The model, each row's probabilities from a model that did not see it, and its group.

        A row that was not trained on has the group -1. It measures nothing, since the model may
        have seen a near-duplicate.
        """
        limit = training_limit(Y.shape[1])
        train = np.arange(len(rows)) if len(rows) <= limit else rows.sample(limit)
        training = rows.take(train)
        encoder = None if rows.text_names else FeatureEncoder(rows.raw_names).fit(training.raw)
        labels = pd.DataFrame(Y[train].toarray(), columns=[tag.name for tag in tags])
        # Without parents: those may be changed after the fit, so the combiner looks after them.
        wordings = {tag.name: TagEntry(tag.title or None, tag.description or None) for tag in tags}
        stack = KernelStack(embedder, tag_list=TagList(wordings), random_state=seed)
        stack.fit(_inputs(encoder, training), labels, None if groups is None else groups[train])
        held_out = _held_out(stack, encoder, rows, Y, train)
        precisions = assured_precisions(held_out[train], Y[train], stack.groups_)
        left_out_with = np.full(len(rows), -1)
        left_out_with[train] = stack.groups_
        del stack.oof_proba_, stack.groups_
        # Rows bring their vectors, and the folder records where those come from.
        stack.embedder = stack.tag_list = None
        outputs = [[t.id for t in tag.group if t.scorer is None] or [tag.id] for tag in tags]
        return cls(encoder, stack, outputs, precisions), held_out, left_out_with

    @cached_property
    def output_of(self) -> dict[str, int]:
        return {tag_id: output for output, ids in enumerate(self.outputs) for tag_id in ids}

    def probabilities(self, rows: Rows) -> Floats:
        return self.stack.predict_proba(_inputs(self.encoder, rows))

    def likely(self, rows: Rows) -> sparse.csr_array:
        """The ``above_floor`` probabilities of one row or more, in memory that few tags need."""
        chunks = rows.chunks(_rows_per_chunk(len(self.outputs)))
        return sparse.vstack([above_floor(self.probabilities(each)) for each in chunks], "csr")

    def thresholds_for(self, precision: float) -> Floats:
        """For each output, the lowest threshold that assures this precision, or else infinity."""
        return lowest_thresholds(self.precisions, self.stack.thresholds_, precision)

    @property
    def usual_precisions(self) -> Floats:
        """The precision that each output is assured of at its usual threshold."""
        steps = np.searchsorted(_THRESHOLDS[:-1], self.stack.thresholds_)
        return self.precisions[np.arange(len(steps)), steps]


def above_floor(probabilities: Floats) -> sparse.csr_array:
    return sparse.csr_array(probabilities * (probabilities >= FLOOR))


def lowest_thresholds(assured: Floats, usual: Floats, precision: float) -> Floats:
    """From ``assured_precisions``. None lies below the ``usual`` one."""
    reached = (assured >= precision) & (usual[:, None] <= _THRESHOLDS)
    return np.where(reached.any(axis=1), _THRESHOLDS[reached.argmax(axis=1)], np.inf)


def training_limit(n_tags: int) -> int:
    """The most rows that a model is fitted on."""
    return min(_MAX_ROWS, _MAX_CELLS // min(max(n_tags, 1), MAX_TAGS))


def most_frequent(Y: sparse.csr_array, tags: list[Tag]) -> tuple[sparse.csr_array, list[Tag]]:
    """The tags that get a model, with their columns."""
    kept = np.sort(np.argsort(-Y.sum(axis=0), kind="stable")[:MAX_TAGS])
    return Y[:, kept], [tags[j] for j in kept]


def _rows_per_chunk(n_outputs: int) -> int:
    return max(1, min(20_000, _CELLS_PER_CHUNK // n_outputs))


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
    size, chunks = _rows_per_chunk(Y.shape[1]), []
    for start in range(0, len(rows), size):
        places = place[start : start + size]
        chances = stack.oof_proba_[places]
        if len(unseen := np.flatnonzero(places < 0)):
            chances[unseen] = stack.predict_proba(_inputs(encoder, rows.take(start + unseen)))
        kept = (chances >= FLOOR) | (Y[start : start + size].toarray() > 0)
        chunks.append(sparse.csr_array(np.clip(chances, 1e-6, 1 - 1e-6) * kept))
    return sparse.vstack(chunks, format="csr")


def assured_precisions(held_out: sparse.csr_array, Y: sparse.csr_array, groups: Integers) -> Floats:
    """For each output and threshold, a precision that new rows can be expected to reach.

    The lowest threshold that looks precise enough is often just lucky. So each figure is a
    lower bound: a strict one, or a lenient one as far as all tags together bear it out, which luck
    hardly moves. It never exceeds the mean probability, which ignores the rows' own tags.
    """
    pairs, shape = held_out.astype(float).tocoo(), (Y.shape[1], len(_THRESHOLDS))
    heights = np.searchsorted(_THRESHOLDS, pairs.data)
    trials = Y.astype(bool).toarray()[pairs.coords], heights, groups[pairs.row]
    each = GroupSums.above_steps(*trials, pairs.col, shape)
    together = GroupSums.above_steps(*trials, 0 * pairs.col, (1, shape[1])).low(_LEVEL_OF_ALL)
    expected = sums_above_steps(pairs.data, heights, pairs.col, shape) / np.maximum(each.trials, 1)
    return np.clip(together, each.low(_STRICT), each.low(_LENIENT)).clip(max=expected)
