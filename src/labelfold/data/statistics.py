"""The figures by which a multi-label dataset is usually described."""

import numpy as np

from labelfold.selection.labels import imbalance_ratios
from labelfold.typing import Labels


def label_statistics(Y: Labels) -> dict[str, float]:
    """Size, cardinality, density and imbalance. Constant labels do not count for imbalance."""
    ratios = imbalance_ratios(Y)
    ratios = ratios[np.isfinite(ratios)] if np.isfinite(ratios).any() else np.array([np.nan])
    return {
        "instances": len(Y),
        "labels": Y.shape[1],
        "cardinality": Y.sum(axis=1).mean(),
        "density": Y.mean(),
        "distinct_label_sets": len(set(map(bytes, np.packbits(Y, axis=1)))),
        "imbalance_min": ratios.min(),
        "imbalance_max": ratios.max(),
        "imbalance_mean": 1 / np.mean(1 / ratios),
    }
