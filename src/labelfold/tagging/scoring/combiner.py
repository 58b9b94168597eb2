"""From scores and decisions to tags. The page, the commands and ``Tagger`` all use this."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.tagging.model.assignments import NO_ROWS, Entries, Source, Statement, last_entries
from labelfold.tagging.model.tags import Tag
from labelfold.typing import Floats


class Scores(NamedTuple):
    """A model's probabilities, of rows by tag ids, and the threshold of each id."""

    ids: Sequence[str]
    probabilities: Floats
    thresholds: Floats


class Combiner:
    """A row has a tag if it has any id of the tag's group.

    It has an id if the last statement on it says so or, failing one, a score is above its
    threshold. A tag that a model or an answer gives brings its ancestors, unless one is denied.
    """

    def __init__(self, tags: Sequence[Tag]) -> None:
        self.n_tags = len(tags)
        members = [(each.id, j) for j, tag in enumerate(tags) for each in tag.group]
        self._place = {tag_id: place for place, (tag_id, _) in enumerate(members)}
        self._owner = np.array([j for _, j in members], int)
        column = {tag: j for j, tag in enumerate(tags)}
        self._lineage = [
            (column[tag], column[up]) for tag in tags for up in tag.ancestors if up in column
        ]

    def assign(
        self, n_rows: int, scores: Iterable[Scores], statements: Iterable[Statement] = ()
    ) -> sparse.csr_array:
        """Rows by tags, holding the ``Source`` of each tag that a row has."""
        entries: list[Entries] = []
        for ids, probabilities, thresholds in scores:
            rows, columns = np.divmod(np.flatnonzero(probabilities > thresholds), len(ids))
            entries.append((rows, self._places(ids)[columns], Source.MODEL))
        if not (statements := list(statements)):
            return self._guessed(n_rows, entries)
        entries += [(rows, self._place[tag_id], source) for tag_id, rows, source in statements]
        by_id = last_entries(entries, (n_rows, len(self._owner)))
        order = np.argsort(by_id.data, kind="stable")
        by_tag = by_id.row[order], self._owner[by_id.col[order]], by_id.data[order]
        sources = self._with_ancestors(last_entries([by_tag], (n_rows, self.n_tags)))
        return sources.tocsr().maximum(0)

    def probabilities(self, n_rows: int, scores: Iterable[Scores]) -> Floats:
        """Rows by tags: the highest probability in each tag's group, and among its descendants."""
        highest = np.zeros((n_rows, self.n_tags), np.float32)
        for ids, probabilities, _ in scores:
            owners = self._owner[self._places(ids)]
            if len(owners) and (np.diff(owners) == 1).all():
                run = highest[:, owners[0] : owners[-1] + 1]
                np.maximum(run, probabilities, out=run)
            elif len(set(owners.tolist())) == len(owners):
                highest[:, owners] = np.maximum(highest[:, owners], probabilities)
            else:
                for owner, column in zip(owners, probabilities.T, strict=True):
                    np.maximum(highest[:, owner], column, out=highest[:, owner])
        for child, ancestor in self._lineage:
            np.maximum(highest[:, ancestor], highest[:, child], out=highest[:, ancestor])
        return highest

    def _guessed(self, n_rows: int, entries: list[Entries]) -> sparse.csr_array:
        """With nothing to overrule them, as for new rows, the models' tags only add up."""
        cells = [NO_ROWS, *(rows * self.n_tags + self._owner[ids] for rows, ids, _ in entries)]
        rows, tags = np.divmod(np.unique(np.concatenate(cells)), max(self.n_tags, 1))
        starts, marks = np.searchsorted(rows, np.arange(n_rows + 1)), np.ones(len(tags), np.int8)
        guessed = sparse.csr_array((marks, tags, starts), (n_rows, self.n_tags))
        if self._lineage:
            guessed = (guessed.astype(bool) @ self._with_self).astype(np.int8).sorted_indices()
        guessed.data *= np.int8(Source.MODEL)
        return guessed

    @cached_property
    def _with_self(self) -> sparse.csr_array:
        """Tags by tags: each tag and its ancestors."""
        pairs = [*self._lineage, *((tag, tag) for tag in range(self.n_tags))]
        return sparse.csr_array((np.ones(len(pairs), bool), tuple(np.array(pairs).T)))

    def _places(self, ids: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self._place.__getitem__, ids), int, len(ids))

    def _with_ancestors(self, sources: sparse.coo_array) -> sparse.coo_array:
        if not self._lineage:
            return sources
        marks = np.ones(len(self._lineage), int), tuple(np.array(self._lineage).T)
        above = sparse.csr_array(marks, (self.n_tags, self.n_tags))
        matrix = sources.tocsr()
        guessed, denied = matrix == Source.MODEL, matrix == Source.DENIED
        under_denied = denied @ above.T > 0
        implied = ((guessed + (matrix == Source.PERSON) > under_denied) @ above).tocoo()
        barred = sparse.coo_array(guessed.multiply(under_denied) > 0)
        entries: list[Entries] = [
            (implied.row, implied.col, Source.MODEL),
            (sources.row, sources.col, sources.data),
            (barred.row, barred.col, Source.DENIED),
        ]
        return last_entries(entries, sources.shape)
