"""Independent components of rows, for labels that are added to a minority of them."""

from scipy import linalg

from labelfold.typing import Floats

N_ROTATIONS = 30


def skewed_components(centred: Floats, count: int) -> Floats:
    """The leading principal components, rotated to the greatest sum of third moments.

    This is independent component analysis by skewness, which also settles each sign.
    """
    white = linalg.svd(centred, full_matrices=False)[0][:, :count]
    components = white
    for _ in range(N_ROTATIONS):
        components = white @ linalg.polar(white.T @ components**2)[0]
    return components
