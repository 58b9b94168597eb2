"""Tag new rows with a folder's model and decisions."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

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
from labelfold.tagging.scoring.predictor import ROWS_PER_CHUNK, Prediction, Predictor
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
        """The names of each row's tags. A row that ``needs_review`` gets none.

        Parameters
        ----------
        X : list of str, DataFrame, dict, list of dict, matrix or Texts
            Texts, or the columns that the model was fitted on, which are found by name. A dict
            holds one row's cells, or whole columns.
        min_precision : float, optional
            Give a tag only where held-out rows or a Check have shown this precision.
            ``withheld`` names the tags that are then never given.
        at_least_one : bool
            Give a row that would get no tag its likeliest one, even if it needs review.
        """
        if min_precision is not None and not 0 <= min_precision <= 1:
            raise ValueError(f"min_precision must be between 0 and 1, not {min_precision!r}.")
        chunks = self._predictions(X, min_precision, at_least_one, with_probabilities=False)
        return [names for chunk in chunks for names in names_by_row(chunk.predicted, self.tags)]

    def needs_review(self, X: MatrixLike) -> list[str | None]:
        """For each row "no text", "unlike the training rows", or None if it can be tagged."""
        chunks = self._as_rows(X).chunks(ROWS_PER_CHUNK)
        return [reason for rows in chunks for reason in self._predictor.needs_review(rows)]

    def withheld(self, min_precision: float) -> list[str]:
        """The tags that ``predict`` never gives at this ``min_precision``."""
        return self._predictor.withheld(min_precision)

    def predict_proba(self, X: MatrixLike) -> pd.DataFrame:
        """The probability of each tag for each row, with one column per tag."""
        chunks = self._predictions(X)
        values = np.vstack([np.empty((0, len(self.tags))), *(c.probabilities for c in chunks)])
        index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
        return pd.DataFrame(values, index=index, columns=self.tags)

    def _predictions(self, X: MatrixLike, *options: Any, **keywords: Any) -> Iterator[Prediction]:
        for rows in self._as_rows(X).chunks(ROWS_PER_CHUNK):
            yield self._predictor.predict(rows, *options, **keywords)

    def _as_rows(self, X: MatrixLike) -> Rows:
        if isinstance(X, Mapping):
            X = pd.DataFrame(dict(X) if any(map(pd.api.types.is_list_like, X.values())) else [X])
        elif isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
            X = pd.DataFrame(X)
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
