import numba
import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, normalize

from labelfold.numerics.compiled import kernel
from labelfold.numerics.gram import spectral_norm
from labelfold.numerics.large.sparse_product import SparseFactor
from labelfold.numerics.products import Design
from labelfold.numerics.scaling import Scaling, as_dense


def features(shape, density):
    random = np.random.default_rng(0)
    return random.normal(size=shape) * (random.random(shape) < density)


@pytest.mark.parametrize("shape", [(200, 30), (10, 70)])
@pytest.mark.parametrize("density", [0.02, 0.12, 1])
def test_products_match_numpy(shape, density):
    X, W, U = features(shape, density), features((shape[1], 37), 1), features((shape[0], 37), 1)
    design = Design(sparse.csr_array(X))
    np.testing.assert_allclose(design.dot(W), X @ W, atol=1e-10)
    np.testing.assert_allclose(design.transposed_dot(U), X.T @ U, atol=1e-10)
    np.testing.assert_allclose(design.gram_dot(W), X.T @ X @ W, atol=1e-10)
    np.testing.assert_allclose((X.T @ X + np.eye(len(W))) @ design.ridge(W), W, atol=1e-7)
    assert design.gram_norm == pytest.approx(np.linalg.norm(X, 2) ** 2, rel=1e-4)


@pytest.mark.parametrize("size", [1, 5, 300])
@pytest.mark.parametrize("sign", [1, 0, -1])
def test_spectral_norm_of_a_laplacian(size, sign):
    weights = np.random.default_rng(0).random((size, size))
    weights += weights.T
    laplacian = sign * (np.diag(weights.sum(axis=1)) - weights)
    assert spectral_norm(laplacian) == pytest.approx(np.linalg.norm(laplacian, 2), rel=0.01)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("setting", "density", "expected"),
    [
        (False, 1, lambda X, new: new),
        (True, 1, lambda X, new: normalize(new)),
        ("auto", 0.2, lambda X, new: normalize(new)),
        ("auto", 0.9, lambda X, new: MinMaxScaler().fit(X).transform(new)),
    ],
)
def test_scaling_is_fixed_by_the_training_rows(container, setting, density, expected):
    X, new = features((30, 6), density), 3 * features((9, 6), 0.5)
    X[:, 0], new[0] = 4, 0
    scaled = Scaling.fit(container(X), setting)(container(new))
    np.testing.assert_allclose(as_dense(scaled), expected(X, new), atol=1e-12)


def test_kernels_run_where_nothing_can_be_cached():
    # numba finds no place to cache a function without a source file, as on a read-only disk.
    double = eval("lambda x: 2 * x")
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(double)
    assert kernel(double)(21) == 42


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_columns", [0, 1, 7, 32, 77])
@pytest.mark.parametrize("shape", [(40, 30), (9, 3500), (0, 5), (5, 0)])
def test_the_sparse_kernel_matches_numpy(dtype, n_columns, shape):
    A, B = features(shape, 0.1).astype(dtype), features((shape[1], n_columns), 1)
    A[:1] = 0
    product = SparseFactor(sparse.csr_array(A)) @ B
    assert product.dtype == dtype
    np.testing.assert_allclose(product, A @ B, atol=1000 * np.finfo(dtype).eps)


def test_the_sparse_kernel_refuses_a_wrong_shape():
    with pytest.raises(ValueError, match="cannot be multiplied"):
        SparseFactor(sparse.eye_array(9, format="csr")) @ np.ones((8, 40))
