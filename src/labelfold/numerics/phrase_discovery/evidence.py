"""What the known labels say about each candidate."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.large.sparse_product import as_factor
from labelfold.numerics.overlap import beyond_chance, chance_f1, f1_of_counts
from labelfold.numerics.phrase_discovery.candidates import KINDS, Pool, set_kappa
from labelfold.numerics.phrase_discovery.space import TINY, Space
from labelfold.numerics.phrase_discovery.traits import (
    Phrases,
    log_density,
    phrase_likeness,
    standardised,
)
from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Booleans, Floats, Integers, Labels

NEIGHBOUR_KAPPA = 0.3
# Average rows that are added to a candidate's own, to steady the small ones.
SMOOTHING = 10.0
# A label implies another if this share of its rows has that one too.
IMPLIES, MIN_CHILD_ROWS = 0.95, 5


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
    # The same as a sparse matrix, and how many rows each two labels share.
    marks: sparse.csr_array
    together: Floats
    members: sparse.csr_array
    holders: sparse.csr_array
    sizes: Floats
    label_sizes: Floats
    # Candidates by labels: their rows in common, their F1, and that corrected for chance.
    shared: Floats
    f1: Floats
    kappa: Floats


class Evidence:
    """Describes candidates against any part of the known labels, so that the rest can be hidden."""

    def __init__(
        self, space: Space, phrases: Phrases, pool: Pool, Y: Labels, names: NameMatch
    ) -> None:
        self._space, self._phrases, self._pool, self._names = space, phrases, pool, names
        self.Y, self.members = Y.astype(np.float32), pool.scorers.members
        self._marks = sparse.csr_array(self.Y)
        self._shared = as_factor(self.members) @ self.Y
        self._likeness = phrase_likeness(space, phrases)
        centres = unit_rows(self.members @ space.rows)
        self._cosines = centres @ unit_rows(self.Y.T @ space.rows).T
        near = sparse.csr_array(pool.agreement * (pool.agreement > NEIGHBOUR_KAPPA)).power(2)
        self._neighbours = sparse.csr_array(near / near.sum(axis=1)[:, None])

    def match(self, labels: Integers, rows: Booleans) -> Floats:
        """Candidates by these labels: the mean of their F1 and their kappa on these rows.

        By F1 alone, any large set matches a label that is hard to tell. By kappa alone, common
        labels go unsought.
        """
        view = self._view(labels, rows)
        return (view.f1 + view.kappa) / 2

    def describe(self, labels: Integers, rows: Booleans) -> dict[str, Floats]:
        """The descriptors by name. There are none without labels."""
        view = self._view(labels, rows)
        if not view.Y.any():
            return {}
        phrase_kappa = set_kappa(view.holders, view.Y)
        by_phrase = self._resemblance(view, phrase_kappa) | self._naming(labels)
        descriptors = {name: values[self._pool.phrase] for name, values in by_phrase.items()}
        return descriptors | self._shortage(view) | self._overlap(view) | self._fit_in(view)

    def _view(self, labels: Integers, rows: Booleans) -> _View:
        Y, members, holders = self.Y[rows][:, labels], self.members, self._phrases.holders
        shared, marks = self._shared[:, labels], self._marks[rows][:, labels]
        if not rows.all():
            unseen = as_factor(members[:, ~rows]) @ self.Y[~rows][:, labels]
            shared = np.subtract(shared, unseen, out=unseen)
            members, holders = members[:, rows], holders[:, rows]
        sizes = np.maximum(np.diff(members.indptr), 1).astype(np.float32)
        label_sizes, n_rows = np.maximum(Y.sum(axis=0), 1), max(len(Y), 1)
        f1 = f1_of_counts(shared, sizes[:, None] + label_sizes)
        kappa = beyond_chance(f1, sizes[:, None] / n_rows, label_sizes / n_rows)
        together = (marks.T @ marks).toarray(order="C")
        return _View(
            labels,
            rows,
            Y,
            marks,
            together,
            members,
            holders,
            sizes,
            label_sizes,
            shared,
            f1,
            kappa,
        )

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
        # On a fixed scale, so that it counts little where few labels imply others.
        childless = 4 * _childless_parents(view)
        totals = view.members @ np.column_stack([*map(standardised, by_row), childless])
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
            "childless": means[4],
            "childless_t": t[4],
            "unlabelled_held": totals[:, 3] / n_rows,
            "shortage_held": totals[:, 0] / n_rows,
        }

    def _overlap(self, view: _View) -> dict[str, Floats]:
        """A label goes with some other labels and shuns the rest, but repeats none."""
        shared, kappa, sizes, n_rows = view.shared, view.kappa, view.sizes[:, None], len(view.Y)
        best = kappa.max(axis=1)
        # 1 for the candidate that matches some label better than any other does.
        stands_for = np.square((kappa / np.maximum(kappa.max(axis=0), 0.15)).max(axis=1))
        rates = view.label_sizes / n_rows
        inside = (shared + 5 * rates) / (sizes + 5)
        divergence = (inside * np.log(inside / rates) - inside + rates).sum(axis=1) / rates.sum()
        excess = shared - sizes * rates
        gram = view.together - n_rows * np.outer(rates, rates) + 5 * np.eye(len(rates))
        explained = (excess @ np.linalg.inv(gram).astype(np.float32) * excess).sum(axis=1)
        variation = view.sizes * (1 - view.sizes / (n_rows + 1))
        above, below = (np.maximum(each, 0) for each in (excess, -excess))
        return {
            "repeats": -np.log(1.05 - best),
            "phrase_repeats": np.maximum(self._best_reading(best) - 0.35, 0),
            "neighbours_repeat": self._neighbours @ best,
            "nearly_stands_for": stands_for,
            "stands_for": -np.log(1.1 - stands_for),
            "inside_known": (shared / (sizes + 3)).max(axis=1),
            "overlaps": np.sqrt(np.maximum(np.square(kappa).sum(axis=1) - np.square(best), 0)),
            "specificity": np.log(0.05 + divergence),
            "likes_known": above.sum(axis=1) / (view.sizes + SMOOTHING) / rates.sum(),
            "shuns_known": below.sum(axis=1) / variation.clip(SMOOTHING) / rates.sum(),
            "holds_known": np.log1p((above / view.label_sizes > 0.5).sum(axis=1)),
            "explained": np.sqrt(np.clip(explained / variation, 0, 1)),
        }

    def _fit_in(self, view: _View) -> dict[str, Floats]:
        """A missing label is about as large as the known ones, and lies among them."""
        log_sizes = np.log(view.sizes)
        small = np.log(np.maximum(np.quantile(view.label_sizes, 0.1), len(view.Y) / 300))
        n_holders = np.maximum(view.holders.sum(axis=1), 1)[self._pool.phrase]
        matching, quality = view.f1.argmax(axis=0), view.f1.max(axis=0) + TINY
        kind, shares = self._pool.kind, view.sizes[:, None] / len(view.Y)
        by_kind = np.bincount(kind[matching], quality, len(KINDS)) + 0.5
        by_kind /= by_kind.sum() * (np.bincount(kind, minlength=len(KINDS)) + 1) / len(kind)
        rates = view.label_sizes / len(view.Y)
        return {
            "matching_size": log_density(log_sizes, log_sizes[matching], quality),
            "usual_kind": np.log(by_kind)[kind],
            "chance_f1": chance_f1(shares, rates).mean(axis=1),
            "usual_size": log_density(log_sizes, np.log(view.label_sizes)),
            "too_small": np.maximum(small - log_sizes, 0),
            "phrase_too_rare": np.maximum(small + 0.2 - np.log(n_holders), 0),
            "near_known": _runners_up(self._cosines[:, view.labels]),
        }

    def _resemblance(self, view: _View, phrase_kappa: Floats) -> dict[str, Floats]:
        """For each phrase, how like it is to the phrases that match the known labels best."""
        matching, quality = phrase_kappa.argmax(axis=0), phrase_kappa.max(axis=0) + TINY
        likeness = self._likeness[:, matching]
        log_sizes = np.log(np.maximum(view.holders.sum(axis=1), 1))
        return {
            "holders_repeat": phrase_kappa.max(axis=1),
            "phrase_likeness": np.average(likeness, axis=1, weights=quality),
            "nearest_phrase": likeness.max(axis=1),
            "near_phrases": _runners_up(likeness),
            "usual_phrase_size": log_density(log_sizes, log_sizes[matching], quality),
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
        phrase, is_cluster = self._pool.phrase, ~self._pool.of_phrase
        highest = np.full(len(self._phrases.terms), -np.inf)
        np.maximum.at(highest, phrase[~is_cluster], values[~is_cluster])
        return np.where(is_cluster, values, highest[phrase])


def _childless_parents(view: _View) -> Floats:
    """For each row, how many more of its labels than usual are parents that lack a child there.

    Such a row has a child that nobody defined. A label's children are those that imply it.
    """
    Y, together = view.Y, view.together
    sizes = together.diagonal()[:, None]
    is_child = (together >= IMPLIES * sizes) & (sizes < sizes.T) & (sizes >= MIN_CHILD_ROWS)
    childless = Y * (view.marks @ is_child.astype(Y.dtype) == 0)
    return (childless - Y * childless.sum(axis=0) / np.maximum(sizes.T, 1)).sum(axis=1)


def _runners_up(likeness: Floats) -> Floats:
    """The mean of each row's second to fourth largest values. The largest may be a repeat."""
    return np.sort(likeness, axis=1)[:, -4:-1].sum(axis=1) / 3
