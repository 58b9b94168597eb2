"""The model in a folder: ``model.json``, and the archive of arrays that it names."""

import json
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from filelock import FileLock
from pydantic import BaseModel, StringConstraints, ValidationError

from labelfold import __version__
from labelfold.data.sources import expand
from labelfold.data.tables.cells import listed
from labelfold.errors import ArtifactError, DataError
from labelfold.features import SentenceEmbedder
from labelfold.files import remove, write_text
from labelfold.tagging.assignment import Assignment
from labelfold.tagging.folder.archive import read_archive, write_archive
from labelfold.tagging.folder.decisions import DECISIONS, Entry, first_fault
from labelfold.tagging.learning.audit import Audit
from labelfold.tagging.learning.known import MAX_TAGS, KnownModel
from labelfold.tagging.learning.labels import Proposal
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import Tag, TagSet

MODEL = "model.json"
# The release before this format wrote only sheets and a page.
FORMAT = 2
_ARCHIVES = f"model-{'[0-9a-f]' * 8}.npz"
_WAY_OUT = (
    f"Delete {MODEL} and run 'labelfold discover' again with the same --out. "
    f"The decisions in {DECISIONS} are kept."
)


class Settings(BaseModel, frozen=True):
    """How a model was fitted.

    Attributes
    ----------
    source : str or None
        The user's file, relative to the folder. An earlier release did not record it.
    options : dict
        The keywords of ``read_dataset``.
    embedding_model : str or None
        A name on Hugging Face, or an absolute path.
    """

    source: str | None = None
    options: dict[str, Any] = {}
    method: str | None = None
    n_latent: int | None = None
    seed: int = 0
    embedding_model: str | None = None

    def embedder(self) -> SentenceEmbedder | None:
        return None if self.embedding_model is None else SentenceEmbedder(self.embedding_model)


class _Summary(BaseModel):
    id: str
    name: str
    words: list[str]
    confidence: float
    doubtful: bool
    listed: bool


class _Manifest(BaseModel):
    format: int
    labelfold: str
    arrays: Annotated[str, StringConstraints(pattern=r"^model-\w+\.npz$")]
    settings: Settings
    last_number: int
    proposals: list[_Summary]


@dataclass(frozen=True, eq=False)
class Project:
    """All that ``labelfold discover`` has learnt, without the user's decisions.

    Attributes
    ----------
    last_number : int
        The highest number in a proposal's id so far. None is used twice.
    known : KnownModel or None
        None if there was no known tag.
    """

    settings: Settings
    assignment: Assignment
    proposals: list[Proposal]
    last_number: int
    known: KnownModel | None
    audit: Audit

    @property
    def rows(self) -> Rows:
        return self.assignment.rows

    def source(self, folder: Path) -> Path | None:
        """Where the user's file was, if the model is in this folder."""
        return (folder.resolve() / self.settings.source).resolve() if self.settings.source else None

    def protected_files(self, folder: Path) -> list[Path]:
        """What no output may replace."""
        files = [folder / DECISIONS]
        # A pattern that no longer fits any file has nothing to protect.
        with suppress(DataError):
            files += expand(source) if (source := self.source(folder)) else []
        return files

    def tags_after(self, entries: list[Entry]) -> TagSet:
        return TagSet(self.assignment.file_tags, self.proposals, entries, self.rows)

    def predictable(self, tagset: TagSet) -> list[Tag]:
        """The tags for which there is a model."""
        known = set().union(*self.known.columns) if self.known else set()
        tags = tagset.with_status("tag")
        return [tag for tag in tags if tag.parts or not known.isdisjoint(tag.columns)]

    def outdated(self, tagset: TagSet) -> list[str]:
        """A note on tags whose rejection or merge was undone after the model had learnt it."""
        outputs = [set(names) for names in self.known.columns] if self.known else []
        output_of = {name: names for names in outputs for name in names}
        stale = []
        for tag in tagset.with_status("tag"):
            learnt = set().union(*(output_of.get(name, ()) for name in tag.columns))
            is_left_out = tag.columns and not learnt and len(outputs) < MAX_TAGS
            if is_left_out or not learnt <= tag.columns.keys():
                stale.append(repr(tag.name))
        advice = f"The model is out of date for {listed(stale)}. Run 'labelfold discover' again."
        return [advice] if stale else []

    def save(self, folder: Path) -> None:
        """Replace the folder's model. Until ``model.json`` is in place, the old one holds."""
        manifest = _Manifest(
            format=FORMAT,
            labelfold=__version__,
            arrays=f"model-{uuid.uuid4().hex[:8]}.npz",
            settings=self.settings,
            last_number=self.last_number,
            proposals=[_Summary.model_validate(p, from_attributes=True) for p in self.proposals],
        )
        parts = {
            # A copy, without what the rows have cached.
            "rows": replace(self.rows),
            "tags": dict(self.assignment.file_tags),
            "scorers": {proposal.id: proposal.scorer for proposal in self.proposals},
            "known": self.known,
            "audit": self.audit,
        }
        with FileLock(folder / ".model.lock"):
            write_archive(folder / manifest.arrays, parts)
            write_text(folder / MODEL, manifest.model_dump_json(indent=2) + "\n")
            for path in (*folder.glob(_ARCHIVES), *folder.glob(f".partial-*-{_ARCHIVES}")):
                if path.name != manifest.arrays:
                    remove(path)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = _read_manifest(folder / MODEL)
        try:
            rows, tags, scorers, known, audit = read_archive(
                folder / manifest.arrays, "rows", "tags", "scorers", "known", "audit"
            )
        except ArtifactError as error:
            if _read_manifest(folder / MODEL) != manifest:
                # A fit has just replaced the model.
                return cls.load(folder)
            raise ArtifactError(f"{error} {_WAY_OUT}") from error
        proposals = [Proposal(**dict(p), scorer=scorers.get(p.id)) for p in manifest.proposals]
        assignment = Assignment(Teacher(rows, manifest.settings.embedder()), tags)
        return cls(manifest.settings, assignment, proposals, manifest.last_number, known, audit)


def _read_manifest(path: Path) -> _Manifest:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return _Manifest.model_validate(content)
    except (ValueError, LookupError, TypeError) as error:
        cause = first_fault(error) if isinstance(error, ValidationError) else error
        raise ArtifactError(f"{path} is damaged or not labelfold's ({cause}). {_WAY_OUT}") from None
    raise ArtifactError(
        f"{path} has format {content['format']}, from labelfold {content.get('labelfold', '?')}. "
        f"This is labelfold {__version__}, which reads formats up to {FORMAT}. Upgrade labelfold."
    )
