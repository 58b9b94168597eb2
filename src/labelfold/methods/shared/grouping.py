"""Sharing work between grid candidates that come in any order."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from labelfold.methods.shared.base import GridScores
from labelfold.numerics.ridge import LinearModel
from labelfold.numerics.scaling import Scaling
from labelfold.typing import Matrix

Model = TypeVar("Model")
Result = TypeVar("Result")


def in_groups(
    models: Sequence[Model],
    key: Callable[[Model], Hashable],
    solve: Callable[[Sequence[Model]], Iterator[Result]],
) -> Iterator[Result]:
    """One result per model, in order, where ``solve`` yields those of the models with one key.

    A group is started when its first result is due, and let go after its last.
    """
    waiting: dict[Hashable, deque[Model]] = {}
    for model in models:
        waiting.setdefault(key(model), deque()).append(model)
    started: dict[Hashable, Iterator[Result]] = {}
    for name in map(key, models):
        if name not in started:
            started[name] = solve(list(waiting[name]))
        yield next(started[name])
        waiting[name].popleft()
        if not waiting[name]:
            del started[name]


def linear_grid(
    X: Matrix,
    X_new: Matrix,
    models: Sequence[Any],
    solve: Callable[[Matrix, Sequence[Any]], Iterator[LinearModel | None]],
    shared: Sequence[str] = (),
) -> Iterator[GridScores | None]:
    """``solve`` gets the scaled rows, and models alike in ``normalize`` and all of ``shared``."""

    def from_one_scaling(group: Sequence[Any]) -> Iterator[GridScores | None]:
        scale = Scaling.fit(X, group[0].normalize)
        rows, new_rows = scale(X), scale(X_new)
        for linear in solve(rows, group):
            yield linear and GridScores(linear.scores(new_rows), partial(linear.scores, rows))

    return in_groups(models, attrgetter("normalize", *shared), from_one_scaling)
