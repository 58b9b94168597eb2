"""Sentence embeddings as a scikit-learn transformer."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from tqdm.auto import tqdm

from labelfold.features.languages import is_english
from labelfold.features.sentence_model import DEFAULT_MODEL, SentenceModel, change_times
from labelfold.features.texts import as_texts
from labelfold.features.vector_cache import VectorCache
from labelfold.files import cache_folder
from labelfold.typing import Floats, MatrixLike

_TOKENS_PER_BATCH = 512
# An interrupted run keeps all chunks but the last.
_TEXTS_PER_CHUNK = 2000


class SentenceEmbedder(TransformerMixin, BaseEstimator):
    """Turn texts into unit vectors with a pretrained ONNX sentence model.

    It learns nothing from the rows, and a row's vector does not depend on the other rows. Only
    the start of a long text is read: 128 tokens with the default model. Needs the extra ``embed``.

    Parameters
    ----------
    model : str or Path
        A name on Hugging Face, or a folder, with ``tokenizer.json`` and ``onnx/model.onnx`` or
        ``model.onnx``. The default is English, and is pinned by checksum.
    pooling : {"mean", "cls", "max", "lasttoken", "mean_sqrt_len", "weightedmean"}, optional
        How tokens become one vector. By default as the model states, and else their mean.
    cache : bool, str or Path
        Where vectors are kept, by model and text. True stands for ``LABELFOLD_CACHE``, or else
        the user's cache folder.
    n_jobs : int, optional
        The number of threads. By default ``OMP_NUM_THREADS``, or else all cores.
    progress : bool
        Whether a terminal shows a progress bar.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        pooling: str | None = None,
        cache: bool | str | Path = True,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.model = model
        self.pooling = pooling
        self.cache = cache
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Do nothing: the model is pretrained."""
        return self

    def transform(self, X: MatrixLike) -> Floats:
        """The vectors of a list or a table of texts, as float32."""
        # A lone surrogate, as broken JSON holds, has no UTF-8 form.
        texts = [text.encode(errors="replace").decode() for text in as_texts(X)]
        if not texts:
            return self.transform([""])[:0]
        if str(self.model) == DEFAULT_MODEL and not is_english(texts):
            warnings.warn(
                f"The text does not look English, and the model {DEFAULT_MODEL} knows only "
                "English. Choose a multilingual model, or do without embeddings.",
                stacklevel=1,
            )
        model = _shared_model(str(self.model), self.pooling, change_times(Path(self.model)))
        cache = VectorCache(self._cache_path(model))
        distinct = dict.fromkeys(texts)
        vectors = cache.read(distinct)
        # Texts of like length share a chunk, and so fill its batches.
        missing = sorted((text for text in distinct if text not in vectors), key=len)
        hidden = None if self.progress else True
        with tqdm(
            desc="Embedding", total=len(missing), unit=" texts", delay=1, disable=hidden
        ) as bar:
            for start in range(0, len(missing), _TEXTS_PER_CHUNK):
                new: dict[str, Floats] = {}
                for batch in self._embed(model, missing[start : start + _TEXTS_PER_CHUNK]):
                    new |= batch
                    bar.update(len(batch))
                cache.write(new)
                vectors |= new
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """``embedding0``, ``embedding1`` and so on."""
        width = self.transform([]).shape[1]
        return np.array([f"embedding{index}" for index in range(width)], dtype=object)

    def _embed(self, model: SentenceModel, texts: list[str]) -> Iterator[dict[str, Floats]]:
        def embed(batch: list[str]) -> dict[str, Floats]:
            return dict(zip(batch, model.embed(np.array([ids[t] for t in batch])), strict=True))

        ids = {text: model.tokenize(text) for text in texts}
        by_length = defaultdict(list)
        for text in texts:
            by_length[len(ids[text])].append(text)
        batches = []
        for length, group in by_length.items():
            size = max(1, _TOKENS_PER_BATCH // length) if model.takes_batches else 1
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        n_jobs = self.n_jobs or int(os.environ.get("OMP_NUM_THREADS") or cpu_count())
        parallel = Parallel(n_jobs, require="sharedmem", return_as="generator")
        return parallel(map(delayed(embed), batches))

    def _cache_path(self, model: SentenceModel) -> Path | None:
        if self.cache is False:
            return None
        folder = cache_folder() / "embeddings" if self.cache is True else Path(self.cache)
        return folder.expanduser() / f"{model.identity[:32]}.sqlite"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


# Outside the estimator, so that clones share the weights and pickles hold none.
@lru_cache(maxsize=2)
def _shared_model(name: str, pooling: str | None, changes: tuple[int, ...]) -> SentenceModel:
    return SentenceModel(name, pooling)
