"""The paper's own metric."""

import numpy as np


def cost(Y: np.ndarray, predictions: np.ndarray, missed: float = 1) -> float:
    """The mean cost of a row: 1 for each wrong label, and ``missed`` for each one left out."""
    wrong, left_out = np.sum(predictions > Y), np.sum(predictions < Y)
    return (wrong + missed * left_out) / len(Y)
