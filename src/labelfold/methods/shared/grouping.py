"""Sharing work between grid candidates that come in any order."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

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
