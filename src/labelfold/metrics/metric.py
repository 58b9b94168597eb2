"""A metric as a record, which config, tuning, scoring, tests and reports pass along."""

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from pkgutil import resolve_name
from typing import Any, Literal, Self, TypeAlias

from labelfold.errors import LabelfoldError

Takes: TypeAlias = Literal[
    "predictions",
    "scores",
    "probabilities",
    "scores_with_training",
    "latent",
    "latent_with_training",
]
# The arrays that each kind of function is called with.
ARGUMENTS: dict[Takes, tuple[str, ...]] = {
    "predictions": ("Y", "predictions"),
    "scores": ("Y", "scores"),
    "probabilities": ("Y", "probabilities"),
    "scores_with_training": ("Y", "scores", "Y_train"),
    "latent": ("hidden", "latent"),
    "latent_with_training": ("hidden", "latent", "hidden_train", "latent_train"),
}


@dataclass(frozen=True)
class Metric:
    """One of our metrics, or a user's. Its code is named by dotted paths and imported when used.

    ``params`` are the keywords of ``function``. ``leaves_out`` is a function of the same arguments
    that marks the test rows or labels on which the metric is not defined.
    """

    name: str
    title: str
    function: str
    takes: Takes
    higher_is_better: bool
    params: dict[str, Any] = field(default_factory=dict)
    leaves_out: str | None = None
    latex_title: str = ""

    @property
    def is_latent(self) -> bool:
        """Whether it measures discovered labels rather than known ones."""
        return "latent" in ARGUMENTS[self.takes]

    @property
    def heading(self) -> str:
        """The title, with an arrow in the better direction."""
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    @property
    def code(self) -> list[str]:
        """The dotted paths to fingerprint."""
        return [path for path in (self.function, self.leaves_out) if path]

    def untitled(self) -> Self:
        """The record without what only a report shows, so that a new title recomputes nothing."""
        return replace(self, title="", latex_title="")

    def applies_to(self, arrays: Mapping[str, Any]) -> bool:
        """Whether ``arrays``, named as in ``ARGUMENTS``, hold what it takes."""
        return all(name in arrays for name in ARGUMENTS[self.takes])

    def measure(self, arrays: Mapping[str, Any]) -> float:
        """Its value, which is NaN where the metric is not defined."""
        arguments = self._arguments(arrays)
        if not self.function.startswith("labelfold."):
            # Copies that a user's function may change, in types whose products do not overflow.
            arguments = [a.astype(float if a.dtype.kind == "f" else int) for a in arguments]
        value = resolve_name(self.function)(*arguments, **self.params)
        if not isinstance(value, Real) or math.isinf(value):
            raise LabelfoldError(
                f"The metric {self.name} must return one finite number, or NaN where it is not "
                f"defined, but {self.function} returned {reprlib.repr(value)}."
            )
        return float(value)

    def left_out(self, arrays: Mapping[str, Any]) -> dict[str, Any] | None:
        """The unit ("rows" or "labels"), count and total of what it leaves out, if it can."""
        if self.leaves_out is None:
            return None
        unit, omitted = resolve_name(self.leaves_out)(*self._arguments(arrays), **self.params)
        return {"unit": unit, "count": int(omitted.sum()), "total": omitted.size}

    def _arguments(self, arrays: Mapping[str, Any]) -> list[Any]:
        return [arrays[name] for name in ARGUMENTS[self.takes]]
