"""Trees of labels, in which a child implies its parent.

A tree is a mapping from each label to its parent, or to None at the top. For the columns of an
array it is ``parents``: the column of each column's parent, or ``NO_PARENT``.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from labelfold.typing import Booleans, Integers

NO_PARENT = -1
Label = TypeVar("Label", bound=Hashable)


def find_cycle(tree: Mapping[Label, Label | None]) -> list[Label]:
    """Labels of which each has the next as its parent, and the last the first. None may exist."""
    cleared: set[Label] = set()
    for start in tree:
        path: dict[Label, int] = {}
        label: Label | None = start
        while label is not None and label not in cleared:
            if label in path:
                return list(path)[path[label] :]
            path[label] = len(path)
            label = tree.get(label)
        cleared.update(path)
    return []


def ancestors(tree: Mapping[Label, Label | None], label: Label) -> list[Label]:
    """The label's parent, that one's parent, and so on."""
    found: list[Label] = []
    while (parent := tree.get(found[-1] if found else label)) is not None:
        if len(found) > len(tree):
            raise ValueError(f"The parents of {label!r} form a cycle.")
        found.append(parent)
    return found


def depth_first(tree: Mapping[Label, Label | None]) -> list[tuple[Label, int]]:
    """Each label with its depth, followed by all below it. Siblings keep their order."""
    children: dict[Label | None, list[Label]] = {}
    for label, parent in tree.items():
        children.setdefault(parent if parent in tree else None, []).append(label)
    ordered, waiting = [], [(label, 0) for label in reversed(children.get(None, []))]
    while waiting:
        label, depth = waiting.pop()
        ordered.append((label, depth))
        waiting += [(child, depth + 1) for child in reversed(children.get(label, []))]
    if len(ordered) < len(tree):
        raise ValueError(f"The parents of {find_cycle(tree)[0]!r} form a cycle.")
    return ordered


def parent_columns(tree: Mapping[Label, Label | None], columns: Sequence[Label]) -> Integers:
    """For each of the labels ``columns``, the column of its nearest ancestor among them."""
    place = {label: column for column, label in enumerate(columns)}
    above = ([place[each] for each in ancestors(tree, label) if each in place] for label in columns)
    return np.array([found[0] if found else NO_PARENT for found in above], dtype=np.intp)


def cap_at_parents(scores: np.ndarray, parents: Integers) -> np.ndarray:
    """A copy of rows by labels, in which no child scores above its parent."""
    capped = scores.copy()
    for child in _children_from_top(parents):
        capped[:, child] = np.minimum(capped[:, child], capped[:, parents[child]])
    return capped


def close_upwards(labels: np.ndarray, parents: Integers) -> np.ndarray:
    """A copy of rows by labels, in which a parent is the maximum of itself and its children.

    So label sets gain their ancestors, whether they are 0/1 or margins that are positive for 1.
    """
    closed = labels.copy()
    for child in reversed(_children_from_top(parents)):
        closed[:, parents[child]] = np.maximum(closed[:, parents[child]], closed[:, child])
    return closed


def missing_ancestors(labels: np.ndarray, parents: Integers) -> Booleans:
    """Rows by labels: where a row lacks a label although it has one below it."""
    return close_upwards(labels > 0, parents) & ~(labels > 0)


def _children_from_top(parents: Integers) -> list[int]:
    tree = {
        child: None if parent == NO_PARENT else parent
        for child, parent in enumerate(parents.tolist())
    }
    return [child for child, depth in depth_first(tree) if depth]
