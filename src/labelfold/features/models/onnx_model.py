"""Running a sentence model's ONNX export."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.preprocessing import normalize

from labelfold.errors import ConfigError
from labelfold.features.models.files import ModelFiles, require_extra
from labelfold.features.models.settings import (
    POOLINGS,
    Settings,
    read_settings,
    read_settings_of_release_2,
)
from labelfold.typing import Floats, Integers

_TOKENS_PER_BATCH = 512
# No token is longer, so the rest of a text need not be tokenized.
CHARACTERS_PER_TOKEN = 100
_DTYPES = {"float": "float32", "double": "float64"}
_TOKEN_OUTPUTS = ("token_embeddings", "last_hidden_state")


@dataclass(frozen=True)
class OnnxModel:
    """A model in onnxruntime. ``pooling`` and ``prefix`` overrule what its files say."""

    files: ModelFiles
    pooling: str | None
    prefix: str | None
    as_release_2: bool

    @property
    def max_tokens(self) -> int:
        """How many tokens of a text are read."""
        return self._settings.max_tokens

    def n_characters_read(self, text: str) -> int:
        """How far into a text those tokens reach."""
        encoding = self._encode(text)
        if not encoding.overflowing:
            return len(text)
        return max(end for _, end in encoding.offsets) - len(self._settings.prefix)

    def embed(self, texts: list[str], n_jobs: int) -> Iterator[dict[str, Floats]]:
        """The unit vectors of distinct texts, batch by batch."""

        def embed(batch: list[str]) -> dict[str, Floats]:
            return dict(zip(batch, self._run(np.array([ids[t] for t in batch])), strict=True))

        ids = {text: self._encode(text).ids or [0] for text in texts}
        # Rows of equally many tokens need no padding.
        by_length = defaultdict(list)
        for text in texts:
            by_length[len(ids[text])].append(text)
        batches = []
        for length, group in by_length.items():
            size = max(1, _TOKENS_PER_BATCH // length) if self._takes_batches else 1
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        if len(batches) == 1:
            return map(embed, batches)
        parallel = Parallel(n_jobs, require="sharedmem", return_as="generator")
        return parallel(map(delayed(embed), batches))

    def _encode(self, text: str) -> Any:
        settings = self._settings
        return self._tokenizer.encode(
            settings.prefix + text[: CHARACTERS_PER_TOKEN * settings.max_tokens]
        )

    def _run(self, ids: Integers) -> Floats:
        names = [each.name for each in self._session.get_outputs()]
        skipped = min(self._n_unpooled, ids.shape[1] - 1)
        pooled = ("sentence_embedding",) if self.pooling is None and not skipped else ()
        output = next(name for name in (*pooled, *_TOKEN_OUTPUTS, names[0]) if name in names)
        inputs = {each.name: self._input(each, ids) for each in self._session.get_inputs()}
        try:
            (vectors,) = self._session.run([output], inputs)
        except Exception as error:  # onnxruntime's errors share no base.
            raise ConfigError(
                f"The model {self.files.name} fails on {ids.shape[1]} tokens: {error}"
            ) from error
        if vectors.ndim == 3:
            tokens, poolings = vectors[:, skipped:], self._settings.poolings
            vectors = np.hstack([POOLINGS[name](tokens, skipped) for name in poolings])
        elif self.pooling:
            raise ConfigError(f"The model {self.files.name} has its pooling built in.")
        return normalize(vectors).astype(np.float32)

    def _input(self, declared: Any, ids: Integers) -> np.ndarray:
        if declared.name.startswith("past_key_values."):
            # A decoder's memory of earlier tokens, of which there are none.
            values = np.empty((len(ids), declared.shape[1], 0, declared.shape[3]))
        elif declared.name in (known := _inputs(ids)):
            values = known[declared.name]
        else:
            raise ConfigError(
                f"The model {self.files.name} needs the input {declared.name!r}. labelfold can "
                f"give only {', '.join(known)}. Choose another export."
            )
        dtype = declared.type.removeprefix("tensor(").removesuffix(")")
        return values.astype(_DTYPES.get(dtype, dtype))

    @cached_property
    def _takes_batches(self) -> bool:
        """Whether rows leave each other's vectors alone. In quantised models they do not."""
        if any(each.shape[:1] == [1] for each in self._session.get_inputs()):
            return False
        last = self._tokenizer.get_vocab_size() - 1
        ids = np.linspace(0, last, 16, dtype=np.int64).reshape(8, 2)
        alone = np.vstack([self._run(row[None]) for row in ids])
        return bool(np.abs(self._run(ids) - alone).max() < 1e-6)

    @cached_property
    def _n_unpooled(self) -> int:
        """The tokens of the prefix, if the model leaves them out of its pooling."""
        if self._settings.pools_prefix or not self._settings.prefix:
            return 0
        special = self._encode("").special_tokens_mask
        return len(special) - special[-1]

    @cached_property
    def _settings(self) -> Settings:
        read = read_settings_of_release_2 if self.as_release_2 else read_settings
        stated = read(self.files, (self._stored_tokenizer().truncation or {}).get("max_length"))
        return stated._replace(
            poolings=[self.pooling] if self.pooling else stated.poolings,
            prefix=stated.prefix if self.prefix is None else self.prefix,
        )

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import normalizers

        tokenizer = self._stored_tokenizer()
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._settings.max_tokens)
        if self._settings.lower_case:
            steps = [normalizers.Lowercase(), tokenizer.normalizer]
            tokenizer.normalizer = normalizers.Sequence([s for s in steps if s is not None])
        return tokenizer

    def _stored_tokenizer(self) -> Any:
        require_extra("embed", "Sentence embeddings need")
        self.files.verify()
        from tokenizers import Tokenizer

        try:
            return Tokenizer.from_file(str(self.files.folder / "tokenizer.json"))
        except Exception as error:  # It raises bare exceptions.
            raise self._broken(error) from error

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Failures are reported once, as exceptions.
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(self.files.graph, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise self._broken(error) from error

    def _broken(self, error: Exception) -> ConfigError:
        return ConfigError(f"The model in {self.files.folder} cannot be loaded: {error}")


def _inputs(ids: Integers) -> dict[str, Integers]:
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
        "position_ids": np.indices(ids.shape)[1],
    }
