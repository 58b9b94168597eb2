"""KernelStack against KRAM, the published figures and a linear SVM on text.

    python -m benchmarks.known_labels OUT [--parts PART ...] [--corpora FOLDER] [--splits 3]

Rows are split as the `dlcl` and `benchmark` studies split them. Each fit's figures are kept in the
folder OUT, so a run can be resumed. The tables are printed, and OUT gets the reliability diagram.
FOLDER holds a Parquet file for each corpus, with the columns `text` and `tags`.
"""

import argparse
import json
import time
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.tagged_text import read_corpus
from labelfold.data import load_dataset
from labelfold.features import SentenceEmbedder
from labelfold.methods import KRAM, BinaryRelevance, KernelStack
from labelfold.metrics import average_precision, example_f1, macro_f1, micro_f1
from labelfold.selection.labels import hide_labels
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows

BENCHMARK = ["emotions", "scene", "yeast", "medical", "enron", "slashdot"]
DLCL = ["arts", "bibtex", "corel16k001", "corel16k002", "corel5k", "education", "medical", "rcv1s1"]
DLCL += ["stackex_chemistry", "stackex_cooking", "stackex_cs", "stackex_philosophy"]
CORPORA = ["nlupp_banking", "se_cooking", "goemotions", "se_robotics", "ted", "reuters"]
DEVELOPMENT = {"emotions", "scene", "medical", "enron", "arts", "stackex_philosophy", *CORPORA[:3]}
PUBLISHED = Path(__file__).parents[1] / "workflow/resources/published/dlcl_known_labels.csv"
# Calibration is measured among the pairs above 0.1, since the rest are many and easy.
BINS = np.linspace(0.1, 1, 10)

load = cache(load_dataset)


def study_split(name, split, known_share=1.0):
    """Training and test parts, by `benchmark`'s folds where they apply and else by `dlcl`'s."""
    data = load(name)
    Y = data.Y[:, hide_labels(np.arange(data.Y.shape[1]), known_share)[0]]
    if name in BENCHMARK and known_share == 1:
        train, test = list(split_rows(Y, 5, derive_seed(0, name, 0), kind="stratified"))[split]
    else:
        [(train, test)] = split_rows(Y, 1, derive_seed(0, name, split), kind="random")
    X, X_test, _ = data.encode(train, test)
    return X, Y[train], X_test, Y[test]


def standard_split(name):
    data = load(name)
    train = np.setdiff1d(np.arange(len(data.Y)), data.test_rows)
    return data.X[train], data.Y[train], data.X[data.test_rows], data.Y[data.test_rows]


def corpus_split(path, named):
    training, test = read_corpus(path.parent, path.stem)
    Y = training.tags if named else training.tags.to_numpy()
    return training.texts.tolist(), Y, test.texts.tolist(), test.tags.to_numpy()


