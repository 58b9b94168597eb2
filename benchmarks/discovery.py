"""GuidedDiscovery against NMFDiscovery and DLCL: quality, cost, and what confidence is worth.

    python -m benchmarks.discovery [DATASET ...] [--splits 3]

Each split trains on 80% of the rows with the first 70% of the labels known.
"""

import argparse
import time

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from labelfold.data import load_dataset
from labelfold.methods import DLCL, GuidedDiscovery, NMFDiscovery
from labelfold.metrics import average_precision, matched_f1
from labelfold.metrics.latent.matching import pairwise_f1

DEVELOPMENT = ["arts", "corel16k001", "medical", "rcv1s1", "stackex_chemistry", "stackex_cs"]
METHODS = {"guided": GuidedDiscovery, "nmf": NMFDiscovery, "dlcl": DLCL}


def split(data, seed):
    """Training and test parts of the features, the known labels and the hidden labels."""
    known, hidden = np.hsplit(data.Y, [round(0.7 * data.Y.shape[1])])
    parts = train_test_split(data.X, known, hidden, test_size=0.2, random_state=seed)
    return parts[::2], parts[1::2]


def evaluate(method, train, test, seed):
    (X, known, hidden), (X_test, known_test, hidden_test) = train, test
    start = time.process_time()
    model = method(hidden.shape[1], random_state=seed).fit(X, known)
    figures = {"CPU seconds": time.process_time() - start}
    found = model.predict_latent(X_test)
    figures["matched_f1"] = matched_f1(hidden_test, found, hidden, model.predict_latent(X))
    figures["average_precision"] = average_precision(known_test, model.predict_scores(X_test))
    if hasattr(model, "latent_confidence_") and model.n_latent_ >= 3:
        best_f1 = pairwise_f1(hidden_test, found).max(axis=0)
        thirds = np.array_split(best_f1, 3)
        figures["Spearman"] = spearmanr(model.latent_confidence_, best_f1).statistic
        figures["first third"], figures["last third"] = thirds[0].mean(), thirds[-1].mean()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("datasets", nargs="*", default=DEVELOPMENT)
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    for method in METHODS.values():
        # The first fit loads the compiled kernels.
        evaluate(method, *split(load_dataset("topics"), 0), 0)
    records = []
    for name in arguments.datasets:
        data = load_dataset(name)
        for seed in range(arguments.splits):
            train, test = split(data, seed)
            for label, method in METHODS.items():
                figures = evaluate(method, train, test, seed)
                records.append({"dataset": name, "method": label, **figures})
    table = pd.DataFrame(records).pivot_table(index="dataset", columns="method")
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
