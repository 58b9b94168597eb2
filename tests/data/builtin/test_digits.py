import numpy as np
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits

from labelfold.data import load_dataset
from labelfold.data.catalog.builtin.digits import make_digits


def test_rows_are_distinct_overlays_of_one_to_three_digits():
    data = load_dataset("digits")
    assert (data.X.shape, data.image_shape) == ((2000, 64), (8, 8))
    assert data.label_names == list("0123456789")
    assert set(data.Y.sum(axis=1)) == {1, 2, 3}
    assert len(np.unique(data.X, axis=0)) == 2000


def test_a_row_with_one_label_is_a_real_image_of_that_digit():
    images, digits = load_digits(return_X_y=True)
    digit_of = {image.tobytes(): digit for image, digit in zip(images / 16, digits, strict=True)}
    data = make_digits(200)
    single = data.Y.sum(axis=1) == 1
    assert [digit_of[row.tobytes()] for row in data.X[single]] == list(data.Y[single].argmax(1))


def test_the_seed_decides():
    assert_array_equal(make_digits(50, seed=1).X, make_digits(50, seed=1).X)
    assert not np.array_equal(make_digits(50, seed=1).X, make_digits(50, seed=2).X)
