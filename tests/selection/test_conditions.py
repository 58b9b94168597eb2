import numpy as np
import pytest

from labelfold.errors import DataError
from labelfold.selection.conditions import damage

Y = (np.random.default_rng(0).permutation(1000) < 200).reshape(100, 10).astype(np.int8)


@pytest.mark.parametrize(("condition", "sign"), [("missing_labels", -1), ("wrong_labels", 1)])
def test_labels_change_by_the_stated_share_and_worse_includes_the_lesser(condition, sign):
    lesser, worse = (sign * (damage(Y, condition, level, 0)[1] - Y) for level in (0.1, 0.6))
    assert (lesser.sum(), worse.sum()) == (20, 120)
    assert (lesser >= 0).all()
    assert (worse >= lesser).all()


def test_rows_keep_their_labels():
    (few, labels), (more, _) = (damage(Y, "rows", level, 0) for level in (0.1, 0.5))
    assert (len(few), len(more)) == (10, 50)
    assert set(few) < set(more)
    np.testing.assert_array_equal(labels, Y[few])


def test_more_wrong_labels_than_there_is_room_for_are_refused():
    with pytest.raises(DataError, match=r"asks for 1000 wrong labels, but .* only 800"):
        damage(Y, "wrong_labels", 5, 0)
