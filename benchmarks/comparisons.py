"""Which work is compared with which, the ratio aimed at, and when two results agree."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from benchmarks import work
from benchmarks.datasets import split
from benchmarks.measure import Setup
from labelfold.metrics import average_precision, micro_f1

DLCL_DATASETS = ("stackex_cs", "stackex_cooking", "bibtex", "corel16k001")
# With the first, the learner takes most of the time; with the second, the wrapper does.
LEARNERS = {"logistic": LogisticRegression(), "bayes": MultinomialNB(alpha=0.01)}


def largest_gap(ours, theirs):
    return float(np.abs(np.subtract(ours, theirs)).max())


def metric_gap(metric, ours, theirs):
    Y = split("bibtex").Y_test
    return abs(metric(Y, ours) - metric(Y, theirs))


def table_gap(features_and_labels, table):
    return float(abs(sparse.hstack(list(map(sparse.csr_array, features_and_labels))) - table).max())


class Comparison(NamedTuple):
    """``target`` is for the baseline's time over ours."""

    ours: Setup
    baseline: Setup
    target: float
    tolerance: float
    gap: Callable[[Any, Any], float] = largest_gap


COMPARISONS = {
    **{
        f"dlcl/{name}": Comparison(
            partial(work.dlcl, name), partial(work.dlcl_transcription, name), 15, 1e-3
        )
        for name in DLCL_DATASETS
    },
    "dlcl_grid": Comparison(work.dlcl_grid, work.dlcl_transcription_grid, 20, 1e-3),
    # The peer counts a training row among its own neighbours, so the scores differ.
    "mlknn": Comparison(
        work.mlknn, work.mlknn_peer, 12, 0.03, partial(metric_gap, average_precision)
    ),
    "mlknn_grid": Comparison(work.mlknn_grid, work.mlknn, 1 / 1.5, 0),
    "ridge_grid": Comparison(work.ridge_grid, work.ridge_grid_peer, 3, 1e-9),
    **{
        f"chain/{name}": Comparison(
            partial(work.chain, learner), partial(work.chain_peer, learner), 1.5, 0
        )
        for name, learner in LEARNERS.items()
    },
    # The two sides draw different label subsets.
    **{
        f"rakel/{name}": Comparison(
            partial(work.rakel, learner),
            partial(work.rakel_peer, learner),
            1.5,
            0.02,
            partial(metric_gap, micro_f1),
        )
        for name, learner in LEARNERS.items()
    },
    "metrics": Comparison(work.ranking_metrics, work.ranking_metrics_peer, 10, 1e-9),
    "arff": Comparison(work.arff, work.arff_peer, 3, 0, table_gap),
}
