"""Show a dataset's rows to a person."""

import numpy as np
import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.numerics.scaling import as_dense
from labelfold.report.escaping import one_line
from labelfold.tagging.views.page import Example

_MAX_CHARACTERS = 240
_MAX_VALUES = 12


class Rows:
    """The key, the start of the content and the known tags of each row.

    Attributes
    ----------
    key_name : str
        "id" if the rows have ids, and otherwise "row": rows of data are counted from 1.
    keys : list of str
    has_text : bool
    """

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self.key_name = "row" if data.row_ids is None else "id"
        self.keys = data.row_ids or [str(row + 1) for row in range(len(data.Y))]
        texts = data.raw.select_dtypes("str").items() if isinstance(data.raw, pd.DataFrame) else ()
        self._texts = [column.fillna("").tolist() for _, column in texts]
        self.has_text = bool(self._texts)

    def example(self, row: int) -> Example:
        return Example(self.keys[row], self.content(row), self.tags(row))

    def tags(self, row: int) -> list[str]:
        return [self._data.label_names[label] for label in np.flatnonzero(self._data.Y[row])]

    def content(self, row: int) -> str:
        """The start of a row's text, or else its first features that are not zero."""
        if self.has_text:
            text = " — ".join(column[row] for column in self._texts if column[row])
        else:
            text = self._values(row)
        text = " ".join(one_line(text[: 4 * _MAX_CHARACTERS]).split())
        return text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - 1] + "…"

    def _values(self, row: int) -> str:
        raw = self._data.raw
        values = (
            raw.iloc[row].to_numpy() if isinstance(raw, pd.DataFrame) else as_dense(raw[[row]])[0]
        )
        present = np.flatnonzero(pd.notna(values) & (values != 0))
        shown = [_describe(self._data.raw_names[i], values[i]) for i in present[:_MAX_VALUES]]
        return ", ".join(shown + ["…"] * (len(present) > _MAX_VALUES))


def _describe(name: str, value: str | float) -> str:
    if isinstance(value, str):
        return f"{name}={value}"
    return name if value == 1 else f"{name}={value:.4g}"
