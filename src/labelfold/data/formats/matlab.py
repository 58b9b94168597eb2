"""MATLAB files with a feature matrix and a label matrix, whole or in two parts."""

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
from labelfold.data.limits import check_dimensions, without_compression
from labelfold.errors import DataError
from labelfold.typing import MatrixLike

_FEATURES = ("data", "x", "features", "feature", "fea")
_LABELS = ("target", "targets", "y", "labels", "label", "gnd")
_FEATURE_NAMES = ("feature_names", "featurenames")
_LABEL_NAMES = ("label_names", "labelnames", "class_names", "class_name", "target_names")


def _spellings(stems: tuple[str, ...], part: str) -> list[str]:
    forms = (
        ("{part}_{stem}", "{stem}_{part}", "{part}{stem}", "{stem}{part}") if part else ("{stem}",)
    )
    return [form.format(part=part, stem=stem) for stem in stems for form in forms]


class _Variables:
    """A file's variables. Those that are never taken are reported as unused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.values = load_variables(path)
        self.unused = list(self.values)

    def find(self, spellings: list[str] | tuple[str, ...]) -> str | None:
        found = [name for name in self.values if name.lower() in spellings]
        if len(found) > 1:
            raise DataError(
                f"{self.path}: it is unclear whether {found[0]!r} or {found[1]!r} is meant."
            )
        return found[0] if found else None

    def find_pair(self, part: str) -> tuple[str, str] | None:
        features, labels = (self.find(_spellings(stems, part)) for stems in (_FEATURES, _LABELS))
        return (features, labels) if features and labels else None

    def take_matrix(self, name: str) -> MatrixLike:
        self.unused.remove(name)
        value = self.values[name]
        if getattr(value, "ndim", 0) != 2 or value.dtype.kind not in "biuf":
            raise DataError(f"{self.path}: {name!r} is not a matrix of real numbers.")
        check_dimensions(self.path, max(value.shape), min(value.shape))
        if sparse.issparse(value):
            value = value.tocsc()
            try:
                value.check_format(full_check=True)
            except ValueError as error:
                raise DataError(f"{self.path}: {name!r} is damaged: {error}.") from None
        return value

    def take_names(self, spellings: tuple[str, ...], prefix: str, count: int) -> list[str]:
        if (name := self.find(spellings)) is None:
            return numbered(prefix, count)
        self.unused.remove(name)
        names = [_text(cell) for cell in np.ravel(self.values[name])]
        if len(names) != count or len(set(names)) != count:
            raise DataError(f"{self.path}: {name!r} must hold {count} different names.")
        return names


def read_matlab(path: Path) -> Dataset:
    """Read ``data`` and ``target``, ``train_*`` and ``test_*``, or their usual synonyms."""
    variables = _Variables(path)
    pairs = _find_layout(variables)
    matrices = [(variables.take_matrix(x), variables.take_matrix(y)) for x, y in pairs]
    flip_x, flip_y = _orientation(matrices, pairs, path)
    features = stack_rows([x.T if flip_x else x for x, _ in matrices])
    targets = stack_rows([y.T if flip_y else y for _, y in matrices])
    check_dimensions(path, features.shape[0], features.shape[1] + targets.shape[1])
    feature_names = variables.take_names(_FEATURE_NAMES, "feature", features.shape[1])
    label_names = variables.take_names(_LABEL_NAMES, "label", targets.shape[1])
    X = feature_matrix(features, feature_names, path)
    Y, coding_notes = label_matrix(targets, label_names, path)

    notes = [
        _layout_note("Features", [x for x, _ in pairs], flip_x),
        _layout_note("Labels", [y for _, y in pairs], flip_y),
    ]
    if variables.unused:
        notes.append(f"Variables not used: {', '.join(map(repr, variables.unused))}.")
    n_train = matrices[0][0].shape[flip_x]
    return Dataset(
        name=without_compression(path).stem,
        raw=X,
        raw_names=feature_names,
        Y=Y,
        label_names=label_names,
        test_rows=np.arange(n_train, len(Y)) if len(pairs) == 2 else None,
        notes=(*notes, *coding_notes, *missing_value_notes(X)),
    )


def _layout_note(role: str, names: list[str], axis: int) -> str:
    return f"{role}: {' and '.join(map(repr, names))}, one {('row', 'column')[axis]} per instance."


def _find_layout(variables: _Variables) -> list[tuple[str, str]]:
    """The names of the features and the labels of each part."""
    whole, train, test = map(variables.find_pair, ("", "train", "test"))
    if train and test:
        return [train, test]
    if single := whole or train or test:
        return [single]
    raise DataError(
        f"{variables.path}: expected the variables data and target (or X and Y), or train_data, "
        f"train_target, test_data and test_target. Found: {', '.join(variables.unused) or 'none'}."
    )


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


def _text(cell: Any) -> str:
    """A row of a character matrix, which is padded, or a cell that holds a string."""
    return "".join(map(str, np.ravel(cell))).rstrip()
