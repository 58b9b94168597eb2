"""RAkEL: an ensemble of label powersets on small random subsets of the labels."""

from math import comb
from typing import Literal

import numpy as np

from labelfold.methods.powerset import decode_label_sets, encode_label_sets
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.methods.shared.parameters import check_choice, check_integer
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Integers, Labels, Matrix, Seed


class RAkEL(MetaClassifier):
    """Random k-labelsets (Tsoumakas et al., 2011). The score is a label's mean vote.

    Parameters
    ----------
    subset_size : int
        The labels per member (k), or all of them if there are fewer.
    n_subsets : int or None
        The number of members; None gives two per label. No subset is drawn twice, so there can be
        fewer. There must be enough to cover every label.
    voting : "hard" or "soft"
        A member votes with its likeliest label set, or with its confidence in each label. Soft
        votes rank better, as hard ones take few distinct values.
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`.

    Attributes
    ----------
    subsets_ : ndarray of shape (n_members, subset_size)
        The columns of Y that each member predicts.
    estimators_ : list
    """

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        subset_size: int = 3,
        n_subsets: int | None = None,
        voting: Literal["hard", "soft"] = "hard",
        threshold: Threshold = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)
        self.subset_size = subset_size
        self.n_subsets = n_subsets
        self.voting = voting

    def _check_params(self) -> None:
        super()._check_params()
        check_integer("subset_size", self.subset_size, 1)
        check_choice("voting", self.voting, ("hard", "soft"))
        if self.n_subsets is not None:
            check_integer("n_subsets", self.n_subsets, 1)

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        self._subsets = self._draw_subsets(Y.shape[1], trainer.random)
        self.subsets_ = np.flatnonzero(self.varying_labels_)[self._subsets]
        self._label_sets = [encode_label_sets(Y[:, subset])[0] for subset in self._subsets]
        self.estimators_ = trainer.fit_all(
            lambda subset: (X, encode_label_sets(Y[:, subset])[1]), list(self._subsets)
        )

    def _draw_subsets(self, n_labels: int, random: np.random.RandomState) -> Integers:
        size = min(self.subset_size, n_labels)
        count = min(self.n_subsets or 2 * n_labels, comb(n_labels, size))
        if count * size < n_labels:
            raise ValueError(
                f"{count} subsets of {size} cannot cover {n_labels} labels. "
                "Raise n_subsets or subset_size."
            )
        subsets: set[tuple[int, ...]] = set()
        while len(subsets) < count:
            # Dealing out whole permutations covers the labels, and about equally often.
            dealt = np.resize(random.permutation(n_labels), (-(-n_labels // size), size))
            subsets.update(map(tuple, np.sort(dealt[: count - len(subsets)]).tolist()))
        return np.array(sorted(subsets))

    def _combine_members(self, X: Matrix) -> Floats:
        n_votes = np.bincount(self._subsets.ravel())
        votes = np.zeros((X.shape[0], len(n_votes)), order="F")
        members = zip(self._subsets, self._label_sets, self.estimators_, strict=True)
        for subset, label_sets, member in members:
            likeliest, marginals = decode_label_sets(member, X, label_sets)
            votes[:, subset] += likeliest if self.voting == "hard" else marginals
        return votes / n_votes
