"""The files of a folder, in format 3. docs/reference/tagging-folder.md describes them."""

import hashlib
import json
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from labelfold import __version__
from labelfold.data.tables.cells import listed
from labelfold.errors import ArtifactError, ConfigError
from labelfold.files import atomic_directory, atomic_path, remove, sha256_of, write_text
from labelfold.tagging.model.decisions import DECISIONS, first_fault
from labelfold.tagging.model.tags import checksum
from labelfold.tagging.model.versions import Version
from labelfold.tagging.store.decision_file import DecisionFile
from labelfold.tagging.store.fit import Fit, Summary
from labelfold.tagging.store.records import read_record, write_record

MODEL = "model.json"
FORMAT = 3
_RECORDS = ("rows", "version", "definitions", "kept", "known", "audit", "held_out")
_WAY_OUT = (
    "Return to another fit with 'labelfold history' and 'labelfold restore', or delete "
    f"{MODEL} and run 'labelfold discover' again. The decisions in {DECISIONS} are kept."
)


class Folder:
    """A fit becomes the present one in one step, when ``model.json`` names it.

    A new file gets the mode of ``model.json``, which only its owner can read at first.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.decisions = DecisionFile(path)
        self.fits = path / "fits"
        self._tables, self._written = self.fits / "tables", self.fits / "written.json"

    def relative(self, path: Path) -> str:
        """How the folder records a path, so that both can be moved together."""
        return Path(os.path.relpath(path.resolve(), self.path.resolve())).as_posix()

    def manifest(self) -> "Manifest | None":
        """What ``model.json`` says, if it is there."""
        if not (path := self.path / MODEL).is_file():
            return None
        try:
            manifest = Manifest.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise DamagedError(
                f"{path} is damaged or not labelfold's ({first_fault(error)}). {_WAY_OUT}"
            ) from None
        if manifest.format > FORMAT:
            raise ArtifactError(
                f"{path} has format {manifest.format}, from labelfold {manifest.labelfold}. This "
                f"is labelfold {__version__}, which reads formats up to {FORMAT}. Upgrade it."
            )
        return manifest

    def history(self) -> list[Summary]:
        """The fits that can be read, the oldest first."""
        found = []
        for path in self.fits.glob("[0-9]*/fit.json"):
            with suppress(ValidationError, FileNotFoundError):
                found.append(Summary.model_validate_json(path.read_bytes()))
        return sorted(found, key=lambda summary: summary.number)

    def load(self, number: int) -> Fit:
        summaries = {summary.number: summary for summary in self.history()}
        if number not in summaries:
            kept = f"Those that it keeps: {listed(summaries)}." if summaries else _WAY_OUT
            raise ArtifactError(f"{self.path} has no fit {number}. {kept}")
        try:
            records = {name: read_record(self.fits / str(number) / name) for name in _RECORDS}
        except ArtifactError as error:
            raise ArtifactError(f"{error} {_WAY_OUT}") from error
        return Fit(summaries[number], **records)

    def add(self, fit: Fit, before_switch: Callable[[], object] = lambda: None) -> Fit:
        """Store a fit under the next number, and make it the present one. Hold ``fitting``."""
        self._make_fits()
        taken = [int(path.name) for path in self.fits.iterdir() if path.name.isdecimal()]
        summary = fit.summary.model_copy(update={"number": max(taken, default=0) + 1})
        self.add_version(fit.version)
        with self._directory(target := self.fits / str(summary.number)) as partial:
            for name in _RECORDS:
                write_record(partial / name, getattr(fit, name))
            write_text(partial / "fit.json", summary.model_dump_json(indent=2) + "\n")
        try:
            with self.decisions.lock:
                before_switch()
                manifest = Manifest(format=FORMAT, labelfold=__version__, fit=summary.number)
                self._write(self.path / MODEL, manifest.model_dump_json(indent=2) + "\n")
        except OSError:
            remove(target)
            raise
        return fit.changed(summary=summary)

    def size(self, number: int) -> int:
        return sum(path.stat().st_size for path in (self.fits / str(number)).iterdir())

    def delete(self, number: int) -> None:
        # Its summary goes first, so that a kill leaves no fit that is listed and incomplete.
        remove(self.fits / str(number) / "fit.json")
        remove(self.fits / str(number))

    def versions(self) -> list[Version]:
        """The tables that were fitted or exported, the oldest first."""
        try:
            return [read_record(path / "version") for path in self._version_paths()]
        except ArtifactError as error:
            raise ArtifactError(f"{error} Delete the folder that holds it.") from error

    def add_version(self, version: Version) -> None:
        with self.recording(version):
            pass

    @contextmanager
    def recording(self, version: Version) -> Iterator[None]:
        """Record a table, unless the block fails. An earlier record of the same table then goes."""
        if not os.access(self.path, os.W_OK):
            # No table can come back to a folder that is read-only.
            yield
            return
        shown, base = version.shown, version.base
        arrays = shown.hashes(), base.sources.indptr, base.sources.indices, base.sources.data
        digests = [hashlib.sha256(each.tobytes()).hexdigest() for each in arrays]
        described = shown.keys, version.meanings, base.ids, version.overruled, version.path
        digest = checksum([digests, described])
        with self.decisions.lock:
            earlier = self._version_paths()
            number = int(earlier[-1].name.partition("-")[0]) + 1 if earlier else 1
            self._make_fits()
            self._tables.mkdir(self._directory_mode, exist_ok=True)
            with self._directory(record := self._tables / f"{number:06}-{digest}") as partial:
                write_record(partial / "version", version)
        try:
            yield
        except BaseException:
            remove(record)
            raise
        for path in earlier:
            if path.name.endswith(digest):
                remove(path)

    @contextmanager
    def fitting(self, wait: bool = False) -> Iterator[None]:
        """Make the folder if need be, and keep others from adding or deleting a fit."""
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            lock = FileLock(self.path / ".model.lock", is_singleton=True)
            held = lock.acquire(blocking=wait)
        except Timeout:
            raise ConfigError(f"Another command is fitting {self.path}. Wait for it.") from None
        except OSError as error:
            raise ReadOnlyError(
                f"{self.path} is not a folder to write in: {error.strerror}."
            ) from None
        with held:
            for partial in self.fits.glob(".partial-*"):
                remove(partial)
            yield

    def refuse_foreign(self, names: Iterable[str]) -> None:
        """Stop if one of these files is there, and is not as labelfold wrote it."""
        written = self._checksums()
        paths = [self.path / name for name in names if os.path.lexists(self.path / name)]
        foreign = [
            p for p in paths if not (p.is_file() and sha256_of(p) in written.get(p.name, []))
        ]
        foreign += [self.fits] * self.fits.is_file()
        if foreign:
            raise ConfigError(
                f"{listed(foreign)} would be replaced, but labelfold did not write this content. "
                "Move, rename or delete it, or choose another --out."
            )

    @contextmanager
    def writing_sheets(self) -> Iterator[Path]:
        """Yield a directory whose files then replace those of the same name in the folder."""
        self._make_fits()
        with TemporaryDirectory(prefix=".partial-", dir=self.fits) as name:
            yield Path(name)
            files = list(Path(name).iterdir())
            self.refuse_foreign(path.name for path in files)
            self.claim(files)
            for path in files:
                with atomic_path(self.path / path.name) as partial:
                    path.chmod(self._mode(self.path / path.name))
                    shutil.move(path, partial)

    def claim(self, files: Iterable[Path]) -> None:
        """Record these contents as labelfold's. The last stays too, in case of a kill."""
        self._make_fits()
        written = self._checksums()
        for path in files:
            present = [sha256_of(p) for p in [self.path / path.name] if p.is_file()]
            written[path.name] = [*present, sha256_of(path)]
        self._write(self._written, json.dumps(written, indent=2) + "\n")

    def keep_private(self, path: Path) -> None:
        """Make an empty file with the folder's mode, unless it is there."""
        if not os.path.lexists(path):
            path.touch(self._mode(path))
            path.chmod(self._mode(self.path / MODEL))

    def _checksums(self) -> dict[str, list[str]]:
        try:
            return json.loads(self._written.read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {}

    def _version_paths(self) -> list[Path]:
        return sorted(p for p in self._tables.glob("*") if re.fullmatch(r"\d+-\w{16}", p.name))

    def _mode(self, path: Path) -> int:
        like = next(filter(Path.is_file, (path, self.path / MODEL)), None)
        return stat.S_IMODE(like.stat().st_mode) if like else 0o600

    @property
    def _directory_mode(self) -> int:
        mode = self._mode(self.path / MODEL)
        return 0o700 | mode | (mode & 0o444) >> 2

    def _make_fits(self) -> None:
        self.fits.mkdir(self._directory_mode, exist_ok=True)

    def _write(self, path: Path, text: str) -> None:
        mode = self._mode(path)
        with atomic_path(path) as partial:
            partial.touch(0o600)
            partial.write_text(text, encoding="utf-8")
            partial.chmod(mode)

    @contextmanager
    def _directory(self, path: Path) -> Iterator[Path]:
        with atomic_directory(path) as partial:
            partial.chmod(self._directory_mode)
            yield partial
            for file in partial.iterdir():
                file.chmod(self._mode(self.path / MODEL))


class Manifest(BaseModel):
    """``model.json``. ``fit`` is the number of the present fit."""

    format: int
    labelfold: str = "?"
    fit: int = 0


class DamagedError(ArtifactError):
    """``model.json`` cannot be read."""


class ReadOnlyError(ConfigError):
    """The folder cannot be written."""
