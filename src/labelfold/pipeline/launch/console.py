"""Following Snakemake's log, to add our reasons to it and to show it as a progress bar.

Snakemake calls no ``onstart`` of a module and none in a dry run, but its log reaches everyone.
"""

import logging
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import logger
from tqdm import tqdm

from labelfold.pipeline.launch.reasons import Reasons
from labelfold.pipeline.locations import BRIEF_VARIABLE

# How often a bar is redrawn in a file, such as the log of a batch job.
_SECONDS_BETWEEN_LINES = 30
_REPORT_MSG = "Creating report..."


class Console:
    """Listens to one run.

    ``on_start`` is called before its first job, unless it is a dry run, and ``on_report`` before
    ``--report`` gathers files.
    """

    def __init__(
        self,
        workflow: Any,
        reasons: Reasons,
        on_start: Callable[[], None],
        on_report: Callable[[], None],
    ) -> None:
        self._workflow = workflow
        self._reasons = reasons
        self._on_start = on_start
        self._on_report = on_report
        self._is_brief = bool(os.environ.get(BRIEF_VARIABLE))
        self._started = False
        self._bar: tqdm | None = None

    def listen(self) -> None:
        """See each record before Snakemake's handlers do."""
        logger.addFilter(self._follow)
        for handler in logger.handlers:
            if self._is_brief and not isinstance(handler, logging.FileHandler):
                handler.addFilter(self._is_shown)

    def _follow(self, record: logging.LogRecord) -> bool:
        fields, is_real = vars(record), not self._workflow.dryrun
        if "stats" in fields and not self._started:
            # A dry run gives its counts again after the list of jobs, and we our reasons.
            self._started = is_real
            _say([*self._reasons.notices(), *self._reasons.why()])
            if is_real:
                self._on_start()
                self._open_bar(len(self._workflow.dag))
        elif record.msg == NOTHING_TO_BE_DONE_MSG:
            fields["is_ours"] = True
            _say(self._reasons.notices())
            if is_real and self._is_brief:
                self._print_results()
        elif record.msg == _REPORT_MSG:
            self._on_report()
        elif "reason" in fields:
            fields["reason"] = self._reasons.of_outputs(fields["output"]) or fields["reason"]
        elif "done" in fields and is_real:
            self._advance(fields["done"], fields["total"])
        return True

    def _open_bar(self, total: int) -> None:
        if self._is_brief:
            pause = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES
            shape = "{percentage:3.0f}%|{bar}| {n} of {total} jobs, {elapsed}"
            self._bar = tqdm(total=total, mininterval=pause, miniters=1, bar_format=shape)

    def _advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        if done == total:
            self._close_bar()
            self._print_results()

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _print_results(self) -> None:
        for text in self._reasons.results():
            print(text, flush=True)

    def _is_shown(self, record: logging.LogRecord) -> bool:
        """While jobs run, the terminal gets faults and the log file's path. That file gets all."""
        if self._workflow.scheduler is None or self._workflow.dryrun or "is_ours" in vars(record):
            return True
        if str(record.msg).startswith("Complete log"):
            self._close_bar()
            return True
        if record.levelno >= logging.WARNING and self._bar is not None:
            self._bar.clear()
        return record.levelno >= logging.WARNING


def _say(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        logger.info(text, extra={"is_ours": True})
