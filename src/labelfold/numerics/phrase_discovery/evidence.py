"""What the known labels say about each candidate."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.large.sparse_product import as_factor
from labelfold.numerics.overlap import f1_of_counts
from labelfold.numerics.phrase_discovery.candidates import CLUSTER, Pool, set_f1
from labelfold.numerics.phrase_discovery.space import TINY, Space
from labelfold.numerics.phrase_discovery.traits import Phrases, phrase_likeness, standardised
from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Booleans, Floats, Integers, Labels

NEIGHBOUR_F1 = 0.3
# Average rows that are added to a candidate's own, to steady the small ones.
SMOOTHING = 10.0


class NameMatch(NamedTuple):
    """Phrases by labels: how each phrase compares with each label's name."""

    # The share of the phrase's stems that the name holds.
    inside: Floats
    # The share of the stems of either that both hold.
    same: Floats
    cosine: Floats | None


class _View(NamedTuple):
    """The data as it looks when only some labels and rows are seen."""

    labels: Integers
    rows: Booleans
    Y: Floats
    members: sparse.csr_array
    holders: sparse.csr_array
    sizes: Floats
    label_sizes: Floats


class Evidence:
    """Describes candidates against any part of the known labels, so that the rest can be hidden."""

    def __init__(
        self, space: Space, phrases: Phrases, pool: Pool, Y: Labels, names: NameMatch
    ) -> None:
        self._space, self._phrases, self._pool, self._names = space, phrases, pool, names
        self.Y, self.members = Y.astype(np.float32), pool.scorers.members
        self._likeness = phrase_likeness(space, phrases)
        centres = unit_rows(self.members @ space.rows)
        self._cosines = centres @ unit_rows(self.Y.T @ space.rows).T
        near = sparse.csr_array(pool.agreement * (pool.agreement > NEIGHBOUR_F1)).power(2)
        self._neighbours = sparse.csr_array(near / near.sum(axis=1)[:, None])

    def f1(self, labels: Integers, rows: Booleans) -> Floats:
        """Candidates by these labels: their F1 on these rows."""
        return set_f1(self.members[:, rows], self.Y[rows][:, labels])

    def describe(self, labels: Integers, rows: Booleans) -> dict[str, Floats]:
        """The descriptors by name. There are none without labels."""
        Y = self.Y[rows][:, labels]
        if not Y.any():
            return {}
        members, holders = self.members[:, rows], self._phrases.holders[:, rows]
        sizes, label_sizes = np.maximum(members.sum(axis=1), 1), np.maximum(Y.sum(axis=0), 1)
        view = _View(labels, rows, Y, members, holders, sizes, label_sizes)
        phrase_f1 = set_f1(holders, Y)
        by_phrase = self._resemblance(view, phrase_f1) | self._naming(labels)
        descriptors = {name: values[self._pool.phrase] for name, values in by_phrase.items()}
        return descriptors | self._shortage(view) | self._overlap(view) | self._fit_in(view)

    def _shortage(self, view: _View) -> dict[str, Floats]:
        """The rows of a missing label have fewer labels than they should."""
        counts, n_rows = view.Y.sum(axis=1), len(view.Y)
        shortage = standardised(1 / (1 + counts))
        everywhere = np.zeros((len(view.rows), 1), np.float32)
        everywhere[view.rows, 0] = shortage
        expected = (self._space.rows @ self._space.regress(everywhere))[view.rows, 0]
        # How many labels the rows have that share a label with this one.
        usual = view.Y @ (view.Y.T @ counts / view.label_sizes) / np.maximum(counts, 1)
        by_row = [shortage, shortage - expected, usual - counts, 1.0 * (counts == 0)]
        totals = view.members @ np.column_stack([standardised(values) for values in by_row])
        means = totals.T / (view.sizes + SMOOTHING)
        t = np.arcsinh(totals.T / np.sqrt(view.sizes * (1 - view.sizes / (n_rows + 1))) / 2)
        near = self._neighbours
        return {
            "shortage_t": t[0],
            "clear_shortage": np.maximum(t[0] - 1, 0),
            "phrase_shortage_t": self._best_reading(t[0]),
            "shortage_peak": means[0]
            - np.maximum.reduceat(means[0, near.indices], near.indptr[:-1]),
            "unexpected_shortage": means[1],
            "unexpected_shortage_t": t[1],
            "shortage_for_labels": means[2],
            "unlabelled": means[3],
        }

    def _overlap(self, view: _View) -> dict[str, Floats]:
        """A label goes with some other labels and shuns the rest, but repeats none."""
        shared, sizes, n_rows = as_factor(view.members) @ view.Y, view.sizes[:, None], len(view.Y)
        f1 = f1_of_counts(shared, sizes + view.label_sizes)
        best = f1.max(axis=1)
        # 1 for the candidate that matches some label better than any other does.
        stands_for = np.square((f1 / np.maximum(f1.max(axis=0), 0.15)).max(axis=1))
        rates = view.label_sizes / n_rows
        inside = (shared + 5 * rates) / (sizes + 5)
        divergence = (inside * np.log(inside / rates) - inside + rates).sum(axis=1) / rates.sum()
        excess = shared - sizes * rates
        gram = view.Y.T @ view.Y - n_rows * np.outer(rates, rates) + 5 * np.eye(len(rates))
        explained = (excess @ np.linalg.inv(gram).astype(np.float32) * excess).sum(axis=1)
        variation = view.sizes * (1 - view.sizes / (n_rows + 1))
        return {
            "repeats": -np.log(1.05 - best),
            "phrase_repeats": np.maximum(self._best_reading(best) - 0.35, 0),
            "neighbours_repeat": self._neighbours @ best,
            "nearly_stands_for": stands_for,
            "stands_for": -np.log(1.1 - stands_for),
            "inside_known": (shared / (sizes + 3)).max(axis=1),
            "overlaps": np.sqrt(np.maximum(np.square(f1).sum(axis=1) - np.square(best), 0)),
            "specificity": np.log(0.05 + divergence),
            "explained": np.sqrt(np.clip(explained / variation, 0, 1)),
        }

    def _fit_in(self, view: _View) -> dict[str, Floats]:
        """A missing label is about as large as the known ones, and lies among them."""
        log_sizes = np.log(view.sizes)
        small = np.log(np.maximum(np.quantile(view.label_sizes, 0.1), len(view.Y) / 300))
        n_holders = np.maximum(view.holders.sum(axis=1), 1)[self._pool.phrase]
        return {
            "usual_size": _log_density(log_sizes, np.log(view.label_sizes)),
            "too_small": np.maximum(small - log_sizes, 0),
            "phrase_too_rare": np.maximum(small + 0.2 - np.log(n_holders), 0),
            "near_known": _runners_up(self._cosines[:, view.labels]),
        }

    def _resemblance(self, view: _View, phrase_f1: Floats) -> dict[str, Floats]:
        """For each phrase, how like it is to the phrases that match the known labels best."""
        matching, quality = phrase_f1.argmax(axis=0), phrase_f1.max(axis=0) + TINY
        likeness = self._likeness[:, matching]
        log_sizes = np.log(np.maximum(view.holders.sum(axis=1), 1))
        return {
            "holders_repeat": phrase_f1.max(axis=1),
            "phrase_likeness": np.average(likeness, axis=1, weights=quality),
            "nearest_phrase": likeness.max(axis=1),
            "near_phrases": _runners_up(likeness),
            "usual_phrase_size": _log_density(log_sizes, log_sizes[matching], quality),
        }

    def _naming(self, labels: Integers) -> dict[str, Floats]:
        """For each phrase, how like it is to the known labels' names."""
        same = self._names.same[:, labels].max(axis=1)
        descriptors = {
            "in_a_name": self._names.inside[:, labels].max(axis=1),
            "like_a_name": same,
            "is_a_name": 1.0 * (same == 1),
        }
        vectors = self._phrases.vectors
        if self._names.cosine is not None and vectors is not None:
            cosines = self._names.cosine[:, labels]
            descriptors |= {
                "synonym_of_name": np.maximum(cosines.max(axis=1) - 0.6, 0),
                "near_names": _runners_up(cosines),
                "name_likeness": cosines.mean(axis=1) - vectors @ vectors.mean(axis=0),
            }
        return descriptors

    def _best_reading(self, values: Floats) -> Floats:
        """The highest value among the readings of each candidate's phrase."""
        phrase, is_cluster = self._pool.phrase, self._pool.reading == CLUSTER
        highest = np.full(len(self._phrases.terms), -np.inf)
        np.maximum.at(highest, phrase[~is_cluster], values[~is_cluster])
        return np.where(is_cluster, values, highest[phrase])


def _runners_up(likeness: Floats) -> Floats:
    """The mean of each row's second to fourth largest values. The largest may be a repeat."""
    return np.sort(likeness, axis=1)[:, -4:-1].sum(axis=1) / 3


def _log_density(points: Floats, examples: Floats, weights: Floats | None = None) -> Floats:
    kernels = np.exp(-2 * np.square(points[:, None] - examples))
    return np.log(0.02 + np.average(kernels, axis=1, weights=weights))
