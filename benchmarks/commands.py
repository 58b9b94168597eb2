"""Time and memory of `discover`, `apply` and `Tagger.predict` on words, beside their targets.

    python -m benchmarks.commands CORPORA [CASE ...] [--against CHECKOUT] [--rows 1000000]

CORPORA holds Parquet files with the columns `text` and `tags`, a list. CHECKOUT is that of 0.2.0,
to which the targets refer. Commands are timed whole, by the wall clock, so the machine should be
idle. Memory is the peak of a command and its workers together.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from benchmarks.measure import peak_megabytes
from benchmarks.tagged_text import ENGLISH

HERE = Path(__file__).parents[1]
LARGE, FEW, MANY = "debtags_full", 3000, 30_000
COLUMNS = "--text", "text", "--labels", "tags"
# `discover` takes at most 200 million pairs of a row and a tag.
N_TAGS = 200
REPLACED_WORDS, NEAR_DUPLICATES, REPEATS = 0.2, 0.08, 0.02
CORE_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"

COMMAND = "from labelfold.cli import main; main()"
ONE_ROW = """
import statistics, sys, timeit
import pandas as pd
from labelfold.tagging import Tagger

tagger, texts = Tagger.load(sys.argv[1]), pd.read_csv(sys.argv[2], nrows=300).text
print(statistics.median(timeit.timeit(lambda: tagger.predict([text]), number=1) for text in texts))
"""
COUNTING = """
from labelfold.cli import app
from labelfold.features import tokens

texts, scan = [], tokens.scan
tokens.scan = lambda new: texts.extend(new) or scan(new)
app(standalone_mode=False)
print(sum(map(len, texts)))
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    last_line: str

    def __str__(self):
        return f"{self.seconds:.3g} s ({self.cpu_seconds:.3g} of CPU), {self.megabytes:,.0f} MB"


def run(program, *arguments, checkout=HERE, cores=1):
    """Run a program with the labelfold of a checkout."""
    limits = dict.fromkeys(CORE_LIMITS, str(cores))
    environment = os.environ | limits | {"PYTHONPATH": str(checkout / "src")}
    command = [sys.executable, "-c", program, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        with ThreadPoolExecutor(1) as pool:
            together = pool.submit(megabytes_together, psutil.Process(process.pid))
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        if process.returncode:
            sys.exit(log.read())
        peak = max(peak_megabytes(usage), together.result())
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak, log.readlines()[-1])


def megabytes_together(process):
    """The most that a process and its children are seen to hold at once, until it is gone."""
    most = 0
    while process.is_running():
        with suppress(psutil.Error):
            most = max(most, sum(p.memory_info().rss for p in [process, *process.children()]))
        time.sleep(0.5)
    return most / 1e6


def report(work, value, unit, *, most=np.inf, least=0):
    target = f"at least {least}" if least else f"at most {most}"
    print(f"{work}: {value:.3g} {unit} ({target}{', missed' * (not least <= value <= most)})")


