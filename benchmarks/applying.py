"""CPU time of `apply` and of `Tagger.predict` on one row, beside another version of labelfold.

    python -m benchmarks.applying CORPORA [--against CHECKOUT] [--rows 100000]

Each version fits a folder of its own on words alone. It is timed as it was fitted,
and again after five proposals are accepted and one of them is taught. `apply` includes
loading the folder, but not the start of Python and the libraries.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

N_FITTED = 3000
COMMAND = "from labelfold.cli import main; main()"
TIMING = """
import json, statistics, sys, time
import pandas as pd
from labelfold.cli import app
from labelfold.tagging import Tagger

folder, rows, out = sys.argv[1:]
tagger, times = Tagger.load(folder), []
for text in pd.read_csv(rows, nrows=200).text:
    start = time.process_time()
    tagger.predict([text])
    times.append(time.process_time() - start)
start = time.process_time()
options = ["--out", out, "--no-probabilities", "--jobs", "1"]
app(["apply", folder, rows, *options], standalone_mode=False)
print(json.dumps([statistics.median(times), time.process_time() - start]))
"""


def run(checkout, program, *arguments):
    """The last line that a program prints, on one thread."""
    threads = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "NUMBA")}
    environment = os.environ | threads | {"PYTHONPATH": str(checkout / "src")}
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.splitlines()[-1]


def review(folder):
    proposals = pd.read_csv(folder / "new_labels.csv").label[:5]
    decisions = [{"decision": "accept", "label": label} for label in proposals]
    decisions += [
        {"decision": "yes" if row % 2 else "no", "label": proposals[0], "row": row}
        for row in range(1, 11)
    ]
    with (folder / "decisions.jsonl").open("a") as file:
        file.writelines(json.dumps(decision) + "\n" for decision in decisions)


def cases(folder, n_rows):
    """The rows to fit on, and new texts."""
    table = pd.read_parquet(folder / "debtags_full.parquet")
    titles = table.text[N_FITTED:].str.partition("\n")[0]
    yield "package titles", table[:N_FITTED], np.resize(titles, n_rows)
    table = pd.read_parquet(folder / "reuters.parquet")
    yield "news stories", table[: N_FITTED // 2], np.resize(table.text, n_rows // 4)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path, help="a checkout of another version")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    checkouts = [*filter(None, [arguments.against]), Path(__file__).parents[1]]
    for name, fitted, new in cases(arguments.folder, arguments.rows):
        with tempfile.TemporaryDirectory() as scratch:
            old, rows, out = (Path(scratch, each) for each in ("old.parquet", "new.csv", "out.csv"))
            fitted[["text", "tags"]].to_parquet(old)
            pd.DataFrame({"text": new}).to_csv(rows, index=False)
            folders = {checkout: Path(scratch, str(n)) for n, checkout in enumerate(checkouts)}
            for checkout, folder in folders.items():
                options = "--text", "text", "--labels", "tags", "--out", folder
                run(checkout, COMMAND, "discover", old, *options)
            for state in ("as fitted", "reviewed"):
                for checkout, folder in folders.items():
                    if state == "reviewed":
                        review(folder)
                    one_row, seconds = json.loads(run(checkout, TIMING, folder, rows, out))
                    print(
                        f"{name:16}{state:11}{len(new) / seconds:8,.0f} rows a second",
                        f"{1000 * one_row:5.1f} ms for one row   {checkout}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
