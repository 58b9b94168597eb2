"""Which rows have which tags, by the file, the models and the user's answers."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.tagset import Tag
from labelfold.typing import Floats, Integers

# The rows that have each tag in the user's file.
FileTags: TypeAlias = Mapping[str, Integers]

_NO_ROWS = np.empty(0, int)


def file_tags_of(data: Dataset) -> FileTags:
    Y = sparse.csc_array(data.Y)
    return dict(zip(data.label_names, np.split(Y.indices, Y.indptr[1:-1]), strict=False))


class Assignment:
    """The tags of the teacher's rows."""

    def __init__(self, teacher: Teacher, file_tags: FileTags) -> None:
        self.teacher = teacher
        self.rows = teacher.rows
        self.file_tags = file_tags

    def members(self, tag: Tag) -> Integers:
        """The rows that have a tag, in order."""
        found = [self.file_tags.get(name, _NO_ROWS) for name in tag.columns]
        for part in tag.parts:
            above = self.teacher.probabilities(part) > self.teacher.model(part).threshold
            found.append(np.flatnonzero(above))
        corrected = [_corrected(*pair) for pair in zip(found, tag.sources, strict=True)]
        return corrected[0] if len(corrected) == 1 else np.unique(np.concatenate(corrected))

    def probabilities(self, tag: Tag) -> Floats:
        """How sure the models of a tag's parts are of each row."""
        return np.max([self.teacher.probabilities(part) for part in tag.parts], axis=0)

    def prepare(self, tags: Sequence[Tag]) -> None:
        """Score these tags at once, which is faster than one by one."""
        labels = (part.label for tag in tags for part in tag.parts)
        self.teacher.scoring.prepare(map(self.teacher.scorer, labels))

    def matrix(self, tags: Sequence[Tag]) -> sparse.csr_array:
        """Rows by tags, holding 0 and 1."""
        self.prepare(tags)
        columns = [_NO_ROWS, *map(self.members, tags)]
        rows, ends = np.concatenate(columns), np.cumsum(list(map(len, columns)))
        shape = len(self.rows), len(tags)
        return sparse.csc_array((np.ones(len(rows), np.int8), rows, ends), shape=shape).tocsr()


def names_by_row(matrix: sparse.csr_array, names: Sequence[str]) -> list[list[str]]:
    """For each row, the names of the columns that it has."""
    flat, ends = [names[column] for column in matrix.indices.tolist()], matrix.indptr.tolist()
    return [flat[start:end] for start, end in pairwise(ends)]


def _corrected(rows: Integers, answers: dict[int, bool]) -> Integers:
    if not answers:
        return rows
    confirmed = np.array([row for row, answer in answers.items() if answer], int)
    return np.union1d(np.setdiff1d(rows, list(answers)), confirmed)