def generated(kind):
    """Data that suits kernels badly: 50 normal features, of which each label depends on two."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 50))
    first, second = X[:, :6], X[:, 6:12]
    if kind == "linear":
        Y = 2 * (first + second) + rng.logistic(size=first.shape) > 2
    else:
        Y = (first > 0) & (np.abs(second) < 0.7)
    return X[:600], Y[:600], X[600:], Y[600:]


def linear_svm():
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(words, OneVsRestClassifier(LinearSVC(class_weight="balanced")))


def cases(part, corpora, n_splits):
    """The dataset, split, method, estimator and data of each fit."""
    if part == "all_known":
        for split, name in product(range(n_splits), dict.fromkeys(BENCHMARK + DLCL)):
            for model in (KRAM(), KernelStack()):
                yield name, split, type(model).__name__, model, partial(study_split, name, split)
    elif part == "dlcl":
        for split, name in product(range(n_splits), DLCL):
            yield name, split, "KernelStack", KernelStack(), partial(study_split, name, split, 0.7)
    elif part == "bibtex":
        for measure in ("micro_f1", "example_f1"):
            data = partial(standard_split, "bibtex_split")
            yield "bibtex_split", 0, measure, KernelStack(measure=measure), data
    elif part == "generated":
        forest = BinaryRelevance(RandomForestClassifier(30, random_state=0))
        models = {"KernelStack": KernelStack(), "logistic": BinaryRelevance(), "forests": forest}
        for kind in ("linear", "rules"):
            for method, model in models.items():
                yield kind, 0, method, model, partial(generated, kind)
    else:
        for name in CORPORA:
            data = partial(corpus_split, corpora / f"{name}.parquet")
            yield name, 0, "SVM", linear_svm(), partial(data, False)
            yield name, 0, "no names", KernelStack(), partial(data, False)
            yield name, 0, "words", KernelStack(), partial(data, True)
            yield name, 0, "embeddings", KernelStack(SentenceEmbedder()), partial(data, True)


def evaluate(model, X, Y, X_test, Y_test, empty_rows):
    start = time.process_time()
    model.fit(X, Y)
    figures = {"seconds": time.process_time() - start}
    scores = getattr(model, "predict_scores", model.decision_function)(X_test)
    predicted = model.predict(X_test)
    ranked = np.take_along_axis(Y_test, np.argsort(-scores, axis=1), axis=1)
    figures |= {f"P@{k}": ranked[:, :k].mean() for k in (1, 3, 5)}
    figures["average precision"] = average_precision(Y_test, scores, empty_rows=empty_rows)
    figures["micro F1"] = micro_f1(Y_test, predicted)
    figures["macro F1"] = macro_f1(Y_test, predicted)
    figures["example F1"] = example_f1(Y_test, predicted)
    if isinstance(model, KernelStack):
        # For each bin: its pairs, the sum of their probabilities, and its positives.
        stated = np.clip(scores, 0, 1)
        sums = [np.histogram(stated, BINS, weights=w)[0] for w in (None, stated, 1.0 * Y_test)]
        figures["bins"] = np.array(sums).tolist()
    return figures


def run(part, out, corpora, n_splits):
    records = []
    for name, split, method, model, data in cases(part, corpora, n_splits):
        path = out / f"{part}.{name}.{split}.{method}.json"
        if not path.exists():
            figures = evaluate(model, *data(), empty_rows="count" if part == "dlcl" else "skip")
            path.write_text(json.dumps(figures))
        records.append({"dataset": name, "method": method, **json.loads(path.read_text())})
    return pd.DataFrame(records)


def pooled_bins(records):
    """The bins of each dataset, over its splits."""
    chosen = records[records.method.isin(["KernelStack", "embeddings"])]
    return {name: np.sum(rows.bins.tolist(), axis=0) for name, rows in chosen.groupby("dataset")}


def summary(part, records):
    if part == "bibtex":
        return records.set_index("method")[
            ["P@1", "P@3", "P@5", "average precision", "example F1", "micro F1", "seconds"]
        ]
    table = records.pivot_table(["average precision", "micro F1", "seconds"], "dataset", "method")
    table.columns = [f"{figure}: {method}" for figure, method in table.columns]
    table["calibration error"] = {
        name: np.abs(stated - positives).sum() / pairs.sum()
        for name, (pairs, stated, positives) in pooled_bins(records).items()
    }
    if part == "dlcl":
        published = pd.read_csv(PUBLISHED).query("known_share == 0.7")
        published = published[published.metric == "average_precision"]
        table["the paper's best"] = published.groupby("dataset")["mean"].max()
    seen = table.index.isin(DEVELOPMENT)
    means = {"Development": table[seen], "Others": table[~seen]} if seen.any() else {}
    means["All"] = table
    means = pd.DataFrame({f"{name}, mean": rows.mean() for name, rows in means.items()}).T
    return pd.concat([table[seen], table[~seen], means])


def draw_reliability(records, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    groups = {True: "Development datasets", False: "Other datasets"}
    for axes, (seen, title) in zip(figure.subplots(1, 2, sharey=True), groups.items(), strict=True):
        bins = [
            each for name, each in pooled_bins(records).items() if (name in DEVELOPMENT) == seen
        ]
        axes.plot([0, 1], [0, 1], ":", color="black", label="Perfect calibration")
        for index, (pairs, stated, positives) in enumerate(bins):
            kept = pairs >= 30
            points = stated[kept] / pairs[kept], positives[kept] / pairs[kept]
            axes.plot(*points, color="0.7", linewidth=0.8, label=None if index else "One dataset")
        pairs, stated, positives = np.sum(bins, axis=0)
        axes.plot(stated / pairs, positives / pairs, "o-", label=f"All {len(bins)} pooled")
        axes.set(title=title, xlabel="Predicted probability", aspect=1, xlim=(0, 1), ylim=(0, 1))
        axes.legend(frameon=False)
    figure.axes[0].set_ylabel("Share of held-out pairs that are positive")
    figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parts = ["all_known", "dlcl", "bibtex", "text", "generated"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--corpora", type=Path, help="needed for the part `text`")
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    if "text" in arguments.parts and not arguments.corpora:
        parser.error("The part `text` needs --corpora.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        with threadpool_limits(1):
            records = run(part, arguments.out, arguments.corpora, arguments.splits)
        print(f"\n{part}\n{summary(part, records).to_markdown(floatfmt='.3f')}", flush=True)
        if part == "all_known":
            draw_reliability(records, arguments.out / "reliability.png")


if __name__ == "__main__":
    main()
