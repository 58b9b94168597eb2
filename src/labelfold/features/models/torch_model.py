"""Running a model that has no ONNX export in sentence-transformers, on a GPU if there is one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from labelfold.errors import ConfigError
from labelfold.features.models.files import ModelFiles
from labelfold.features.models.onnx_model import CHARACTERS_PER_TOKEN
from labelfold.typing import Floats

_TEXTS_PER_STEP = 256


@dataclass(frozen=True)
class TorchModel:
    """As `OnnxModel`."""

    files: ModelFiles
    pooling: str | None
    prefix: str | None

    @property
    def max_tokens(self) -> int:
        """How many tokens of a text are read."""
        return self._model.max_seq_length

    def n_characters_read(self, text: str) -> int:
        """How far into a text those tokens reach."""
        tokenizer = self._model.tokenizer
        if not callable(tokenizer):
            # Static embeddings read all.
            return len(text)
        encoded = tokenizer(self._prefix + self._start(text), truncation=True)
        if not encoded.encodings[0].overflowing:
            return len(text)
        return max(end for _, end in encoded.encodings[0].offsets) - len(self._prefix)

    def embed(self, texts: list[str], n_jobs: int) -> Iterator[dict[str, Floats]]:
        """The unit vectors of distinct texts, batch by batch."""
        import torch

        for start in range(0, len(texts), _TEXTS_PER_STEP):
            batch, before = texts[start : start + _TEXTS_PER_STEP], torch.get_num_threads()
            torch.set_num_threads(n_jobs)
            try:
                vectors = self._model.encode(
                    list(map(self._start, batch)),
                    prompt=self._prefix,
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
            finally:
                torch.set_num_threads(before)
            yield dict(zip(batch, vectors.astype(np.float32), strict=True))

    def _start(self, text: str) -> str:
        return text[: min(CHARACTERS_PER_TOKEN * self.max_tokens, len(text))]

    @property
    def _prefix(self) -> str:
        stated = self._model.prompts.get(self._model.default_prompt_name, "")
        return stated if self.prefix is None else self.prefix

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        had_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            model = SentenceTransformer(str(self.files.folder), local_files_only=True)
        except Exception as error:  # The errors of its many loaders share no base.
            message = f"The model in {self.files.folder} cannot be loaded: {error}"
            raise ConfigError(message) from error
        finally:
            if had_bars:
                logging.enable_progress_bar()
        if self.pooling:
            poolings = [module for module in model if hasattr(module, "pooling_mode")]
            if not poolings:
                raise ConfigError(f"The model {self.files.name} has its pooling built in.")
            poolings[0].pooling_mode = self.pooling.replace("sqrt_len", "sqrt_len_tokens")
        return model
