"""Verdicts, --min-precision and the rows set aside, against the test rows of real corpora.

    python -m benchmarks.quality CORPORA FITS [words] [embed]

CORPORA is a folder of Parquet files with the columns id, text and tags. Each fit's probabilities
are kept in the folder FITS, and used again. docs/evidence/tagging.md describes the protocol.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom

from labelfold.data import read_dataset
from labelfold.features import SentenceEmbedder, Texts
from labelfold.methods import KernelStack
from labelfold.tagging.audit.quality import SAFE_PRECISION, UNATTENDED, measure
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.scoring.abstention import Abstention
from labelfold.tagging.scoring.known import FLOOR, assured_precisions, lowest_thresholds

NOT_ENGLISH = ("germeval_blurbs", "hotel_reviews_vi")
N_SPLITS = 5
FOREIGN_ROWS_PER_CORPUS = 100
PRECISIONS = (0.8, 0.9)


@cache
def load(path, mode):
    data = read_dataset(path, text="text", labels="tags", id="id")
    return data, Rows.of(data).embedded(SentenceEmbedder() if mode == "embed" else None)


def splits(path, n_rows):
    """Four fifths train: random ones, and the oldest if there are dates."""
    for seed in range(N_SPLITS):
        order = np.random.default_rng(seed).permutation(n_rows)
        yield seed, *map(np.sort, np.split(order, [n_rows * 4 // 5]))
    if "date" in (table := pd.read_parquet(path)):
        yield (
            "date",
            *np.split(np.argsort(table["date"].to_numpy(), kind="stable"), [n_rows * 4 // 5]),
        )


def fitted(file, data, rows, train, test):
    """Tags, held-out probabilities, groups, thresholds, and the test rows' tags and scores."""
    if not file.exists():
        X, seen = Texts(rows.texts, rows.vectors), data.Y[train].any(axis=0)
        Y = pd.DataFrame(data.Y > 0, columns=data.label_names).loc[:, seen]
        model = KernelStack(None if rows.vectors is None else SentenceEmbedder())
        model.fit(X[train], Y.iloc[train])
        held_out = {"oof": model.oof_proba_, "g": model.groups_, "th": model.thresholds_}
        np.savez(file, Y=Y.iloc[train], T=Y.iloc[test], P=model.predict_proba(X[test]), **held_out)
    with np.load(file) as arrays:
        return [arrays[name] for name in ("Y", "oof", "g", "th", "T", "P")]


def judge(Y, held_out, groups, thresholds, truth, probabilities, is_kept):
    Y, held_out = sparse.csr_array(Y, dtype=float), sparse.csr_array(held_out * (held_out >= FLOOR))
    every = probabilities > thresholds
    given = every & is_kept[:, None]
    safe = np.array(
        [each.verdict == UNATTENDED for each in measure(Y, held_out, thresholds, groups)]
    )
    hits, n_given = (given & truth).sum(axis=0)[safe], given.sum(axis=0)[safe]
    f1 = [2 * (each & truth).sum() / (each.sum() + truth.sum()) for each in (every, given)]
    found = {
        "F1 lost": f1[0] - f1[1],
        "unattended": safe.sum(),
        "below": (hits < SAFE_PRECISION * n_given).sum(),
        "surely below": (binom.cdf(hits, n_given, SAFE_PRECISION) < 0.025).sum(),
    }
    assured = assured_precisions(held_out, Y, groups)
    for least in (0, *PRECISIONS):
        raised = lowest_thresholds(assured, thresholds, least) if least else thresholds
        given = (probabilities > raised) & is_kept[:, None]
        hits = (given & truth).sum()
        found[f"precision {least}"] = hits / given.sum() if given.any() else np.nan
        found[f"coverage {least}"] = given.any(axis=1).mean()
        found[f"recall {least}"] = hits / truth.sum()
    return found


def runs(paths, fits, mode):
    for path in paths:
        data, rows = load(path, mode)
        others = (load(other, mode)[1] for other in paths if other != path)
        foreign = Rows.joined([each.take(np.arange(FOREIGN_ROWS_PER_CORPUS)) for each in others])
        for split, train, test in splits(path, len(rows)):
            abstention = Abstention.fit(rows.take(train), is_embedded=mode == "embed")
            own, alien = (np.array(abstention.reasons(r), bool) for r in (rows.take(test), foreign))
            arrays = fitted(fits / f"fit-{mode}-{path.stem}-{split}.npz", data, rows, train, test)
            name = path.stem + " by date" * (split == "date")
            yield {"corpus": name, "own": own.mean(), "foreign": alien.mean()} | judge(
                *arrays, ~own
            )


def report(table):
    print(table.groupby("corpus").mean().to_markdown(floatfmt=".3f"))
    print("Mean", table.mean(numeric_only=True).round(3).to_dict())
    print("Sum", table[["unattended", "below", "surely below"]].sum().to_dict())
    for least in PRECISIONS:
        reached = table[f"precision {least}"]
        met, missed = (reached >= least).sum(), (reached < least).sum()
        print(f"{least}: met in {met} runs, missed in {missed}, no tag in {reached.isna().sum()}")


if __name__ == "__main__":
    corpora, fits = map(Path, sys.argv[1:3])
    fits.mkdir(exist_ok=True)
    for mode in sys.argv[3:] or ("words", "embed"):
        skipped = ("debtags_full", *(NOT_ENGLISH if mode == "embed" else ()))
        paths = [path for path in sorted(corpora.glob("*.parquet")) if path.stem not in skipped]
        report(pd.DataFrame(runs(paths, fits, mode)))