def made_up_rows(corpora, n_rows):
    """Texts with their tags. Most join halves of two texts of one corpus, and have both's tags.

    With so few halves, every row would be a near-duplicate of others. So a fifth of the words are
    replaced, and only a tenth of the rows repeat a recent one, mostly with a line of their own.
    """
    rng, recent = np.random.default_rng(0), deque(maxlen=10_000)
    kept = dict(Counter(chain.from_iterable(chain(*(c.tags for c in corpora)))).most_common(N_TAGS))
    split = [[(t.split(" "), kept.keys() & tags) for t, tags in c.to_numpy()] for c in corpora]
    sizes = np.array(list(map(len, corpora)))
    for row, corpus in enumerate(rng.choice(len(corpora), n_rows, p=sizes / sizes.sum())):
        if (draw := rng.random()) < NEAR_DUPLICATES + REPEATS and recent:
            text, tags = recent[rng.integers(len(recent))]
            yield text + f"\nForwarded by user{row}" * (draw >= REPEATS), tags
            continue
        (first, tags), (second, more), (spare, _) = (
            split[corpus][each] for each in rng.integers(sizes[corpus], size=3)
        )
        words = first[: (len(first) + 1) // 2] + second[len(second) // 2 :]
        for place in np.flatnonzero(rng.random(len(words)) < REPLACED_WORDS).tolist():
            words[place] = spare[place % len(spare)]
        recent.append((" ".join(words), tags | more))
        yield recent[-1]


class Cases:
    """Each public method is a case. What several need is made once."""

    def __init__(self, corpora, against, n_rows, scratch):
        self._corpora, self._against, self._n_rows = corpora, against, n_rows
        self._checkouts, self._scratch = [HERE, against] if against else [HERE], Path(scratch)
        for name in ("_read", "_fitted", "_new", "_one_row"):
            setattr(self, name, cache(getattr(self, name)))

    def tokens(self):
        """How many characters are split, for each one in the distinct texts of a file."""
        rows, folder = self._read(LARGE)[: 2 * FEW], self._scratch / "counted"
        for part, command, options in (
            (rows[:FEW], ["discover"], [*COLUMNS, "--out", folder]),
            (rows, ["apply", folder], ["--out", self._scratch / "tagged.csv", "--jobs", 1]),
        ):
            file = self._write("counted.csv", part.to_numpy())
            n_split = int(run(COUNTING, *command, file, *options).last_line)
            share = n_split / part.text.drop_duplicates().str.len().sum()
            print(f"{command[0]} splits {share:.3g} times the text: once, and its openings")

    def discover(self):
        work = f"discover, {MANY:,} rows"
        one, two = (self._fitted(LARGE, MANY, HERE, cores)[1] for cores in (1, 2))
        report(work, one.seconds / two.seconds, "times as fast on two cores", least=1.6)
        if self._against:
            share = two.seconds / self._fitted(LARGE, MANY, self._against, 2)[1].seconds
            report(work, share, "times the other's time on two cores", most=0.5)

    def apply(self):
        options = "--out", self._scratch / "tagged.csv", "--no-probabilities", "--jobs", 1
        for work, (model, file, n_rows) in self._new().items():
            rates = []
            for checkout in self._checkouts:
                self._one_row(model, file, checkout)  # Compiles the kernels.
                folder = self._fitted(*model, checkout, 2)[0]
                done = run(COMMAND, "apply", folder, file, *options, checkout=checkout)
                rates.append(n_rows / done.seconds)
                print(f"apply, {n_rows:,} {work}: {done}, {rates[-1]:,.0f} a second, {checkout}")
            if self._against:
                report(f"apply, {work}", rates[0] / rates[1], "times the other's rate", least=3)

    def predict(self):
        for work, (model, file, _) in self._new().items():
            for checkout in self._checkouts:
                median = self._one_row(model, file, checkout)
                report(f"Tagger.predict, one of the {work}, {checkout}", median, "ms", most=3)

    def growth(self):
        corpora = [self._read(LARGE if name == "debtags" else name) for name in ENGLISH]
        self._compile_kernels(HERE)
        runs = []
        for n_rows in (self._n_rows // 10, self._n_rows):
            work = f"discover, {n_rows:,} made-up rows"
            runs.append(self._discover(work, made_up_rows(corpora, n_rows), HERE, 2)[1])
        report(work, runs[1].seconds / runs[0].seconds, "times the time of a tenth", most=10)
        report(work, runs[1].megabytes / 1000, "GB", most=4)

    def _one_row(self, model, file, checkout):
        """The median time of a prediction, in milliseconds."""
        done = run(ONE_ROW, self._fitted(*model, checkout, 2)[0], file, checkout=checkout)
        return 1000 * float(done.last_line)

    def _compile_kernels(self, checkout):
        """Above 10,000 rows, this version has kernels of its own."""
        self._fitted(LARGE, 11_000 if checkout == HERE else FEW, checkout, 2)

    def _fitted(self, corpus, n_rows, checkout, cores):
        """The folder that was fitted on the first rows, and the run."""
        if n_rows == MANY:
            self._compile_kernels(checkout)
        rows = self._read(corpus)[:n_rows].to_numpy()
        return self._discover(f"discover, {n_rows:,} rows of {corpus}", rows, checkout, cores)

    def _discover(self, work, rows, checkout, cores):
        file, folder = self._write("rows.csv", rows), tempfile.mkdtemp(dir=self._scratch)
        arguments = "discover", file, *COLUMNS, "--out", folder
        done = run(COMMAND, *arguments, checkout=checkout, cores=cores)
        print(f"{work}, {'one core' if cores == 1 else 'two cores'}: {done}, {checkout}")
        return folder, done

    def _new(self):
        """Short and long texts to tag: the rows that their model saw, their file and number."""
        titles = self._read(LARGE).text[FEW:].str.partition("\n")[0]
        found = {}
        for kind, model, texts, n_rows in (
            ("package titles", (LARGE, FEW), titles, self._n_rows // 10),
            ("package titles", (LARGE, MANY), titles, self._n_rows // 10),
            ("news stories", ("reuters", FEW), self._read("reuters").text, self._n_rows // 20),
        ):
            # The number keeps a repeated text from being looked up.
            rows = ((f"{text} {n}", []) for n, text in enumerate(np.resize(texts, n_rows)))
            file = self._write(f"{kind}.csv", rows)
            found[f"{kind}, model of {model[1]:,} rows"] = model, file, n_rows
        return found

    def _read(self, corpus):
        return pd.read_parquet(self._corpora / f"{corpus}.parquet", columns=["text", "tags"])

    def _write(self, name, rows):
        with (self._scratch / name).open("w", newline="", encoding="utf-8") as file:
            lines = ((text, ",".join(sorted(tags))) for text, tags in rows)
            csv.writer(file).writerows(chain([("text", "tags")], lines))
        return self._scratch / name


def main():
    names = [name for name in vars(Cases) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--against", type=Path, help="a checkout of another version")
    parser.add_argument(
        "--rows", type=int, default=1_000_000, help="for growth; apply takes a tenth"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(names):
        parser.error(f"There is no case {min(unknown)!r}. Choose from {', '.join(names)}.")
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        cases = Cases(arguments.corpora, arguments.against, arguments.rows, scratch)
        for name in arguments.cases or names:
            getattr(cases, name)()


if __name__ == "__main__":
    main()
