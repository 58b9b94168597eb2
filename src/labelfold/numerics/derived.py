"""Values that are worked out from a fitted object to save time, and are not stored with it."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import finalize

Owner = TypeVar("Owner")
Value = TypeVar("Value")


def derived(method: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Keep a method's result while its immutable owner lives. It must not refer to the owner."""
    results: dict[int, Value] = {}

    @wraps(method)
    def cached(owner: Owner) -> Value:
        if id(owner) not in results:
            results[id(owner)] = method(owner)
            finalize(owner, results.pop, id(owner), None)
        return results[id(owner)]

    return cached
