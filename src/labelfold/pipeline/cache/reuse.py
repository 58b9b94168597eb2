"""Cache hits: the result of a job of equal key, under another study, budget or method name."""

import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from labelfold.files import atomic_path, sha256_of
from labelfold.pipeline.cache import checks
from labelfold.pipeline.cache.receipts import Receipt, read_receipt, receipt_path
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import LAYOUTS, RESULTS

# The parts of a folder that only name a result. The dataset and the split go into its seed.
_NAMES = ("{protocol}", "{method}")


class ResultIndex:
    """The receipts on disk by key. Each set of folders is read once.

    Those finished before ``not_before`` are passed over, so that forcing a job computes it.
    """

    def __init__(self, not_before: float) -> None:
        self._not_before = not_before
        self._dependencies = checks.DependencyCheck()
        self._found: dict[str, dict[str, list[tuple[Path, Receipt]]]] = {}

    def hits(self, job: Job) -> list[tuple[Path, Receipt]]:
        """The folders and receipts of the results that would serve the job, newest first."""
        layout = LAYOUTS[job.step].folder.split("/")
        if _NAMES[0] not in layout:
            return []
        parts = zip(layout, job.folder.parts[-len(layout) :], strict=True)
        folders = "/".join("*" if name in _NAMES else part for name, part in parts)
        pattern = f"{folders}/{receipt_path(job).name}"
        if pattern not in self._found:
            self._found[pattern] = defaultdict(list)
            for path in RESULTS.absolute().glob(pattern):
                if (receipt := read_receipt(path)) and receipt.finished >= self._not_before:
                    self._found[pattern][receipt.key].append((path.parent, receipt))
        hits = [
            (folder, receipt)
            for folder, receipt in self._found[pattern][job.key]
            if folder != job.folder.absolute() and not self._dependencies.reason(job, receipt)
        ]
        return sorted(hits, key=lambda hit: -hit[1].finished)

    def restore(self, job: Job, inputs: str) -> Path | None:
        """Copy the outputs and receipt of a hit that read the same inputs. Returns its folder."""
        for folder, receipt in self.hits(job):
            files = checks.wanted_files(job, receipt)
            if receipt.inputs == inputs and _copy(files, folder, job.folder):
                replace(receipt, files=files).write(receipt_path(job))
                return folder
        return None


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
