"""Taking a result over from a *twin*: a job of equal key under another study, budget or name."""

import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from labelfold.files import atomic_path, sha256_of
from labelfold.pipeline.cache import validity
from labelfold.pipeline.cache.receipts import Receipt, read_receipt, receipt_path
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import LAYOUTS, RESULTS

# The parts of a folder that only name a result. The dataset and the split go into its seed.
_LABELS = ("{protocol}", "{method}")


class Twins:
    """The receipts on disk by key. Each set of folders is read once.

    Those finished before ``not_before`` are passed over, so that forcing a job computes it.
    """

    def __init__(self, not_before: float) -> None:
        self._not_before = not_before
        self._found: dict[str, dict[str, list[tuple[Path, Receipt]]]] = {}

    def of(self, job: Job) -> list[tuple[Path, Receipt]]:
        """The folders and receipts of the twins that would serve the job, newest first."""
        layout = LAYOUTS[job.step].folder.split("/")
        if _LABELS[0] not in layout:
            return []
        parts = zip(layout, job.folder.parts[-len(layout) :], strict=True)
        folders = "/".join("*" if name in _LABELS else part for name, part in parts)
        pattern = f"{folders}/{receipt_path(job).name}"
        if pattern not in self._found:
            self._found[pattern] = defaultdict(list)
            for path in RESULTS.absolute().glob(pattern):
                if (receipt := read_receipt(path)) and receipt.finished >= self._not_before:
                    self._found[pattern][receipt.key].append((path.parent, receipt))
        twins = [each for each in self._found[pattern][job.key] if _serves(job, *each)]
        return sorted(twins, key=lambda twin: -twin[1].finished)

    def take_over(self, job: Job, inputs: str) -> Path | None:
        """Copy the outputs and receipt of a twin that read the same inputs. Returns its folder."""
        for folder, receipt in self.of(job):
            files = validity.wanted_files(job, receipt)
            if receipt.inputs == inputs and _copy(files, folder, job.folder):
                replace(receipt, files=files).write(receipt_path(job))
                return folder
        return None


def _serves(job: Job, folder: Path, receipt: Receipt) -> bool:
    return folder != job.folder.absolute() and not (
        validity.unmet_option(job, receipt)
        or validity.edited_files(receipt)
        or validity.upgraded_packages(receipt)
        or validity.upgraded_libraries(receipt)
    )


def _copy(files: dict[str, tuple[int, str]], source: Path, target: Path) -> bool:
    """Whether all came over intact. Links would let one damaged file spoil both results."""
    for name, (_, checksum) in files.items():
        try:
            with atomic_path(target / name) as partial:
                shutil.copyfile(source / name, partial)
        except FileNotFoundError:
            return False
        if sha256_of(target / name) != checksum:
            return False
    return True
