"""Time and peak memory of ``labelfold discover`` on generated short texts.

    python benchmarks/discover_scale.py [--rows 100000] [--tags 100] [options of discover]

A text has one to three topics and about 20 words, half from its topics' 40 words each and half
from a Zipf distribution over 50,000. Ten topics have no tag.
"""

import argparse
import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

N_UNTAGGED = 10
N_WORDS = 50_000
WORDS_PER_TOPIC = 40


def write_texts(path: Path, n_rows: int, n_tags: int) -> None:
    rng = np.random.default_rng(0)
    frequencies = 1 / np.arange(1, N_WORDS + 1)
    common = rng.choice(N_WORDS, (n_rows, 10), p=frequencies / frequencies.sum())
    words_of = rng.integers(200, N_WORDS, (n_tags + N_UNTAGGED, WORDS_PER_TOPIC))
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["body", "tags"])
        for background in common:
            topics = rng.choice(len(words_of), rng.integers(1, 4), replace=False)
            words = [*rng.choice(words_of[topics].ravel(), rng.integers(5, 16)), *background]
            tags = [f"tag{topic}" for topic in topics if topic < n_tags]
            writer.writerow([" ".join(f"w{word}" for word in words), ",".join(tags)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--tags", type=int, default=100)
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        write_texts(Path(folder, "texts.csv"), arguments.rows, arguments.tags)
        command = [sys.executable, "-c", "from labelfold.cli import main; main()", "discover"]
        command += ["texts.csv", "--text", "body", "--labels", "tags", *options]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
        wall = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    # macOS counts bytes, and Linux kibibytes.
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"\nCPU {cpu:.0f} s, wall {wall:.0f} s, peak memory {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
