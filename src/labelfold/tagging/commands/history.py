"""``labelfold history`` and ``labelfold restore``: the fits that a folder keeps."""

from contextlib import suppress
from pathlib import Path

from tabulate import tabulate

from labelfold.errors import ArtifactError
from labelfold.report.escaping import one_line
from labelfold.tagging.commands.discover import write_views
from labelfold.tagging.fitting.fit import restore
from labelfold.tagging.project import Project
from labelfold.tagging.store.fit import Summary
from labelfold.tagging.store.folder import DamagedError, Folder
from labelfold.tagging.store.migration.migrate import migrate
from labelfold.tagging.views.page import TaggingReport


def show_history(path: Path, keep: int | None = None) -> str:
    """A table of the fits. With ``keep``, all but so many of the newest are deleted first."""
    (folder, present), lines = _opened(path), []
    if keep is not None:
        with folder.fitting():
            old = [each.number for each in folder.history()[:-keep] if each.number != present]
            freed = sum(map(folder.size, old))
            for number in old:
                folder.delete(number)
        lines.append(f"Deleted {len(old)} of the fits, which frees {_megabytes(freed)} MB.")
    sizes = {each.number: folder.size(each.number) for each in folder.history()}
    table = [
        [
            f"{each.number}{'*' * (each.number == present)}",
            each.at[:16].replace("T", " "),
            f"{each.n_rows:,}",
            f"{each.n_tags:,}",
            "" if each.f1 is None else f"{each.f1:.3f}",
            _megabytes(sizes[each.number]),
            one_line(_origin(each)),
        ]
        for each in folder.history()
    ]
    headers = ["fit", "time (UTC)", "rows", "known tags", "held-out F1", "MB", "read"]
    lines += [
        tabulate(table, headers, disable_numparse=True),
        f"* is the present fit. All take {_megabytes(sum(sizes.values()))} MB; "
        "--keep N deletes all but the newest N.",
    ]
    return "\n".join(lines)


def restore_fit(path: Path, number: int) -> str:
    """Make an earlier fit the present one again. The decisions stay as they are."""
    folder, present = _opened(path)[0], None
    with folder.fitting():
        folder.refuse_foreign(TaggingReport.files_written())
        # A fit that is damaged is a reason to restore another.
        with suppress(ArtifactError):
            present = Project.find(path)
        project = restore(folder, present, number)
        write_views(project, [], [])
    done = f"Restored fit {number} as fit {project.fit.summary.number}: {len(project.rows):,} rows."
    return "\n".join([done, *map(one_line, project.warnings)])


def _opened(path: Path) -> tuple[Folder, int | None]:
    """The folder, and the number of its present fit if that can be told."""
    folder, present = Folder(path), None
    with suppress(DamagedError):
        migrate(folder)
        present = manifest.fit if (manifest := folder.manifest()) else None
    if not folder.history():
        raise ArtifactError(f"{path} keeps no fit. Run 'labelfold discover FILE --out {path}'.")
    return folder, present


def _origin(summary: Summary) -> str:
    source = Path(summary.settings.source or "?").name
    checksum = "".join(f", SHA-256 {each[:8]}" for each in summary.checksums[:1])
    return source + checksum + (f", restores fit {summary.restores}" if summary.restores else "")


def _megabytes(n_bytes: int) -> str:
    return f"{n_bytes / 1e6:,.1f}"
