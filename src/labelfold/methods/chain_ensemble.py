"""An ensemble of classifier chains."""

import numpy as np

from labelfold.methods.chain import fit_links, link_confidences
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.methods.shared.parameters import check_choice, check_integer
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix, Seed


class EnsembleOfChains(MetaClassifier):
    """ECC: the mean score of chains with random orders (Read et al., 2011).

    Parameters
    ----------
    n_chains : int
    bootstrap : bool
        Whether each chain gets its own sample of the rows, drawn with replacement.
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`.

    Attributes
    ----------
    orders_ : ndarray of shape (n_chains, n_varying_labels)
        The column of Y that each link of each chain predicts.
    estimators_ : list of list
        The links of each chain.
    """

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        n_chains: int = 10,
        bootstrap: bool = True,
        threshold: Threshold = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)
        self.n_chains = n_chains
        self.bootstrap = bootstrap

    def _check_params(self) -> None:
        super()._check_params()
        check_integer("n_chains", self.n_chains, 1)
        check_choice("bootstrap", self.bootstrap, (True, False))

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        n_rows, n_labels = Y.shape
        orders = np.array([trainer.random.permutation(n_labels) for _ in range(self.n_chains)])
        self.orders_ = np.flatnonzero(self.varying_labels_)[orders]
        self.estimators_ = []
        for order in orders:
            rows = trainer.random.randint(n_rows, size=n_rows) if self.bootstrap else slice(None)
            self.estimators_.append(fit_links(X[rows], Y[rows][:, order], trainer))

    def _combine_members(self, X: Matrix) -> Floats:
        total = np.zeros((X.shape[0], self.orders_.shape[1]))
        for order, links in zip(self.orders_, self.estimators_, strict=True):
            total += link_confidences(links, X)[:, np.argsort(order)]
        return total / len(self.orders_)
