"""A fit: all that one run of ``labelfold discover`` has read and learnt."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from pydantic import BaseModel

from labelfold import __version__
from labelfold.errors import ConfigError
from labelfold.features import SentenceEmbedder
from labelfold.features.encoder_choice import Encoder
from labelfold.tagging.audit.check import Frame
from labelfold.tagging.audit.quality import UNVERIFIED, Audit
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Definition
from labelfold.tagging.model.versions import Version
from labelfold.tagging.scoring.abstention import Abstention
from labelfold.tagging.scoring.held_out import HeldOut
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.scoring.teacher import Teacher
from labelfold.typing import Integers


class Settings(BaseModel, frozen=True):
    """How a model was fitted.

    Attributes
    ----------
    source : str or None
        The user's file, relative to the folder. The first release did not record it.
    options : dict
        The keywords of ``read_dataset``.
    typed_labels : list of str or None
        ``--labels`` as it was given. An export may hold its tags in other columns.
    """

    source: str | None = None
    options: dict[str, Any] = {}
    typed_labels: list[str] | None = None
    method: str | None = None
    n_latent: int | None = None
    seed: int = 0
    encoder: Encoder | None = None

    def embedder(self) -> SentenceEmbedder | None:
        return self.encoder.embedder() if self.encoder else None

    @property
    def vector_source(self) -> tuple[object, object]:
        """What two fits share if their vectors mean the same, wherever the model lies."""
        return self.encoder and self.encoder.identity, self.options.get("vectors")


class Summary(BaseModel, frozen=True):
    """What ``labelfold history`` shows of a fit, and ``fit.json`` holds.

    Attributes
    ----------
    checksums : list of str
        The SHA-256 of each file that it read.
    f1 : float or None
        The held-out F1 of the known tags, as a mean weighted by their rows.
    last_proposal : int
        The highest number of a proposal so far. None is used twice.
    restores, migrates : int or None
        The fit, or the earlier format, of which this is a copy.
    """

    number: int = 0
    at: str = ""
    labelfold: str = __version__
    checksums: list[str] = []
    n_rows: int = 0
    n_tags: int = 0
    f1: float | None = None
    last_proposal: int = 0
    restores: int | None = None
    migrates: int | None = None
    settings: Settings = Settings()


class Kept(NamedTuple):
    """The rows that a tag's model had chosen before a fit, and the rows that it had not seen.

    They hold while the decisions that shape the model have this signature, so that a fit changes
    no row that nobody has touched.
    """

    signature: str
    members: Integers
    unseen: Integers


@dataclass(frozen=True, eq=False)
class Fit:
    """It holds no decision. ``known`` is None if no tag is learnt from the file."""

    summary: Summary
    rows: Rows
    version: Version
    definitions: list[Definition]
    kept: dict[str, Kept] = field(default_factory=dict)
    known: KnownModel | None = None
    audit: Audit = field(default_factory=Audit)
    held_out: HeldOut | None = None

    @property
    def settings(self) -> Settings:
        return self.summary.settings

    @cached_property
    def teacher(self) -> Teacher:
        known, held_out = self.known, self.held_out
        chances = partial(held_out.chances, known, self.rows) if known and held_out else None
        return Teacher(self.rows, self.settings.embedder(), chances)

    @cached_property
    def abstention(self) -> Abstention | None:
        """It is quick to make and is not stored, so the fits of earlier releases have it too."""
        is_embedded = self.settings.encoder is not None
        return Abstention.fit(self.rows, is_embedded) if self.rows.text_names else None

    @cached_property
    def frame(self) -> Frame:
        return Frame.of(self.rows, self.held_out)

    def changed(self, **fields: Any) -> "Fit":
        """A copy that shares what the teacher has computed, if the rows and the model stay."""
        copy = replace(self, **fields)
        if copy.rows is self.rows and copy.held_out is self.held_out:
            vars(copy)["teacher"] = self.teacher
        return copy

    def with_encoder_in(self, model: str) -> "Fit":
        """A copy that finds its embedding model in this folder, or under this name."""
        if self.settings.encoder is None:
            raise ConfigError("The fit has no embedding model, so --embed-model does not apply.")
        moved = self.settings.encoder.moved_to(model)
        settings = self.settings.model_copy(update={"encoder": moved})
        return replace(self, summary=self.summary.model_copy(update={"settings": settings}))

    def summarized(self, **facts: Any) -> "Fit":
        """A copy whose summary has these facts, and its size and quality."""
        measured = [(q.support, q.f1) for q in self.audit.quality if q.verdict != UNVERIFIED]
        total = sum(support for support, _ in measured)
        facts = {
            "n_rows": len(self.rows),
            "n_tags": len(measured),
            "f1": sum(n * (f1 or 0) for n, f1 in measured) / total if total else None,
        } | facts
        return self.changed(summary=self.summary.model_copy(update=facts))
