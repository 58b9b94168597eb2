"""Sentence embeddings as a scikit-learn transformer."""

import warnings
from collections.abc import Iterable
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from tqdm.auto import tqdm

from labelfold.errors import ConfigError
from labelfold.features.html import visible_text
from labelfold.features.languages import is_english
from labelfold.features.models.files import (
    DEFAULT_MODEL,
    MULTILINGUAL_MODEL,
    ModelFiles,
    checksum_of,
)
from labelfold.features.models.sentence_model import SentenceModel
from labelfold.features.models.settings import pooling_named
from labelfold.features.models.vector_cache import VectorCache
from labelfold.features.texts import as_texts
from labelfold.files import cache_folder
from labelfold.numerics.threads import n_threads
from labelfold.typing import Floats, MatrixLike

# An interrupted run keeps all chunks but the last.
_TEXTS_PER_CHUNK = 2000
# A name, a revision and a checksum.
_Files = tuple[str, str | None, str | None]


class SentenceEmbedder(TransformerMixin, BaseEstimator):
    """Turn texts into unit vectors with a pretrained sentence model.

    It learns nothing from the rows, and a row's vector does not depend on the other rows. Only
    the start of a long text is read: 128 tokens with the default model. Of HTML it reads what is
    visible. Once used, it keeps to the files that it found, also in a pickle, and refuses others.

    Parameters
    ----------
    model : str or Path
        A name on Hugging Face, or a folder. An ONNX export (``tokenizer.json``, and
        ``onnx/model.onnx`` or ``model.onnx``) needs the extra ``embed``; any other model runs in
        sentence-transformers, with the extra ``torch``. The default is English.
    pooling : {"mean", "cls", "max", "lasttoken", "mean_sqrt_len", "weightedmean"}, optional
        How tokens become one vector. By default as the model states, and else their mean.
    prefix : str, optional
        What is put before each text, such as ``"query: "``. By default the model's default prompt.
    windows : int
        How many stretches of a long text are read, one after the other, each as long as the model
        takes. The vector is their mean. It helps where the subject comes after a template.
    revision : str, optional
        The commit, branch or tag on Hugging Face.
    checksum : str, optional
        The checksum that the model's files must have.
    as_release_2 : bool
        Embed as labelfold 0.2.0 did, which left HTML in and read fewer of a model's settings.
        What that release stored has this set.
    cache : bool, str or Path
        Where vectors are kept, by model and text. True stands for ``LABELFOLD_CACHE``, or else
        the user's cache folder.
    n_jobs : int, optional
        The number of threads. By default ``OMP_NUM_THREADS``, or else all cores.
    progress : bool
        Whether a terminal shows a progress bar.
    """

    # What a pickle of 0.2.0 lacks.
    prefix: str | None = None
    windows: int = 1
    revision: str | None = None
    checksum: str | None = None
    as_release_2: bool = True
    # The files that were asked for at the first use, and those that were found.
    _pin: tuple[_Files, _Files] | None = None

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        pooling: str | None = None,
        prefix: str | None = None,
        windows: int = 1,
        revision: str | None = None,
        checksum: str | None = None,
        as_release_2: bool = False,
        cache: bool | str | Path = True,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.model = model
        self.pooling = pooling
        self.prefix = prefix
        self.windows = windows
        self.revision = revision
        self.checksum = checksum
        self.as_release_2 = as_release_2
        self.cache = cache
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Accept the model's files as they are now. It is pretrained, so nothing is learnt."""
        self.__dict__.pop("_pin", None)
        return self

    def transform(self, X: MatrixLike) -> Floats:
        """The vectors of a list or a table of texts, as float32."""
        texts = self._readable(X)
        if not texts:
            return self.transform([""])[:0]
        # A fit of the commands has given its own note.
        if str(self.model) == DEFAULT_MODEL and not self.checksum and not is_english(texts):
            warnings.warn(
                f"The text does not look English, and the model {DEFAULT_MODEL} knows only "
                f"English. Choose a multilingual model, such as {MULTILINGUAL_MODEL}.",
                stacklevel=1,
            )
        vectors = self._vectors(texts) if self.windows == 1 else self._means_of_windows(texts)
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """``embedding0``, ``embedding1`` and so on."""
        width = self.transform([]).shape[1]
        return np.array([f"embedding{index}" for index in range(width)], dtype=object)

    def sentence_model(self) -> SentenceModel:
        """The model, with the files of the first use."""
        asked = (str(self.model), self.revision, self.checksum)
        pooling = None if self.pooling is None else pooling_named(self.pooling)
        options = pooling, self.prefix, self.as_release_2
        if self._pin is None or self._pin[0] != asked:
            found = SentenceModel(ModelFiles(*asked), *options).shared().files
            self._pin = asked, (found.name, found.commit, checksum_of(found.checksums))
        return SentenceModel(ModelFiles(*self._pin[1]), *options).shared()

    def _readable(self, X: MatrixLike) -> list[str]:
        # A lone surrogate, as broken JSON holds, has no UTF-8 form.
        texts = [text.encode(errors="replace").decode() for text in as_texts(X)]
        return texts if self.as_release_2 else list(map(visible_text, texts))

    def _means_of_windows(self, texts: list[str]) -> dict[str, Floats]:
        if not isinstance(self.windows, Integral) or self.windows < 1:
            raise ConfigError(f"windows must be a whole number from 1 on, not {self.windows!r}.")
        model = self.sentence_model()
        windows = {text: model.windows(text, self.windows) for text in dict.fromkeys(texts)}
        # The first is the whole text, of which the model reads that much, and which may be cached.
        read = {text: [text, *parts[1:]] for text, parts in windows.items()}
        vectors = self._vectors(chain.from_iterable(read.values()))
        means = [
            sum(
                vectors[key] * (len(part) or 1) for key, part in zip(read[text], parts, strict=True)
            )
            for text, parts in windows.items()
        ]
        return dict(zip(windows, normalize(means), strict=True))

    def _vectors(self, texts: Iterable[str]) -> dict[str, Floats]:
        model = self.sentence_model()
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
                chunk = missing[start : start + _TEXTS_PER_CHUNK]
                for batch in model.runtime.embed(chunk, self._n_threads()):
                    new |= batch
                    bar.update(len(batch))
                cache.write(new)
                vectors |= new
        return vectors

    def _n_threads(self) -> int:
        return effective_n_jobs(self.n_jobs) if self.n_jobs else n_threads()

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
