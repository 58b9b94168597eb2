"""COCOA: cross-coupling aggregation for imbalanced labels."""

from typing import NamedTuple

import numpy as np

from labelfold.methods.shared.confidence import class_confidences
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.methods.shared.parameters import check_integer
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Integers, Labels, Matrix, Seed

NEITHER, PRESENT, PARTNER_ONLY = range(3)
# On fewer rows a learner may score all rows alike, and the cut best for F1 then accepts them all.
SMALLEST_SAMPLE = 10


class Coupling(NamedTuple):
    """One sub-problem. A label coupled with itself gives the plain binary problem."""

    label: int
    partner: int
    seed: int


class COCOA(MetaClassifier):
    """Each label is learnt together with random partners, on classes under-sampled to balance.

    With each partner a label forms three classes: the label is present, only the partner is, or
    neither. Its score is the mean confidence in "present" of those members and of a binary one.

    Parameters
    ----------
    estimator : classifier or None
        A multi-class classifier. None stands for ten extra trees with leaves of at least five
        rows, which try 30% of the features at each split. Class 1 is "present" in every member,
        0 is "neither" and 2 "only the partner", so ``class_weight={0: 1, 1: 5}`` favours the label.
    n_partners : int
        The partners per label (K), or all other labels if there are fewer.
    threshold, random_state, n_jobs
        See `MetaClassifier`. The published threshold rule is "per_label_f1_in_sample".

    Attributes
    ----------
    partners_ : ndarray of shape (n_varying_labels, n_partners)
        The columns of Y that each varying label is coupled with.
    estimators_ : list of list
        For each varying label, its binary member and then one per partner.
    """

    # That of models stored by the first release. A fit sets its own.
    _present_class = 2

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        n_partners: int = 10,
        threshold: Threshold = "per_label_f1",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)
        self.n_partners = n_partners

    def _default_estimator(self) -> Classifier:
        # Imported here, since it is slow to import and only the default needs it.
        from sklearn.ensemble import ExtraTreesClassifier

        return ExtraTreesClassifier(10, min_samples_leaf=5, max_features=0.3)

    def _check_params(self) -> None:
        super()._check_params()
        check_integer("n_partners", self.n_partners, 0)

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        labels, self._present_class = np.arange(Y.shape[1]), PRESENT
        others = [trainer.random.permutation(np.delete(labels, label)) for label in labels]
        partners = np.array(others)[:, : self.n_partners]
        self.partners_ = np.flatnonzero(self.varying_labels_)[partners]
        size = partners.shape[1] + 1
        couplings = [
            Coupling(label, partner, seed)
            for label, drawn in enumerate(partners)
            for partner, seed in zip([label, *drawn], trainer.draw_seeds(size), strict=True)
        ]
        members = trainer.fit_all(lambda coupling: _balanced_problem(X, Y, coupling), couplings)
        self.estimators_ = [members[start : start + size] for start in labels * size]

    def _combine_members(self, X: Matrix) -> Floats:
        present = self._present_class
        return np.column_stack(
            [
                np.mean([class_confidences(member, X, 3)[:, present] for member in members], axis=0)
                for members in self.estimators_
            ]
        )


def _balanced_problem(X: Matrix, Y: Labels, coupling: Coupling) -> tuple[Matrix, Integers]:
    present, partner = Y[:, coupling.label], Y[:, coupling.partner]
    classes = np.where(present, PRESENT, np.where(partner, PARTNER_ONLY, NEITHER))
    # The label's rarer side sets the size. Were it the smallest class, a rare partner would
    # shrink the whole problem to a few rows.
    size = max(np.bincount(present).min(), SMALLEST_SAMPLE)
    random = np.random.default_rng(coupling.seed)
    samples = [
        random.permutation(np.flatnonzero(classes == each))[:size]
        for each in (NEITHER, PARTNER_ONLY, PRESENT)
    ]
    rows = np.sort(np.concatenate(samples))
    # Two classes are always 0 and 1.
    return X[rows], (classes if NEITHER in classes else present)[rows]
