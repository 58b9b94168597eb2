"""Overlays of real handwritten digits, labelled with the digits they contain."""

import numpy as np
from sklearn.datasets import load_digits

from labelfold.data.dataset import Dataset
from labelfold.typing import Integers

_DIGITS_PER_ROW = {1: 0.25, 2: 0.45, 3: 0.3}
_FULL_INK = 16


def make_digits(n_rows: int = 2000, seed: int = 0) -> Dataset:
    """Overlay one to three different digits from scikit-learn's 1,797 images of 8 x 8 pixels.

    Ink adds up, and one stroke at full strength counts 1. There are too few images to use each
    only once, so training and test rows share some. But no two rows are made of the same images,
    and all images of a digit are used about equally often.
    """
    images, digits = load_digits(return_X_y=True)
    rng = np.random.default_rng(seed)
    decks = [_Deck(np.flatnonzero(digits == digit), rng) for digit in range(10)]
    # A dictionary, as it drops repeated combinations and keeps the order.
    rows: dict[tuple[int, ...], None] = {}
    while len(rows) < n_rows:
        count = rng.choice(list(_DIGITS_PER_ROW), p=list(_DIGITS_PER_ROW.values()))
        chosen = sorted(rng.choice(10, size=count, replace=False))
        rows[tuple(decks[digit].deal() for digit in chosen)] = None
    return Dataset(
        name="digits",
        raw=np.array([images[list(row)].sum(axis=0) for row in rows]) / _FULL_INK,
        raw_names=[f"pixel_{row}_{column}" for row in range(8) for column in range(8)],
        Y=np.array([np.bincount(digits[list(row)], minlength=10) for row in rows], dtype=np.int8),
        label_names=[str(digit) for digit in range(10)],
        image_shape=(8, 8),
        notes=("Generated from real digits. A source image occurs in several rows.",),
    )


class _Deck:
    """Deals images in random order, and reshuffles only when all have been used."""

    def __init__(self, images: Integers, rng: np.random.Generator) -> None:
        self.images, self.rng = images, rng
        self.remaining: list[int] = []

    def deal(self) -> int:
        if not self.remaining:
            self.remaining = self.rng.permutation(self.images).tolist()
        return self.remaining.pop()
