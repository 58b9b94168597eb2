"""Checks of estimator parameters, with messages that name the parameter."""

from collections.abc import Collection
from numbers import Integral, Real


def check_integer(name: str, value: object, minimum: int) -> None:
    """Refuse anything but a whole number of at least ``minimum``."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}.")


def check_number(
    name: str, value: object, low: float = 0, high: float = float("inf"), *, strict: bool = False
) -> None:
    """Refuse anything but a number from ``low`` to ``high``; ``strict`` excludes both ends."""
    if isinstance(value, Real):
        number = float(value)
        if low < number < high or (not strict and number in (low, high) and number < float("inf")):
            return
    opening, closing = "()" if strict else ("[", "]" if high < float("inf") else ")")
    raise ValueError(f"{name} must be a number in {opening}{low}, {high}{closing}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse anything but one of ``choices``."""
    if value not in tuple(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
