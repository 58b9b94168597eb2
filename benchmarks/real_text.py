"""Speed on real tagged text, beside BERTopic.

A corpus is a Parquet file with the columns `text` and `tags`, a list.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Measurement, measure, peak_megabytes
from benchmarks.tagged_text import read_rows
from labelfold import features, methods

LARGE, SMALL = "debtags_full.parquet", "debtags.parquet"
NAMES = "phrases", "discover", "apply", "growth", "cores"
TEXT_CASES = [f"text/{name}" for name in NAMES]


def read_corpus(path):
    rows = read_rows(path, min_rows=1)
    return rows.texts.tolist(), rows.tags.astype(np.int8)


def discover_in_vectors(fit, path):
    texts, Y = read_corpus(path)
    vectors = features.SentenceEmbedder().transform(texts)
    return partial(fit, texts, vectors, Y)


def phrases(texts, vectors, Y):
    methods.PhraseDiscovery(20, random_state=0).fit(features.Texts(texts, vectors), Y)


def bertopic(texts, vectors, Y):
    from bertopic import BERTopic

    BERTopic(language=None).fit(texts, embeddings=vectors)


def run_command(*arguments, all_cores=False):
    """The wall time of a labelfold command, and the peak memory of its largest process."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not (all_cores and name.endswith("_NUM_THREADS"))
    }
    command = [sys.executable, "-c", "from labelfold.cli import main; main()", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    return Measurement(seconds, seconds, peak_megabytes(usage), None)


class TextCases:
    """Each case yields rows: the work, its measurement, and how that compares with its target."""

    def __init__(self, corpora, scratch):
        self.large, self.small, self.scratch = corpora / LARGE, corpora / SMALL, Path(scratch)
        self._runs = {}

    def phrases(self):
        # The better of two runs, since BERTopic compiles its kernels in every first one.
        peer, run = (
            measure(partial(discover_in_vectors, fit, self.small), 2, max_seconds=np.inf)
            for fit in (bertopic, phrases)
        )
        yield "BERTopic", peer, f"first run {peer.first_seconds:.3g} s"
        yield "PhraseDiscovery", run, _verdict(run.seconds / peer.seconds, 1, "x BERTopic")

    def discover(self):
        self._discover(1000)  # Compiles the kernels.
        small, run = self._discover(3000), self._discover(30_000)
        yield "discover, 3,000 rows", small, ""
        verdicts = (
            _verdict(run.seconds / small.seconds, 12, "x 3,000 rows"),
            _verdict(run.peak_megabytes / 1000, 3, "GB"),
        )
        yield "discover, 30,000 rows", run, "; ".join(verdicts)

    def growth(self):
        run = self._discover(300_000)
        growth = f"{run.seconds / self._discover(30_000).seconds:.3g} x 30,000 rows"
        memory = _verdict(run.peak_megabytes / 1000, 6, "GB")
        yield "discover, 300,000 rows", run, f"{growth}; {memory}"

    def apply(self):
        for n_rows in (100_000, 1_000_000):
            run = self._apply(n_rows)
            yield f"apply, {n_rows:,} titles", run, f"{n_rows / run.seconds:,.0f} rows a second"

    def cores(self):
        works = {
            "discover, 30,000 rows": partial(self._discover, 30_000),
            "apply, 300,000 titles": partial(self._apply, 300_000),
        }
        for name, work in works.items():
            one, run = work(), work(all_cores=True)
            gain = f"{one.seconds / run.seconds:.2f} x as fast as on one"
            yield f"{name}, {os.cpu_count()} cores", run, gain

    @cached_property
    def _table(self):
        return pd.read_parquet(self.large)

    def _discover(self, n_rows, all_cores=False):
        if (key := ("discover", n_rows, all_cores)) not in self._runs:
            file = self._write("rows.csv", ["text", "tags"], self._rows(n_rows))
            out = self.scratch / f"{n_rows}{'_all' * all_cores}"
            options = "--text", "text", "--labels", "tags", "--out", out
            self._runs[key] = run_command("discover", file, *options, all_cores=all_cores)
        return self._runs[key]

    def _apply(self, n_rows, all_cores=False):
        if (key := ("apply", n_rows, all_cores)) not in self._runs:
            self._discover(3000)
            titles = [text.partition("\n")[0] for text in self._table.text]
            rows = ([titles[row % len(titles)]] for row in range(n_rows))
            files = self.scratch / "3000", self._write("titles.csv", ["text"], rows)
            options = ["--out", self.scratch / "tagged.csv", "--no-probabilities"]
            options += [] if all_cores else ["--jobs", 1]
            self._runs[key] = run_command("apply", *files, *options, all_cores=all_cores)
        return self._runs[key]

    def _rows(self, n_rows):
        """The corpus, and past its end rows that join halves of two texts and all their tags."""
        texts, tags = self._table.text.tolist(), self._table.tags.tolist()
        for row in range(min(n_rows, len(texts))):
            yield texts[row], ",".join(tags[row])
        pairs = np.random.default_rng(0).integers(len(texts), size=(max(n_rows - len(texts), 0), 2))
        for a, b in pairs:
            first, second = texts[a].split(), texts[b].split()
            words = first[: len(first) // 2] + second[len(second) // 2 :]
            yield " ".join(words), ",".join(sorted({*tags[a], *tags[b]}))

    def _write(self, name, header, rows):
        with (self.scratch / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows(rows)
        return self.scratch / name


def _verdict(value, most, unit):
    return f"{value:.3g} {unit} (at most {most}{'' if value <= most else ', missed'})"
