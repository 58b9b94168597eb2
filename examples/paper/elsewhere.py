"""Stands in for a rival that runs elsewhere: it reads the exported splits, and writes scores."""

import json
from pathlib import Path

import numpy as np


def ridge_scores(X: np.ndarray, Y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Ridge regression with a column of ones."""
    X, X_new = (np.column_stack([rows, np.ones(len(rows))]) for rows in (X, X_new))
    return X_new @ np.linalg.solve(X.T @ X + 10 * np.eye(X.shape[1]), X.T @ Y)


def score_split(folder: Path) -> None:
    """Score the test rows, and the rows on which the study tunes every method's threshold."""
    split = json.loads((folder / "split.json").read_text())
    X = np.loadtxt(folder.parent / "features.csv", delimiter=",")
    labels = np.loadtxt(folder / "train_labels.csv", delimiter=",")
    of_row = dict(zip(split["train"], labels, strict=True))
    out = Path("rival", folder.parent.name)
    out.mkdir(parents=True, exist_ok=True)
    for suffix, folds in (("", [split]), ("_held_out", split["held_out"])):
        scores = [
            ridge_scores(X[f["train"]], np.array([of_row[r] for r in f["train"]]), X[f["test"]])
            for f in folds
        ]
        rows = [row for fold in folds for row in fold["test"]]
        np.savez(out / f"{folder.name}{suffix}.npz", scores=np.vstack(scores), rows=rows)


if __name__ == "__main__":
    for path in Path("results/studies/revision/splits").glob("*/*/split.json"):
        score_split(path.parent)
