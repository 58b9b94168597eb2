"""Stands in for somebody else's program: a vote of the nearest rows, in plain Python."""

import csv
import heapq
import json
import math
import sys
from pathlib import Path

N_VOTERS = 10


def read(path: str) -> list[list[float]]:
    """The rows of a CSV file."""
    return [list(map(float, row)) for row in csv.reader(Path(path).read_text().splitlines())]


def train(rows: str, labels: str, model: str) -> None:
    """Keep each row with its labels."""
    Path(model).write_text(json.dumps(list(zip(read(rows), read(labels), strict=True))))


def score(rows: str, model: str, scores: str) -> None:
    """Write each label's share of the votes, less a half."""
    known = json.loads(Path(model).read_text())
    with Path(scores).open("w", newline="") as file:
        for row in read(rows):
            distances = ((math.dist(row, other), labels) for other, labels in known)
            voters = [labels for _, labels in heapq.nsmallest(N_VOTERS, distances)]
            shares = (sum(votes) / len(voters) for votes in zip(*voters, strict=True))
            csv.writer(file).writerow(share - 0.5 for share in shares)


if __name__ == "__main__":
    {"train": train, "score": score}[sys.argv[1]](*sys.argv[2:])
