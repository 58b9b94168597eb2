"""Which sentence model suits some texts, and the record that pins its vectors."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Self

from pydantic import BaseModel, ConfigDict

from labelfold.features.embedder import SentenceEmbedder
from labelfold.features.languages import foreign_share
from labelfold.features.models.files import (
    DEFAULT_MODEL,
    MULTILINGUAL_MODEL,
    MissingExtraError,
    checksum_of,
    replaced,
)
from labelfold.features.words import split_terms
from labelfold.typing import Floats

_MULTILINGUAL_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
# From this share of rows in other languages on, the English model is not the default.
_LARGE_MINORITY = 0.2
_SMALL_MINORITY = 0.03
_SAMPLE = 1000
# A run of this many words is part of a template if this share of the texts open with it.
_RUN, _TEMPLATE_ROWS = 4, 0.03
_MUCH_TEMPLATE = 0.2
_WINDOWS_PAST_A_TEMPLATE = 4
_SAME_VECTOR = 0.999


class Encoder(BaseModel):
    """All that decides a fit's vectors. The fields are those of `SentenceEmbedder`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str
    revision: str | None = None
    checksum: str | None = None
    pooling: str | None = None
    prefix: str | None = None
    windows: int = 1
    as_release_2: bool = False

    @classmethod
    def of_release_2(cls, model: str) -> Self:
        """The encoder of a folder of 0.2.0, which stored only a name. Nothing is fetched."""
        encoder = cls(model=model, as_release_2=True)
        return encoder.pinned() if model == DEFAULT_MODEL else encoder

    def embedder(self) -> SentenceEmbedder:
        """An embedder that refuses, when it is used, a model with other files."""
        return SentenceEmbedder(**self.model_dump())

    def pinned(self) -> Self:
        """With the revision and the checksum of the files that are there now."""
        files = self.embedder().sentence_model().files
        pins = {"revision": files.commit, "checksum": checksum_of(files.checksums)}
        return self.model_copy(update=pins)

    def moved_to(self, model: str | Path) -> Self:
        """The same encoder in another folder, or under another name. Its files are checked."""
        moved = self.model_copy(update={"model": _located(model)})
        moved.embedder().sentence_model()
        return moved

    @property
    def identity(self) -> tuple[object, ...]:
        """What is equal for encoders whose vectors are alike, wherever their files are."""
        return self.checksum or self.model, self.pooling, self.prefix, self.windows

    def check_against(self, texts: Sequence[str], vectors: Floats) -> None:
        """Where there is no checksum, refuse a model that does not give the fit's vectors."""
        if self.checksum is None:
            found = self.embedder().transform(texts)
            if found.shape != vectors.shape or (found * vectors).sum(axis=1).min() < _SAME_VECTOR:
                raise replaced(self.model)


def choose_encoder(
    texts: Sequence[str],
    model: str | None = None,
    pooling: str | None = None,
    prefix: str | None = None,
    windows: int | None = None,
) -> tuple[Encoder | None, list[str]]:
    """The pinned encoder for these texts, or None for words alone, and notes for the user.

    Without a ``model``, it goes by the texts' languages, and without ``windows`` by whether
    their openings are a template.
    """
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    share = foreign_share(sample)
    foreign = "The text is not" if share > 0.9 else f"About {share:.0%} of the texts are not"
    foreign += " English"
    encoder_of = partial(Encoder, pooling=pooling, prefix=prefix)
    notes = []
    if model is None and share >= _LARGE_MINORITY:
        encoder = encoder_of(model=MULTILINGUAL_MODEL, revision=_MULTILINGUAL_REVISION)
        try:
            encoder = encoder.pinned()
        except MissingExtraError as error:
            return None, [f"{foreign}, so only words are used, and no embeddings. {error}"]
        notes.append(f"{foreign}, so the model is multilingual.")
    else:
        encoder = encoder_of(model=_located(model or DEFAULT_MODEL)).pinned()
        if encoder.model == DEFAULT_MODEL and share >= _SMALL_MINORITY:
            notes.append(
                f"{foreign}, and {DEFAULT_MODEL} knows only English. "
                f"For a multilingual model, give --embed-model {MULTILINGUAL_MODEL}."
            )
    encoder, more_notes = _with_windows(encoder, sample, windows)
    return encoder, notes + more_notes


def _with_windows(
    encoder: Encoder, texts: Sequence[str], windows: int | None
) -> tuple[Encoder, list[str]]:
    model = encoder.embedder().sentence_model()
    texts = [text.encode(errors="replace").decode() for text in dict.fromkeys(texts)]
    openings = [text[: model.runtime.n_characters_read(text)] for text in texts]
    cut = {text: part for text, part in zip(texts, openings, strict=True) if part != text}
    notes = []
    if windows is None and _template_share(list(cut.values()), len(texts)) >= _MUCH_TEMPLATE:
        windows = _WINDOWS_PAST_A_TEMPLATE
        notes.append(
            f"Many texts start with a template, so {windows} windows of each are embedded."
        )
    windows = windows or 1
    if windows > 1:
        cut = {text: "" for text in cut if len(model.windows(text, windows + 1)) > windows}
    if cut:
        notes.append(
            f"Embeddings read only a text's first {windows * model.runtime.max_tokens} tokens, and "
            f"about {max(len(cut) / len(texts), 0.01):.0%} of the texts are longer. Words are read "
            "to the end."
        )
    return encoder.model_copy(update={"windows": windows}), notes


def _template_share(openings: list[str], n_texts: int) -> float:
    """How much of an opening stands in many others, as a mean over all texts, cut or not."""
    rows = map(split_terms, openings)
    runs = [list(zip(*(row[at:] for at in range(_RUN)), strict=False)) for row in rows]
    n_rows_with = Counter(run for row in runs for run in set(row))
    many = max(_TEMPLATE_ROWS * n_texts, 2)
    shares = (fmean(n_rows_with[run] > many for run in row) for row in runs if row)
    return sum(shares) / max(n_texts, 1)


def _located(model: str | Path) -> str:
    """Later commands may start in another folder."""
    path = Path(model).expanduser()
    return str(path.resolve() if model != DEFAULT_MODEL and path.is_dir() else model)
