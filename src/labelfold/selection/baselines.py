"""Discoverers that look at nothing. A method that does not beat them has found nothing."""

import numpy as np

from labelfold.typing import Booleans


def random_labels(n_rows: int, n_latent: int, per_row: int, seed: int) -> Booleans:
    """Give each row ``per_row`` different labels at random, or all if there are no more."""
    positions = np.tile(np.arange(n_latent), (n_rows, 1))
    return np.random.default_rng(seed).permuted(positions, axis=1) < per_row
