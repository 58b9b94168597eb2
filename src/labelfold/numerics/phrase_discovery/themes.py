"""Directions in the space that no single phrase gives: clusters and independent components."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from labelfold.numerics.components import skewed_components
from labelfold.numerics.phrase_discovery.space import Space
from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Floats

CLUSTER_COUNTS = (8, 14, 24, 40, 70, 120)
THEME_CLUSTER_COUNTS = (2, 3, 5, 8)
COMPONENT_COUNTS = (3, 6, 12, 24)


def cluster_directions(
    space: Space, min_rows: int, seed: int, counts: Sequence[int] = CLUSTER_COUNTS
) -> Floats:
    """For each cluster of k-means at several sizes, the direction that predicts it."""
    rows = unit_rows(space.rows)
    memberships = [np.empty((len(rows), 0), np.float32)]
    for count in counts:
        if count * min_rows <= len(rows):
            with warnings.catch_warnings():
                # Rows that hold no common term are all one point.
                warnings.simplefilter("ignore", ConvergenceWarning)
                found = KMeans(count, n_init=1, max_iter=20, random_state=seed).fit_predict(rows)
            memberships.append(np.eye(count, dtype=np.float32)[found])
    return space.standardise(space.regress(np.hstack(memberships)))


def theme_directions(space: Space, min_rows: int, seed: int) -> Floats:
    """Directions for broad subjects. Unlike clusters, components may overlap, as tags do."""
    axes = np.linalg.eigh(space.rows.T @ space.rows)[1][:, ::-1]
    leading = space.rows @ axes[:, : max(COMPONENT_COUNTS)]
    components = [skewed_components(leading[:, :count], count) for count in COMPONENT_COUNTS]
    clusters = cluster_directions(space, min_rows, seed, THEME_CLUSTER_COUNTS)
    return np.hstack([space.standardise(space.regress(np.hstack(components))), clusters])
