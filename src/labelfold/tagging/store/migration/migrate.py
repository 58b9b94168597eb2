"""Bring a folder to today's format. The old files stay, and a kill midway loses nothing."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from labelfold.files import atomic_path
from labelfold.tagging.model.decisions import DECISIONS, Entry
from labelfold.tagging.store.fit import Fit
from labelfold.tagging.store.folder import FORMAT, MODEL, Folder, ReadOnlyError
from labelfold.tagging.store.migration import decisions, format1, format2

# How each file that earlier releases wrote begins, after any byte order mark.
_STARTS = {
    "report.html": (b"<!doctype html>", b"<!DOCTYPE html>"),
    "new_labels.csv": (b"label,top_words,size,",),
    "assignments.csv": (b"id,known_tags,", b"row,known_tags,"),
    "applied.csv": (b"id,predicted_tags,", b"row,predicted_tags,"),
    "tags.csv": (b"tag,support,precision,recall,f1,verdict",),
    "synonyms.csv": (b"tag,synonym,score,rows_with_both",),
    "missing_labels.csv": (b"id,label,score,", b"row,label,score,"),
    "wrong_labels.csv": (b"id,label,score,", b"row,label,score,"),
}


def migrate(folder: Folder) -> tuple[Fit, list[Entry]] | None:
    """Migrate a folder that needs it. One that is read-only is returned, and stays as it is."""
    if _old_format(folder) is None:
        return None
    with suppress(ReadOnlyError, PermissionError), folder.fitting(wait=True), folder.decisions.lock:
        if (old := _old_format(folder)) is not None:
            _store(folder, old)
        return None
    return _read(folder, folder.decisions.read())


def _old_format(folder: Folder) -> int | None:
    if manifest := folder.manifest():
        return manifest.format if manifest.format < FORMAT else None
    return 1 if format1.holds_sheets(folder.path) else None


def _read(folder: Folder, entries: list[Entry]) -> tuple[Fit, list[Entry]]:
    old = _old_format(folder)
    fit = (format1 if old == 1 else format2).read_fit(folder.path)
    written = (folder.path / (format1.LABELS if old == 1 else MODEL)).stat().st_mtime
    at = datetime.fromtimestamp(written, UTC).isoformat(timespec="seconds")
    facts = {"at": at, "migrates": old, "number": 1}
    return decisions.resolve(fit.summarized(**facts), entries)


def _store(folder: Folder, old: int) -> None:
    entries = folder.decisions.read()
    fit, resolved = _read(folder, entries)
    for summary in folder.history():
        # From an attempt that was killed.
        if summary.migrates == old and summary.at == fit.summary.at:
            folder.delete(summary.number)
    sheets = [folder.path / name for name in _STARTS if _is_ours(folder.path / name)]
    folder.claim(sheets)
    kept = [*sheets] if old == 1 else [folder.path / MODEL]
    (backup := folder.fits / f"format-{old}").mkdir(0o700, exist_ok=True)
    for path in filter(Path.exists, [*kept, folder.path / DECISIONS]):
        if not (backup / path.name).exists():
            with atomic_path(backup / path.name) as partial:
                shutil.copy(path, partial)
    folder.keep_private(folder.decisions.path)
    # Resolved lines mean the same to a second attempt, so they may be written first.
    folder.add(fit, before_switch=lambda: folder.decisions.replace(entries, resolved))


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(4000).removeprefix(b"\xef\xbb\xbf")
    return start.startswith(_STARTS[path.name]) and (
        path.suffix == ".csv" or b"Labels for" in start
    )
