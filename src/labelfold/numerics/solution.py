"""What an iterative solver returns."""

from typing import NamedTuple

from labelfold.typing import Floats


class Solution(NamedTuple):
    """The weights, the objective after each step if recorded, and whether the tolerance was met."""

    W: Floats
    history: Floats
    converged: bool
