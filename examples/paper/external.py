"""A rival that is a program, in any language."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np


class Command:
    """Runs ``COMMAND train X.csv Y.csv MODEL`` and ``COMMAND score X.csv MODEL SCORES.csv``.

    Each call has a folder of its own, since several fits run at once.
    """

    def __init__(self, command: list[str]) -> None:
        self.command = command

    def fit(self, X: np.ndarray, Y: np.ndarray) -> Self:
        """Train the program, and keep the file that it writes."""
        with TemporaryDirectory() as folder:
            rows, labels, model = (Path(folder, name) for name in ("X.csv", "Y.csv", "model"))
            np.savetxt(rows, X, fmt="%.17g", delimiter=",")
            np.savetxt(labels, Y, fmt="%d", delimiter=",")
            subprocess.run([*self.command, "train", rows, labels, model], check=True)
            self.model_ = model.read_bytes()
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """The program's scores, positive where it predicts a label."""
        with TemporaryDirectory() as folder:
            rows, model, scores = (Path(folder, name) for name in ("X.csv", "model", "scores.csv"))
            np.savetxt(rows, X, fmt="%.17g", delimiter=",")
            model.write_bytes(self.model_)
            subprocess.run([*self.command, "score", rows, model, scores], check=True)
            return np.loadtxt(scores, delimiter=",", ndmin=2)
