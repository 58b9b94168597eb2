"""Tag new rows with a folder's model and decisions."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.data.options import ReadOptions
from labelfold.data.tables.cells import listed
from labelfold.data.tables.features import shown_texts
from labelfold.data.tables.new_rows import read_features_like
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.features import Texts
from labelfold.features.texts import as_texts
from labelfold.tagging.model.assignments import names_by_row
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.predictor import ROWS_PER_CHUNK, Predictor
from labelfold.typing import MatrixLike


class Tagger:
    """Tags new rows. Get one from ``Tagger.load``.

    It gives the known tags and those that were accepted or added, under their present names.
    Nothing is refitted, and the file that the model was fitted on is not needed.

    Attributes
    ----------
    tags : list of str
        The tags that it can give.
    """

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self.tags = list(predictor.names)

    @classmethod
    def load(cls, folder: str | Path, *, embed_model: str | Path | None = None) -> Self:
        """The tagger in a folder that ``labelfold discover`` wrote, with all decisions so far.

        A decision that cannot be followed gives a warning. If the embedding model of the fit has
        moved, ``embed_model`` is its new folder or name.
        """
        moved = None if embed_model is None else str(embed_model)
        project = Project.open(Path(folder).expanduser(), embed_model=moved)
        for warning in project.warnings:
            warnings.warn(warning, stacklevel=2)
        return cls(project.predictor())

    def predict(
        self, X: MatrixLike, *, min_precision: float | None = None, at_least_one: bool = False
    ) -> list[list[str]]:
        """The names of each row's tags.

        Parameters
        ----------
        X : list of str, DataFrame, matrix or Texts
            Texts, or the columns that the model was fitted on. A DataFrame's are found by name.
        min_precision : float, optional
            Raise each known tag's threshold until its held-out precision is this high, and never
            give one that does not get there. A new tag needs a probability this high.
        at_least_one : bool
            Give a row that would get no tag its likeliest one, whatever its precision.
        """
        if min_precision is not None and not 0 <= min_precision <= 1:
            raise ValueError(f"min_precision must be between 0 and 1, not {min_precision!r}.")
        names = []
        for rows in self._as_rows(X).chunks(ROWS_PER_CHUNK):
            predicted = self._predictor.predict(rows, min_precision, at_least_one).predicted
            names += names_by_row(predicted, self.tags)
        return names

    def predict_proba(self, X: MatrixLike) -> pd.DataFrame:
        """The probability of each tag for each row, with one column per tag."""
        chunks = (self._predictor.predict(rows) for rows in self._as_rows(X).chunks(ROWS_PER_CHUNK))
        values = np.vstack([np.empty((0, len(self.tags))), *(c.probabilities for c in chunks)])
        index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
        return pd.DataFrame(values, index=index, columns=self.tags)

    def _as_rows(self, X: MatrixLike) -> Rows:
        like, vectors = self._predictor.template, X.vectors if isinstance(X, Texts) else None
        if like.vectors is not None and self._predictor.embedder is None and vectors is None:
            raise DataError(
                "The model was fitted on ready-made vectors. Pass Texts(texts, vectors)."
            )
        if not isinstance(X, pd.DataFrame) and like.only_text:
            column = Column("text", 1, list(X.strings if isinstance(X, Texts) else as_texts(X)))
            return like.with_texts(shown_texts(column)[0], vectors)
        if not isinstance(X, pd.DataFrame):
            if np.shape(X)[1:] != (len(like.raw_names),):
                raise DataError(f"Each row needs the columns {listed(map(repr, like.raw_names))}.")
            if not isinstance(like.raw, pd.DataFrame):
                raw = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X, dtype=float)
                return replace(like, raw=raw, ids=None, vectors=vectors)
            X = pd.DataFrame(X, columns=like.raw_names)
        # Read as a file's cells are, so that HTML, yes and no, and spellings mean the same.
        columns = [
            Column(str(name), position, cells.astype(object).where(cells.notna(), None).tolist())
            for position, (name, cells) in enumerate(X.items(), start=1)
        ]
        table = Table(Path("The table"), columns, range(1, len(X) + 1), "row")
        raw = read_features_like(
            table, like.as_dataset(), ReadOptions(), lambda name: table.find_all([name]), None
        )
        return replace(like, raw=raw, ids=None, vectors=vectors)
