"""What methods that take a tag list share."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sklearn.base import clone

from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.numerics.hierarchy import cap_at_parents, close_upwards, parent_columns
from labelfold.typing import Floats, Integers, Labels, MatrixLike

if TYPE_CHECKING:
    from labelfold.data.tag_list import TagList


class Wording(NamedTuple):
    """What a label is called, and its description, which may be empty."""

    name: str
    description: str


class TagListClassifier(MultiLabelClassifier):
    """Base class of methods with the parameter ``tag_list``.

    In training, a row that has a child gets its ancestors too. A method passes its scores through
    ``_capped``, and margins of its own making through ``_with_ancestors``.
    """

    # The default also serves models that were stored without the parameter.
    tag_list: "TagList | None" = None

    def decision_function(self, X: MatrixLike) -> Floats:
        """Scores minus thresholds: positive where a label is predicted."""
        return self._with_ancestors(super().decision_function(X))

    def predict_grid(
        self,
        X: MatrixLike,
        Y: MatrixLike,
        X_new: MatrixLike,
        candidates: Iterable[Mapping[str, Any]],
        *,
        with_thresholds: bool = True,
        groups: MatrixLike = None,
    ) -> Iterator[tuple[Floats, Floats | None]]:
        """Yield the scores on ``X_new`` and the ``thresholds_`` that each candidate would get.

        Each is a whole fit, which keeps the labels' names.
        """
        grouped = {} if groups is None else {"groups": groups}
        for candidate in candidates:
            model = clone(self).set_params(**candidate).fit(X, Y, **grouped)
            yield model.predict_scores(X_new), model.thresholds_ if with_thresholds else None

    def _complete_labels(self, Y: Labels) -> Labels:
        if self.tag_list is None:
            return Y
        if not isinstance(self.tag_list, Mapping) or not hasattr(self.tag_list, "parents"):
            raise ValueError(
                "tag_list must be a TagList, as labelfold.data.read_tag_list(path) returns, "
                f"not {self.tag_list!r}."
            )
        if Y.shape[1] and not any(map(self.tag_list.find, self.label_names_ or [])):
            raise ValueError(
                "With a tag_list, y must be a DataFrame whose columns are named by its tags, "
                f"such as {next(iter(self.tag_list), '')!r}."
            )
        return self._with_ancestors(Y)

    def _wordings(self) -> list[Wording]:
        """The wording of each varying label. Without names there is none."""
        tags, found = self.tag_list, []
        for label in self._varying_names or []:
            entry = tags.get(tags.find(label) or label) if tags else None
            name, description = (entry.name, entry.description) if entry else (None, None)
            found.append(Wording(name or label, description or ""))
        return found

    def _capped(self, scores: Floats) -> Floats:
        """Scores of the varying labels, of which no child's exceeds its parent's."""
        if self.tag_list is None:
            return scores
        return cap_at_parents(scores, self._parents(self.varying_labels_.flat))

    def _with_ancestors(self, labels: np.ndarray) -> np.ndarray:
        """All labels, as 0/1 or as margins, with the ancestors of those that a row has."""
        if self.tag_list is None:
            return labels
        return close_upwards(labels, self._parents(np.ones(self.n_labels_, bool)))

    def _parents(self, columns: Iterable[Any]) -> Integers:
        assert self.tag_list is not None
        labels = compress(self.label_names_ or [], columns)
        tags = [self.tag_list.find(label) or label for label in labels]
        return parent_columns(self.tag_list.parents, tags)
