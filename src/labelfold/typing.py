"""Names for the array types that the package passes around."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Booleans: TypeAlias = NDArray[np.bool_]
# Rows by labels, dense, holding 0 and 1.
Labels: TypeAlias = NDArray[np.int8]
# Rows by features, after validation.
Matrix: TypeAlias = "Floats | csr_array"
# Whatever a caller may pass: an array, a sparse matrix, a DataFrame or nested lists.
MatrixLike: TypeAlias = Any
Seed: TypeAlias = "int | np.random.RandomState | None"
