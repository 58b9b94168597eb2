"""The files of a sentence model: finding or fetching them, and their checksum."""

import hashlib
import json
import mmap
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from labelfold.errors import ConfigError, DownloadError, LabelfoldError
from labelfold.files import sha256_of

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_FILES = {
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_SETTINGS = ("modules.json", "*config*.json", "tokenizer.json")
_VOCABULARIES = ("vocab*", "merges.txt", "*tokens*.json", "*.model")
# The first format that a folder has is the one that is loaded.
_TORCH_WEIGHTS = ("*.safetensors*", "pytorch_model*.bin*")
_MODULES_AROUND_A_GRAPH = {"Transformer", "Pooling", "Normalize"}
# In protobuf, an external tensor's entry with the key "location", up to its value's length.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
_IF_MOVED = (
    "If the model of a fit has moved, name its new folder with --embed-model, "
    "or in Python with Tagger.load(folder, embed_model=...)."
)
_EXTRAS = {
    "embed": ("onnxruntime", "tokenizers", "huggingface_hub"),
    "torch": ("sentence_transformers",),
}


class MissingExtraError(LabelfoldError):
    """A model needs packages that are not installed."""


class _Bar(tqdm):
    """A progress bar that shows only on a terminal, and only if there is something to wait for."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(*arguments, **options | {"delay": 1, "disable": None})


def checksum_of(content: object) -> str:
    """The SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


DEFAULT_CHECKSUM = checksum_of(_DEFAULT_FILES)


@dataclass(frozen=True)
class ModelFiles:
    """A model by its Hugging Face name or its folder. Nothing is fetched until it is needed.

    Attributes
    ----------
    revision : str or None
        The commit, branch or tag on Hugging Face.
    expected : str or None
        The checksum that the files must have.
    """

    name: str
    revision: str | None = None
    expected: str | None = None

    @cached_property
    def checksums(self) -> dict[str, str]:
        """The checksum of each file that decides the vectors."""
        if self.name == DEFAULT_MODEL and self.expected in (None, DEFAULT_CHECKSUM):
            # So that cached vectors need neither the files nor the extra.
            return _DEFAULT_FILES
        return self._verified

    @property
    def commit(self) -> str | None:
        """The commit on Hugging Face that the files are from."""
        if self.name == DEFAULT_MODEL:
            return _DEFAULT_REVISION
        return None if self._is_local else self.folder.name

    @cached_property
    def folder(self) -> Path:
        """Where the files are. A fetched model has only its settings there at first."""
        if self._is_local:
            return Path(self.name).expanduser()
        if Path(self.name).is_absolute() or self.name.startswith((".", "~")):
            raise ConfigError(f"There is no model in {self.name}. {_IF_MOVED}")
        if self.name == DEFAULT_MODEL:
            return self._download(_DEFAULT_FILES, _DEFAULT_REVISION)
        return self._download([*_SETTINGS, "*/config.json"], self.revision)

    @cached_property
    def graph(self) -> Path | None:
        """The ONNX file, if there is one that can give the model's vectors."""
        found = self._fetched(_GRAPHS[:1]) or self._fetched(_GRAPHS[1:])
        if not found or not (self.folder / "tokenizer.json").is_file():
            return None
        is_whole = self.modules.keys() <= _MODULES_AROUND_A_GRAPH
        return found[0] if is_whole or b"sentence_embedding" in found[0].read_bytes() else None

    @cached_property
    def modules(self) -> dict[str, str]:
        """The subfolder of each kind of module that ``modules.json`` names."""
        try:
            listed = self._json("modules.json")
            return {each["type"].rpartition(".")[2]: each.get("path", "") for each in listed}
        except (TypeError, KeyError) as error:
            raise ConfigError(f"{self.folder / 'modules.json'} lists no modules.") from error

    def setting(self, name: str, module: str = "") -> dict[str, Any]:
        """The content of a file of settings, which is empty if the model has no such file."""
        path = (Path(module) / name).as_posix()
        return self._json(path) if path in self._verified else {}

    def verify(self) -> None:
        """Fetch all files, and refuse them if they are not the expected ones."""
        _ = self._verified

    @cached_property
    def _verified(self) -> dict[str, str]:
        paths = sorted(set(self._paths()))
        found = {path.relative_to(self.folder).as_posix(): _sha256(path) for path in paths}
        if self.name == DEFAULT_MODEL and found != _DEFAULT_FILES:
            raise DownloadError(
                f"The files of {self.name} do not match their checksums. "
                f"Delete {self.folder.parents[1]}, and they are fetched anew."
            )
        if self.expected not in (None, checksum_of(found)):
            raise replaced(self.name)
        return found

    def _paths(self) -> list[Path]:
        if self.name == DEFAULT_MODEL or self.expected == DEFAULT_CHECKSUM:
            # A copy of the default model may have further files, which it never read.
            return _matching(self.folder, _DEFAULT_FILES)
        folders = sorted({"", "1_Pooling", *self.modules.values()})
        paths = _matching(self.folder, _within(folders, _SETTINGS))
        if self.graph:
            external = [self.graph.parent / name for name in _external_files(self.graph)]
            names = [path.relative_to(self.folder).as_posix() for path in external]
            return [*paths, self.graph, *self._fetched(names)]
        if not self._is_local:
            self._require_torch()
        weights = []
        for folder in sorted({"", *self.modules.values()}):
            first, second = (_within([folder], [pattern]) for pattern in _TORCH_WEIGHTS)
            weights += self._fetched(first) or self._fetched(second)
        if not weights:
            raise self._no_weights()
        self._require_torch()
        return [*paths, *weights, *self._fetched(_within(folders, _VOCABULARIES))]

    def _require_torch(self) -> None:
        require_extra("torch", f"{self.name} has no ONNX export that can be used, so it needs")

    def _no_weights(self) -> ConfigError:
        if further := sorted(self.modules.keys() - _MODULES_AROUND_A_GRAPH):
            return ConfigError(
                f"The model {self.name} has a {further[0].lower()} layer that its ONNX file lacks. "
                "Choose an export with the output sentence_embedding, or the original model."
            )
        return ConfigError(
            f"The model {self.name} has neither an ONNX export (tokenizer.json, and "
            f"onnx/model.onnx or model.onnx) nor weights for torch."
        )

    @cached_property
    def _is_local(self) -> bool:
        return self.name != DEFAULT_MODEL and Path(self.name).expanduser().is_dir()

    def _json(self, name: str) -> Any:
        path = self.folder / name
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError as error:
            raise ConfigError(f"{path} is not valid JSON: {error}") from error

    def _fetched(self, patterns: Iterable[str]) -> list[Path]:
        if (patterns := list(patterns)) and not self._is_local and self.name != DEFAULT_MODEL:
            self._download(patterns, self.commit)
        return _matching(self.folder, patterns)

    def _download(self, patterns: Iterable[str], revision: str | None) -> Path:
        if not find_spec("huggingface_hub"):
            require_extra("embed", "Sentence embeddings need")
        from huggingface_hub import hf_hub_download, snapshot_download

        try:
            if self.name == DEFAULT_MODEL:
                # One by one, since a pinned file that is in the cache then needs no request.
                paths = [hf_hub_download(self.name, name, revision=revision) for name in patterns]
                return Path(paths[-1]).parent
            wanted = list(patterns)
            # A pattern's * also matches folders. Asking for settings again avoids an empty request.
            ignored = ["*/*.safetensors*", "*/*.bin*"] if wanted[0] in _TORCH_WEIGHTS else None
            folder = snapshot_download(
                self.name,
                revision=revision,
                allow_patterns=[*wanted, *_SETTINGS],
                ignore_patterns=ignored,
                tqdm_class=_Bar,
            )
            return Path(folder)
        except Exception as error:  # The hub's errors and its HTTP client's share no base.
            cause = str(error).strip().partition("\n")[0]
            raise DownloadError(
                f"The model {self.name} is no folder, and could not be fetched from Hugging Face: "
                f"{cause}\nCheck the name and the network, or give a folder that holds the model, "
                "with --embed-model on the command line."
            ) from error


def replaced(name: str) -> ConfigError:
    """The error for a model that is not the one of a fit."""
    return ConfigError(
        f"{name} is not the model that the fit used: its files differ. "
        f"Fit again to use this one. {_IF_MOVED}"
    )


def require_extra(extra: str, who_needs: str) -> None:
    """Say how to install an extra, if it is missing."""
    if not all(map(find_spec, _EXTRAS[extra])):
        raise MissingExtraError(
            f"{who_needs} the extra '{extra}'. Install it as you installed labelfold, "
            f"for example with: pip install 'path/to/labelfold[{extra}]'"
        )


def change_times(name: str) -> tuple[int, ...]:
    """When each file of a model was last changed, if it is in a folder."""
    paths = _matching(Path(name).expanduser(), ["*", "*/*"]) if name != DEFAULT_MODEL else []
    return tuple(path.stat().st_ctime_ns for path in paths)


def _sha256(path: Path) -> str:
    status = path.stat()
    return _sha256_while(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=64)
def _sha256_while(path: Path, unchanged: tuple[int, ...]) -> str:
    return sha256_of(path)


def _within(folders: Iterable[str], patterns: Iterable[str]) -> list[str]:
    return [(Path(folder) / pattern).as_posix() for pattern in patterns for folder in folders]


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())


def _external_files(graph: Path) -> set[str]:
    """The files beside a graph in which it keeps weights."""
    if not graph.stat().st_size:
        return set()
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        spans = [(found.end(), found.end() + found[1][0]) for found in _LOCATION.finditer(content)]
        names = {content[start:end].decode(errors="replace") for start, end in spans}
    return {name for name in names if not Path(name).is_absolute() and ".." not in name}
