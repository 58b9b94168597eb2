"""A sentence model with the options that decide its vectors, in whichever runtime fits it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from labelfold.features.models.files import DEFAULT_MODEL, ModelFiles, change_times, checksum_of
from labelfold.features.models.onnx_model import OnnxModel
from labelfold.features.models.torch_model import TorchModel


@dataclass(frozen=True)
class SentenceModel:
    """Nothing is loaded until it is needed."""

    files: ModelFiles
    pooling: str | None = None
    prefix: str | None = None
    as_release_2: bool = False

    @cached_property
    def identity(self) -> str:
        """A checksum of all that decides the vectors."""
        parts = [self.files.checksums, self.pooling]
        # The default model has no settings that the releases read differently.
        if self.prefix or self.files.name != DEFAULT_MODEL:
            return checksum_of([*parts, self.prefix, self.as_release_2])
        return checksum_of(parts)

    @cached_property
    def runtime(self) -> OnnxModel | TorchModel:
        """What computes the vectors."""
        self.files.verify()
        if self.files.graph:
            return OnnxModel(self.files, self.pooling, self.prefix, self.as_release_2)
        return TorchModel(self.files, self.pooling, self.prefix)

    def windows(self, text: str, most: int) -> list[str]:
        """The first stretches of a text, each as long as the model reads."""
        windows: list[str] = []
        while not windows or (text.strip() and len(windows) < most):
            end = max(self.runtime.n_characters_read(text), 1)
            windows.append(text[:end])
            text = text[end:]
        return windows

    def shared(self) -> "SentenceModel":
        """An equal model that may be loaded already, so that clones share their weights."""
        return _first_of(self, change_times(self.files.name))


@lru_cache(maxsize=3)
def _first_of(model: SentenceModel, changes: tuple[int, ...]) -> SentenceModel:
    return model
