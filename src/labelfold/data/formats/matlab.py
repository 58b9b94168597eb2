"""MATLAB files with a feature matrix and a label matrix, whole or in two parts."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.data.formats.matlab_file import load_variables
from labelfold.data.formats.matrices import (
    feature_matrix,
    label_matrix,
    missing_value_notes,
    numbered,
    stack_rows,
)
from labelfold.data.limits import check_dimensions, damage_explained, without_compression
from labelfold.errors import DataError
from labelfold.typing import MatrixLike

_FEATURES, _LABELS = "data|x|features?|fea", "targets?|y|labels?|gnd"
_NAMES = {"feature": "feature_?names", "label": "label_?names|class_names?|target_names"}
_AXES = ("row", "column")


def read_matlab(path: Path) -> Dataset:
    """Read ``data`` and ``target``, ``train_*`` and ``test_*``, or their usual synonyms."""
    # What is used is taken out, and the rest is reported.
    variables = load_variables(path)
    pairs = _find_layout(variables, path)
    matrices = [(_matrix(variables, x, path), _matrix(variables, y, path)) for x, y in pairs]
    flip_x, flip_y = _orientation(matrices, pairs, path)
    features = stack_rows([x.T if flip_x else x for x, _ in matrices])
    targets = stack_rows([y.T if flip_y else y for _, y in matrices])
    check_dimensions(path, features.shape[0], features.shape[1] + targets.shape[1])
    feature_names = _names(variables, "feature", features.shape[1], path)
    label_names = _names(variables, "label", targets.shape[1], path)
    X = feature_matrix(features, feature_names, path)
    Y, coding_notes = label_matrix(targets, label_names, path)
    notes = [
        f"{role}: {' and '.join(repr(pair[i]) for pair in pairs)}, one {_AXES[axis]} per instance."
        for i, (role, axis) in enumerate([("Features", flip_x), ("Labels", flip_y)])
    ]
    if variables:
        notes.append(f"Variables not used: {', '.join(map(repr, variables))}.")
    return Dataset(
        name=without_compression(path).stem,
        raw=X,
        raw_names=feature_names,
        Y=Y,
        label_names=label_names,
        test_rows=np.arange(matrices[0][0].shape[flip_x], len(Y)) if len(pairs) == 2 else None,
        notes=(*notes, *coding_notes, *missing_value_notes(X)),
    )


def _find(variables: dict[str, Any], pattern: str, path: Path) -> str | None:
    found = [name for name in variables if re.fullmatch(pattern, name, re.I)]
    if len(found) > 1:
        raise DataError(f"{path}: it is unclear whether {found[0]!r} or {found[1]!r} is meant.")
    return found[0] if found else None


def _find_layout(variables: dict[str, Any], path: Path) -> list[tuple[str, str]]:
    """The names of the features and the labels of each part."""
    pairs = {}
    for part in ("", "train", "test"):
        pattern = f"{part}_?({{0}})|({{0}})_?{part}" if part else "{0}"
        x, y = (_find(variables, pattern.format(stems), path) for stems in (_FEATURES, _LABELS))
        if x and y:
            pairs[part] = x, y
    if not pairs:
        raise DataError(
            f"{path}: expected the variables data and target (or X and Y), or train_data, "
            f"train_target, test_data and test_target. Found: {', '.join(variables) or 'none'}."
        )
    found = list(pairs.values())
    return found[-2:] if {"train", "test"} <= pairs.keys() else found[:1]


def _matrix(variables: dict[str, Any], name: str, path: Path) -> MatrixLike:
    value = variables.pop(name)
    if getattr(value, "ndim", 0) != 2 or value.dtype.kind not in "biuf":
        raise DataError(f"{path}: {name!r} is not a matrix of real numbers.")
    check_dimensions(path, max(value.shape), min(value.shape))
    if sparse.issparse(value):
        with damage_explained(f"{path}: {name!r} is damaged"):
            (value := value.tocsc()).check_format(full_check=True)
    return value


def _names(variables: dict[str, Any], role: str, count: int, path: Path) -> list[str]:
    if (name := _find(variables, _NAMES[role], path)) is None:
        return numbered(role, count)
    # Each is a row of a character matrix, which is padded, or a cell that holds a string.
    names = ["".join(map(str, np.ravel(cell))).rstrip() for cell in np.ravel(variables.pop(name))]
    if len(names) != count or len(set(names)) != count:
        raise DataError(f"{path}: {name!r} must hold {count} different names.")
    return names


def _orientation(
    matrices: list[tuple[MatrixLike, MatrixLike]], pairs: list[tuple[str, str]], path: Path
) -> tuple[int, int]:
    """The axis of the features and that of the labels along which the instances run."""
    fitting = [
        (a, b)
        for a in (0, 1)
        for b in (0, 1)
        if all(x.shape[a] == y.shape[b] for x, y in matrices)
        and len({(x.shape[1 - a], y.shape[1 - b]) for x, y in matrices}) == 1
    ]
    # Square features, or as many features as labels: instances are rows, by far the usual layout.
    fitting = [(a, b) for a, b in fitting if a == fitting[0][0]]
    if len(fitting) == 1:
        return fitting[0]
    shapes = ", ".join(
        f"{name!r} is {matrix.shape[0]} x {matrix.shape[1]}"
        for names, part in zip(pairs, matrices, strict=True)
        for name, matrix in zip(names, part, strict=True)
    )
    if fitting:
        raise DataError(
            f"{path}: {shapes}, so it is unclear whether the labels are rows or columns. "
            "Save the data in a format with named columns."
        )
    raise DataError(f"{path}: the shapes do not agree on a number of instances: {shapes}.")
