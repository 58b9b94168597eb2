"""What tuning and fitting share: the rows of a split, preprocessing, and the estimator."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.errors import DataError
from labelfold.pipeline.config.estimators import build, with_params
from labelfold.pipeline.config.schema import Estimator, Params
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Run
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.split import Split
from labelfold.selection.fitting import Fold
from labelfold.selection.held_out import Parts
from labelfold.selection.predictions import as_accepted, declares
from labelfold.selection.wrappers import for_scores_only, last_step
from labelfold.typing import Integers, Labels, Matrix


class Features(NamedTuple):
    """Two sets of rows after preprocessing that was fitted on the first. Texts have no names."""

    train: Matrix
    test: Matrix
    names: list[str]
    encoder: Any = None
    transformers: tuple[Any, ...] = ()

    def transformed(self, entries: list[Estimator], Y_train: Labels, seed: int) -> "Features":
        """The features after some further transformers."""
        train, test, names, encoder, fitted = self
        for transformer in build(entries, seed):
            train = _rows(transformer.fit_transform(as_accepted(transformer, train), Y_train))
            test = _rows(transformer.transform(as_accepted(transformer, test)))
            try:
                names = [str(name) for name in transformer.get_feature_names_out(names or None)]
            except AttributeError:
                names = [f"x{index}" for index in range(train.shape[1])] if train.ndim > 1 else []
            fitted += (transformer,)
        return Features(train, test, names, encoder, fitted)


@dataclass(frozen=True)
class Training:
    """A method's view of a split.

    It holds the known labels of the training and validation rows, as the study's condition has
    left them, and no other label or label's name.
    """

    settings: Run
    unlabelled: Dataset
    embed: list[Job[Any]]
    split: Split
    seen: Integers
    Y_seen: Labels
    label_names: list[str]

    @classmethod
    def of(cls, job: Job[Any]) -> Self:
        """Load what a tuning or fitting job needs."""
        dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
        split = Split.read(job.input("split", "split.npz"))
        # For estimators that draw from the global generators.
        random.seed(job.settings.seed)
        np.random.seed(job.settings.seed)  # noqa: NPY002
        return cls.on(job.settings, dataset, split, job.needs["embed"])

    @classmethod
    def on(cls, settings: Run, dataset: Dataset, split: Split, embed: list[Job[Any]]) -> Self:
        """The view of a split, given the job that embedded the texts, if there is one."""
        names = [dataset.label_names[label] for label in split.known]
        unlabelled = replace(dataset, Y=dataset.Y[:, :0].copy(), label_names=[], notes=())
        return cls(settings, unlabelled, embed, split, *split.seen(dataset.Y), names)

    @property
    def Y(self) -> Labels:
        """The labels of the training rows."""
        return self.Y_seen[: len(self.split.train)]

    def groups(self, rows: Integers) -> Integers | None:
        """The groups of some rows of the dataset, if it has any."""
        return None if self.unlabelled.groups is None else self.unlabelled.groups[rows]

    def features(
        self, train: Integers, test: Integers, Y_train: Labels
    ) -> tuple[Features, int | None]:
        """The method's features for these rows, and how many it has in common with all methods."""
        seed = self.settings.seed
        shared = self._input(train, test).transformed(self.settings.preprocess, Y_train, seed)
        own = shared.transformed(self.settings.method.preprocess, Y_train, seed)
        is_common = shared.names and self.settings.method.input != "embeddings"
        return own, len(shared.names) if is_common else None

    def folds(self, parts: Parts) -> Iterator[Fold]:
        """Divisions of the ``seen`` rows, each with preprocessing of its own."""
        for kept, held in parts:
            rows, Y = self.seen[kept], self.Y_seen[kept]
            features, _ = self.features(rows, self.seen[held], Y)
            yield Fold(
                features.train,
                Y,
                features.test,
                self.Y_seen[held],
                self.groups(rows),
                self.label_names,
            )

    def entry(self, candidate: Params) -> Params:
        """The estimator's config entry with a candidate's parameters."""
        counted, n_hidden = self.settings.method.hidden_count, len(self.split.hidden)
        given = {counted: n_hidden} if counted and n_hidden else {}
        return with_params(self.settings.method, {**given, **candidate})

    def model(self, candidate: Params) -> Any:
        """The unfitted estimator with a candidate's parameters."""
        embeds = self._reads_texts and self.unlabelled.vectors is None
        embedder = self.settings.embedder if embeds else None
        model = build(entry := self.entry(candidate), self.settings.seed, embedder)
        if getattr(model, "tag_list", ...) is None and "tag_list" not in entry["params"]:
            model.tag_list = self._tag_list
        return model if self.settings.threshold is None else for_scores_only(model)

    @cached_property
    def _tag_list(self) -> Any:
        """The dataset's tag list for a method on texts, without a word of the hidden tags."""
        if not (self.settings.tag_list and self._reads_texts and self._reader is self._specimen):
            return None
        from labelfold.data.tag_list import TagList, read_tag_list

        tags = read_tag_list(Path(self.settings.tag_list))
        known = {tag for name in self.label_names if (tag := tags.find(name))}
        if not known:
            raise DataError(f"{self.settings.tag_list} lists none of the known labels.")

        def known_parent(tag: str) -> str | None:
            parent = tags[tag].parent
            return parent if parent is None or parent in known else known_parent(parent)

        return TagList({t: replace(tags[t], parent=known_parent(t)) for t in tags if t in known})

    @cached_property
    def _specimen(self) -> Any:
        first = {name: values[0] for name, values in self.settings.method.grid.items()}
        return build(self.entry(first), self.settings.seed)

    @cached_property
    def _reader(self) -> Any:
        """The first transformer or estimator that the rows reach."""
        transformers = [*self.settings.preprocess, *self.settings.method.preprocess]
        reader = build(transformers[0], self.settings.seed) if transformers else self._specimen
        while hasattr(reader, "named_steps") or hasattr(reader, "refit"):
            reader = (
                reader.steps[0][1]
                if hasattr(reader, "steps")
                else getattr(reader, "estimator", None)
            )
        return reader

    @cached_property
    def _reads_texts(self) -> bool:
        if self.settings.method.input != "auto" or not declares(self._reader, "string"):
            return False
        dataset, takes_numbers = self.unlabelled, declares(self._reader, "two_d_array")
        if dataset.texts is None and not takes_numbers:
            raise DataError(
                f"{type(self._reader).__name__} needs text, and {dataset.name} has none."
            )
        # Texts alone would withhold a table's other features from a method that can use them.
        return dataset.texts is not None and (
            self._columns is None or self._takes_columns or not takes_numbers
        )

    @cached_property
    def _columns(self) -> Any:
        """The columns of a table with text that are no text, if there are any."""
        columns = pd.DataFrame(self.unlabelled.raw).select_dtypes(exclude="str")
        return columns if columns.shape[1] else None

    @property
    def _takes_columns(self) -> bool:
        return getattr(self._reader, "_takes_columns", False)

    def _input(self, train: Integers, test: Integers) -> Features:
        dataset, method = self.unlabelled, self.settings.method
        if method.input == "embeddings":
            vectors = read_arrays(self.embed[0].folder / "vectors.npz")["vectors"]
            if not vectors.shape[1]:
                raise DataError(f"`input: embeddings` needs text, and {dataset.name} has none.")
            names = [f"embedding{index}" for index in range(vectors.shape[1])]
            return Features(vectors[train], vectors[test], names)
        if self._reads_texts:
            texts: Any = np.array(dataset.texts, dtype=object)
            takes_vectors = (
                hasattr(self._reader, "predict_grid") and "embedder" not in method.params
            )
            given = dataset.vectors if takes_vectors else None
            columns = self._columns if self._takes_columns else None
            if given is not None or columns is not None:
                from labelfold.features.text_rows import Texts

                texts = Texts(texts, given, columns)
            return Features(texts[train], texts[test], [])
        # Function words and phrases help to predict, but make poor topics.
        discovers = hasattr(last_step(self._specimen), "predict_latent")
        plain = method.input == "words" or (method.input == "auto" and discovers)
        return Features(*dataset.encode_with_encoder(train, test, plain_words=plain))


def _rows(X: Any) -> Matrix:
    if sparse.issparse(X):
        return sparse.csr_array(X)
    rows = np.asarray(X)
    return rows.astype(object) if rows.dtype.kind == "U" else rows
