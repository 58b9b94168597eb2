"""Checks of estimator parameters, with messages that name the parameter."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from labelfold.typing import Integers, MatrixLike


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


def check_estimator(estimator: object) -> None:
    """Refuse anything but None or an instance of an estimator."""
    usable = all(hasattr(estimator, name) for name in ("fit", "get_params"))
    if estimator is not None and (not usable or isinstance(estimator, type)):
        raise ValueError(
            f"estimator must be an instance of a scikit-learn classifier, not {estimator!r}."
        )


def group_codes(groups: MatrixLike, n_rows: int) -> Integers | None:
    """Each row's group as a number from 0. A row whose group is missing is a group of its own."""
    if groups is None:
        return None
    # Imported here, since methods start faster without it.
    from pandas import factorize

    values = np.asarray(groups, dtype=object)
    if values.shape != (n_rows,):
        raise ValueError(f"groups needs one value for each of {n_rows} rows, not {values.shape}.")
    codes, named = factorize(values)
    codes[codes < 0] = len(named) + np.arange(np.count_nonzero(codes < 0))
    return codes
