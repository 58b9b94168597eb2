import numpy as np
import pytest

from labelfold.numerics import hierarchy

TREE = {"leaf": "branch", "alone": None, "branch": "root", "root": None, "twig": "root"}


def test_ancestors_and_order():
    assert hierarchy.ancestors(TREE, "leaf") == ["branch", "root"]
    assert hierarchy.ancestors(TREE, "unlisted") == []
    order = [("alone", 0), ("root", 0), ("branch", 1), ("leaf", 2), ("twig", 1)]
    assert hierarchy.depth_first(TREE) == order
    assert hierarchy.parent_columns(TREE, ["leaf", "other", "root"]).tolist() == [2, -1, -1]


def test_a_cycle_is_found_without_what_hangs_from_it():
    cyclic = {"tail": "a", "a": "b", "b": "a"}
    assert hierarchy.find_cycle(TREE) == []
    assert hierarchy.find_cycle(cyclic) == ["a", "b"]
    assert hierarchy.find_cycle({"a": "a"}) == ["a"]
    with pytest.raises(ValueError, match="cycle"):
        hierarchy.ancestors(cyclic, "tail")
    with pytest.raises(ValueError, match="cycle"):
        hierarchy.depth_first(cyclic)


def test_capping_and_closing_are_extremes_along_the_paths():
    rng = np.random.default_rng(0)
    order = rng.permutation(30).tolist()
    tree = {label: order[rng.integers(at)] if at > 2 else None for at, label in enumerate(order)}
    parents = hierarchy.parent_columns(tree, range(30))
    paths = [[label, *hierarchy.ancestors(tree, label)] for label in range(30)]
    below = [[other for other in range(30) if label in paths[other]] for label in range(30)]
    scores = rng.random((50, 30))
    capped = np.column_stack([scores[:, path].min(axis=1) for path in paths])
    closed = np.column_stack([scores[:, each].max(axis=1) for each in below])
    assert np.array_equal(hierarchy.cap_at_parents(scores, parents), capped)
    assert np.array_equal(hierarchy.close_upwards(scores, parents), closed)
    missing = hierarchy.missing_ancestors(scores > 0.8, parents)
    assert np.array_equal(missing, (closed > 0.8) & (scores <= 0.8))
