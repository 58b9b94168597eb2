"""Fitting many copies of a scikit-learn classifier, each on a sub-problem of its own."""

import warnings
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from joblib import effective_n_jobs
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from labelfold.typing import Integers, Matrix, Seed

Classifier: TypeAlias = Any
Task = TypeVar("Task")
# Builds the features and the classes of one sub-problem.
Problem: TypeAlias = Callable[[Task], tuple[Matrix, Integers]]

BATCHES_PER_WORKER = 4
# Fewer weights than this are not worth storing as a sparse matrix.
WIDE_MODEL = 4096
# Finding the loaded BLAS libraries takes longer than many a fit.
thread_pools = cache(ThreadpoolController)


class SingleClass(NamedTuple):
    """Stands in for a classifier whose training rows all have one class."""

    classes_: Integers

    def predict(self, X: Matrix) -> Integers:
        """That class, for every row."""
        return np.repeat(self.classes_, X.shape[0])


class Trainer:
    """Fits seeded copies of ``estimator``, with results that do not depend on ``n_jobs``.

    A ``random_state`` replaces every seed in the estimator, however deeply nested. None replaces
    only those that are None themselves.
    """

    def __init__(self, estimator: Classifier, random_state: Seed, n_jobs: int | None) -> None:
        self.random = check_random_state(random_state)
        self._n_jobs = n_jobs
        template = clone(estimator)
        nested = template.get_params().values()
        parts = [template, *(p for p in nested if hasattr(p, "fit") and not isinstance(p, type))]
        seeded = [part for part in parts if "random_state" in vars(part)]
        if random_state is None:
            seeded = [part for part in seeded if part.random_state is None]
        self._blueprint = parts, seeded

    def draw_seeds(self, count: int) -> list[int]:
        """Seeds for the caller's own random choices, or for members."""
        return self.random.randint(2**30, size=count).tolist()

    def fit_all(self, problem: Problem[Task], tasks: Sequence[Task]) -> list[Classifier]:
        """One fitted member per task. A sub-problem exists only while its member is fitted."""
        jobs = list(zip(tasks, self.draw_seeds(len(tasks)), strict=True))
        n_workers = effective_n_jobs(self._n_jobs)
        if n_workers == 1 or not jobs:
            return self._fit_batch(problem, jobs)
        size = -(-len(jobs) // (BATCHES_PER_WORKER * n_workers))
        batches = Parallel(self._n_jobs)(
            delayed(self._fit_batch)(problem, jobs[start : start + size])
            for start in range(0, len(jobs), size)
        )
        return [member for batch in batches for member in batch]

    def _fit_batch(self, problem: Problem[Task], jobs: list[tuple[Task, int]]) -> list[Classifier]:
        members = []
        validated = False
        # The number of BLAS threads changes the rounding, and joblib would vary it with n_jobs.
        with thread_pools().limit(limits=1, user_api="blas"):
            for task, seed in jobs:
                with config_context(assume_finite=validated, skip_parameter_validation=validated):
                    members.append(self._fit_one(*problem(task), seed))
                validated = validated or not isinstance(members[-1], SingleClass)
        return members

    def _fit_one(self, X: Matrix, y: Integers, seed: int) -> Classifier:
        counts = np.bincount(y)
        if np.count_nonzero(counts) < 2:
            # With no rows at all there is no class either.
            return SingleClass(np.flatnonzero(counts))
        parts = self._copy_parts(seed)
        _limit_neighbors(parts, len(y))
        if not any(hasattr(part, "fit_resample") for part in parts):
            parts[0].fit(X, y)
            return _compact(parts[0])
        _limit_samplers(parts, len(y), int(counts[counts > 0].min()))
        try:
            parts[0].fit(X, y)
        except (ValueError, RuntimeError) as error:
            # A wrong parameter is a TypeError too. Any fault but a sampler's recurs below.
            if isinstance(error, TypeError):
                raise
            parts = self._copy_parts(seed)
            _limit_neighbors(parts, len(y))
            _drop_samplers(parts)
            parts[0].fit(X, y)
            warnings.warn(f"A label was fitted without resampling: {error}", stacklevel=2)
        return _compact(parts[0])

    def _copy_parts(self, seed: int) -> list[Any]:
        """A seeded copy of the estimator, followed by the estimators nested in it."""
        # Several times faster than clone and set_params, which inspect signatures.
        parts, seeded = deepcopy(self._blueprint)
        for offset, part in enumerate(seeded):
            part.random_state = seed + offset
        return parts


def _limit_neighbors(parts: list[Any], n_rows: int) -> None:
    """Keep neighbour classifiers from asking for more rows than there are."""
    for part in parts:
        if isinstance(getattr(part, "n_neighbors", None), Integral) and hasattr(part, "predict"):
            part.n_neighbors = min(part.n_neighbors, n_rows)


def _limit_samplers(parts: list[Any], n_rows: int, smallest_class: int) -> None:
    """Keep SMOTE and its relatives from asking for more neighbours than there are."""
    # Imported here, since it is slow to import and only samplers need it.
    from imblearn.over_sampling import ADASYN, SMOTE

    for combined in [part for part in parts if getattr(part, "smote", False) is None]:
        # SMOTETomek and SMOTEENN would make this one themselves, out of reach.
        strategy, seed = combined.sampling_strategy, combined.random_state
        combined.smote = SMOTE(sampling_strategy=strategy, random_state=seed)
        parts = [*parts, combined.smote]
    interpolates = False
    for part in parts:
        name = "n_neighbors" if isinstance(part, ADASYN) else "k_neighbors"
        if isinstance(getattr(part, name, None), Integral):
            setattr(part, name, min(getattr(part, name), max(smallest_class - 1, 1)))
            interpolates = True
        if isinstance(getattr(part, "m_neighbors", None), Integral):
            part.m_neighbors = min(part.m_neighbors, n_rows - 1)
    if interpolates and smallest_class == 1:
        # There is nothing to interpolate between.
        _drop_samplers(parts)


def _drop_samplers(parts: list[Any]) -> None:
    for part in parts:
        if hasattr(part, "steps"):
            part.steps = [step for step in part.steps if not hasattr(step[1], "fit_resample")]
        elif hasattr(part, "sampling_strategy"):
            # An ensemble passes its own strategy down to its sampler.
            part.sampling_strategy = {}


def _compact(member: Classifier) -> Classifier:
    """A linear model of a few sparse rows has weights for few of the features."""
    weights = member.coef_ if hasattr(member, "sparsify") else np.empty(0)
    if weights.size > WIDE_MODEL and np.count_nonzero(weights) < weights.size / 4:
        member.sparsify()
    return member
