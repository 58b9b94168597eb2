"""Speed and accuracy on one large tf-idf matrix, beside the label trees Omikuji and napkinXC.

    python -m benchmarks.linear_peers debtags_full.parquet

Each model is fitted at its defaults on the first nine tenths of the rows, on one thread, and ranks
all tags for the other rows. The time is that of the fit, in CPU seconds. It includes Omikuji's
reading of its data file, which is its only input, but not the writing.
"""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.measure import measure
from benchmarks.tagged_text import read_rows
from labelfold.methods import KernelStack, RidgeRelevance
from labelfold.metrics import average_precision
from labelfold.numerics.gram import MAX_GRAM_SIDE

N_WORDS = 20_000


def omikuji(X, Y, scratch):
    from omikuji import Model

    with (path := Path(scratch) / "rows.txt").open("wb") as file:
        file.write(f"{len(Y)} {X.shape[1]} {Y.shape[1]}\n".encode())
        dump_svmlight_file(X, sparse.csr_array(Y), file, multilabel=True)
    # It logs its progress to both streams.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    def scores(model, rows):
        pairs = (zip(row.indices.tolist(), row.data.tolist(), strict=True) for row in rows)
        return _as_matrix([model.predict(each, top_k=Y.shape[1]) for each in pairs], Y.shape[1])

    return partial(Model.train_on_data, str(path), n_threads=1), scores


def napkinxc(X, Y, scratch):
    from napkinxc.models import PLT

    def fit():
        model = PLT(scratch, threads=1, seed=0)
        model.fit(X, labels)
        return model

    labels = [np.flatnonzero(row).tolist() for row in Y]
    return fit, lambda model, rows: _as_matrix(model.predict_proba(rows, Y.shape[1]), Y.shape[1])


def ours(model, for_large_data, X, Y, scratch):
    # Loads the compiled kernels.
    few, commonest = MAX_GRAM_SIDE + 1, Y.sum(axis=0).argsort()[-8:]
    type(model)(**for_large_data).fit(X[:few], Y[:few, commonest])
    return partial(model.fit, X, Y), type(model).predict_scores


def _as_matrix(ranked, n_labels):
    scores = np.zeros((len(ranked), n_labels))
    for row, pairs in zip(scores, ranked, strict=True):
        for label, score in pairs:
            row[label] = score
    return scores


# Each model, the most of Omikuji's time that it may take, and its least lead in average precision.
MODELS = {
    "Omikuji": (omikuji, None, None),
    "napkinXC, PLT": (napkinxc, None, None),
    "RidgeRelevance": (partial(ours, RidgeRelevance(), {}), 0.5, None),
    "RidgeRelevance, fixed threshold": (
        partial(ours, RidgeRelevance(threshold=0.5), {}),
        0.5,
        None,
    ),
    "KernelStack": (
        partial(ours, KernelStack(), {"max_exact_rows": 0, "n_landmarks": 100}),
        1.5,
        0.005,
    ),
}


def prepare(model, corpus):
    """The work of fitting, which returns its seconds, the average precision and that at rank 1."""
    rows = read_rows(corpus, min_rows=1)
    Y, n = rows.tags.to_numpy(np.int8), len(rows.texts) * 9 // 10
    words = TfidfVectorizer(max_features=N_WORDS, sublinear_tf=True).fit(rows.texts[:n])
    X = words.transform(rows.texts).sorted_indices()

    def work():
        with tempfile.TemporaryDirectory() as scratch:
            fit, score = model(X[:n], Y[:n], scratch)
            start = time.process_time()
            fitted = fit()
            seconds, scores = time.process_time() - start, score(fitted, X[n:])
        at_1 = np.take_along_axis(Y[n:], scores.argmax(axis=1)[:, None], axis=1).mean()
        return seconds, average_precision(Y[n:], scores), at_1

    return work


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.linear_peers", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a Parquet file with the columns text and tags")
    corpus, peer = parser.parse_args().corpus, None
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print("| Model | Fit (s) | Times Omikuji's | Average precision | Lead | P@1 | Peak MB |")
    print("|---" * 7 + "|")
    for name, (model, most, least) in MODELS.items():
        run = measure(partial(prepare, model, corpus), max_runs=1)
        seconds, precision, at_1 = run.result
        peer = peer or run.result
        ratio, lead = seconds / peer[0], precision - peer[1]
        cells = (
            name,
            f"{seconds:.1f}",
            f"{ratio:.2f}" + (_target(f"at most {most}", ratio <= most) if most else ""),
            f"{precision:.4f}",
            f"{lead:+.4f}" + (_target(f"at least {least}", lead >= least) if least else ""),
            f"{at_1:.4f}",
            f"{run.peak_megabytes:.0f}",
        )
        print("|", " | ".join(cells), "|", flush=True)


def _target(wording, is_met):
    return f" ({wording}{'' if is_met else ', missed'})"


if __name__ == "__main__":
    main()
