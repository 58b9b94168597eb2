"""Self-training: the terms that a tag's present rows share, as a second opinion on every row.

Answers tell only of the terms of the answered rows. The tag's other rows are many more, and mostly
right. A term counts only as far as several of them hold it, so no row just confirms itself.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import solve

from labelfold.numerics.scaling import with_values
from labelfold.typing import Booleans, Floats

_MAX_TERMS = 100
_PENALTY = 0.5
# Added to a term's squared length, so that the rarest terms do not rank first.
_SMOOTHING = 0.1


class Imitator:
    """Ridge regression from the terms of some rows to any set of those rows."""

    def __init__(self, terms: sparse.csr_array) -> None:
        self._rows, self._columns = terms, terms.tocsc()
        self._holders = np.diff(self._columns.indptr)
        self._sums = terms.sum(axis=0)
        self._lengths = np.sqrt(with_values(terms, np.square(terms.data)).sum(axis=0) + _SMOOTHING)

    def __call__(self, members: Booleans) -> tuple[Floats, float] | None:
        """Weights and an intercept that give members a mean score of 1, and other rows one of 0.

        None if the members share no term.
        """
        inside, share = self._rows[np.flatnonzero(members)], members.mean()
        surplus = np.bincount(inside.indices, minlength=len(self._sums)) - share * self._holders
        moments = inside.sum(axis=0) - share * self._sums
        (shared,) = np.nonzero((surplus > 1) & (moments > 0))
        # What is left of each term's surplus without any one member.
        trust = 1 - 1 / surplus[shared]
        best = np.argsort(-trust * moments[shared] / self._lengths[shared], kind="stable")
        if not len(best := best[:_MAX_TERMS]):
            return None
        chosen = shared[best]
        X, means = self._columns[:, chosen].toarray(), self._sums[chosen] / len(members)
        X -= means
        gram = X.T @ X + np.diag(_PENALTY / trust[best])
        ridge = solve(gram, moments[chosen], assume_a="pos", check_finite=False)
        # The mean scores of members and of other rows lie this far apart.
        gap = ridge @ moments[chosen] / (len(members) * share * (1 - share))
        weights = np.zeros(len(self._sums))
        weights[chosen] = ridge / gap
        return weights, float(share - means @ weights[chosen])
