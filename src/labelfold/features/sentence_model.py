"""An ONNX sentence model: finding its files, reading its settings, and running it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from labelfold.errors import ConfigError, DownloadError, LabelfoldError, suggest
from labelfold.files import sha256_of
from labelfold.typing import Floats, Integers

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_CHECKSUMS = {
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_SETTINGS = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json")
# Large models keep their weights beside the graph, in model.onnx_data.
_PATTERNS = ["tokenizer.json", *_SETTINGS, *(f"{name}*" for name in _WEIGHTS)]
_MAX_TOKENS = 512
# No token is longer, so the rest of a text need not be tokenized.
_CHARACTERS_PER_TOKEN = 100

# By their names in sentence-transformers. Each takes an array of rows by tokens by dimensions.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.mean(axis=1),
    "mean_sqrt_len": lambda tokens: tokens.sum(axis=1) / tokens.shape[1] ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 1, 1 + np.arange(tokens.shape[1])),
    "lasttoken": lambda tokens: tokens[:, -1],
}


@dataclass(frozen=True)
class SentenceModel:
    """A model by its Hugging Face name or its folder. Nothing is loaded until it is needed."""

    name: str
    pooling: str | None = None

    @cached_property
    def identity(self) -> str:
        """A checksum of all that decides the vectors."""
        checksums = _DEFAULT_CHECKSUMS if self.name == DEFAULT_MODEL else self._checksums
        return hashlib.sha256(json.dumps([checksums, self.pooling]).encode()).hexdigest()

    def tokenize(self, text: str) -> list[int]:
        """The ids of the tokens that the model reads."""
        _, tokenizer = self._loaded
        n_characters = _CHARACTERS_PER_TOKEN * tokenizer.truncation["max_length"]
        return tokenizer.encode(text[:n_characters]).ids or [0]

    def embed(self, ids: Integers) -> Floats:
        """Unit vectors for rows of equally many tokens, so that no padding is needed."""
        session, _ = self._loaded
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape)[1],
        }
        inputs = {each.name: inputs[each.name] for each in session.get_inputs()}
        outputs = [each.name for each in session.get_outputs()]
        if "sentence_embedding" in outputs and self.pooling is None:
            (vectors,) = session.run(["sentence_embedding"], inputs)
        else:
            (tokens,) = session.run(outputs[:1], inputs)
            vectors = np.hstack([POOLINGS[name](tokens) for name in self._poolings])
        return normalize(vectors).astype(np.float32)

    @cached_property
    def takes_batches(self) -> bool:
        """Whether rows leave each other's vectors alone. In quantised models they do not."""
        _, tokenizer = self._loaded
        ids = np.linspace(0, tokenizer.get_vocab_size() - 1, 16, dtype=np.int64).reshape(8, 2)
        alone = np.vstack([self.embed(row[None]) for row in ids])
        return bool(np.abs(self.embed(ids) - alone).max() < 1e-6)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        if self.name == DEFAULT_MODEL and self._checksums != _DEFAULT_CHECKSUMS:
            raise DownloadError(
                f"The files of {self.name} do not match their checksums. "
                f"Delete {self._folder.parents[1]}, and they are fetched anew."
            )
        found = [path for name in _WEIGHTS if (path := self._folder / name).is_file()]
        if not found or not (self._folder / "tokenizer.json").is_file():
            raise ConfigError(
                f"The model {self.name} lacks tokenizer.json or onnx/model.onnx. "
                f"Choose a model with an ONNX export, such as {DEFAULT_MODEL}."
            )
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            session = onnxruntime.InferenceSession(found[0], options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        except Exception as error:  # Both libraries raise bare exceptions.
            raise ConfigError(f"The model in {self._folder} cannot be loaded: {error}") from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(
            self._setting("sentence_bert_config.json").get("max_seq_length")
            or (tokenizer.truncation or {}).get("max_length", _MAX_TOKENS)
        )
        return session, tokenizer

    @cached_property
    def _poolings(self) -> list[str]:
        if any(module["type"].endswith("Dense") for module in self._setting("modules.json")):
            raise ConfigError(
                f"The model {self.name} has a dense layer that its ONNX file lacks. "
                "Choose an export with the output sentence_embedding."
            )
        stated = self._setting("1_Pooling/config.json")
        flags = {
            key.removesuffix("_tokens").removesuffix("_token") for key in stated if stated[key]
        }
        named = self.pooling or stated.get("pooling_mode")
        named = named or [name for name in POOLINGS if f"pooling_mode_{name}" in flags] or "mean"
        names = [named] if isinstance(named, str) else named
        names = [name.removesuffix("_tokens") for name in names]
        if unknown := [name for name in names if name not in POOLINGS]:
            raise ConfigError(f"Unknown pooling {unknown[0]!r}. {suggest(unknown[0], POOLINGS)}")
        return names

    def _setting(self, name: str) -> Any:
        path = self._folder / name
        return json.loads(path.read_bytes()) if path.is_file() else {}

    @cached_property
    def _checksums(self) -> dict[str, str]:
        paths = _files_in(self._folder)
        return {path.relative_to(self._folder).as_posix(): sha256_of(path) for path in paths}

    @cached_property
    def _folder(self) -> Path:
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            raise LabelfoldError(
                "Sentence embeddings need the extra 'embed'. Install it as you installed "
                "labelfold, for example with: pip install 'path/to/labelfold[embed]'"
            )
        folder = Path(self.name).expanduser()
        if self.name != DEFAULT_MODEL and folder.is_dir():
            return folder
        from huggingface_hub import hf_hub_download, snapshot_download

        revision = _DEFAULT_REVISION if self.name == DEFAULT_MODEL else None
        try:
            if revision:
                # One by one, since a pinned file that is in the cache then needs no request.
                paths = [
                    hf_hub_download(self.name, n, revision=revision) for n in _DEFAULT_CHECKSUMS
                ]
                return Path(paths[-1]).parent
            return Path(snapshot_download(self.name, allow_patterns=_PATTERNS))
        except Exception as error:  # The hub's errors and its HTTP client's share no base.
            cause = str(error).strip().partition("\n")[0]
            raise DownloadError(
                f"The model {self.name} is no folder, and could not be fetched from Hugging Face: "
                f"{cause}\nCheck the name and the network, or give a folder that holds "
                "tokenizer.json and onnx/model.onnx as the model."
            ) from error


def change_times(folder: Path) -> tuple[int, ...]:
    """When each file of a model in this folder was last changed."""
    return tuple(path.stat().st_ctime_ns for path in _files_in(folder.expanduser()))


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for pattern in _PATTERNS for path in folder.glob(pattern))
