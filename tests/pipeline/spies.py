"""Estimators and a metric that show what a study hands them."""

import pickle
import uuid
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge


def calls():
    """What each spy's ``fit`` has been given, the fewest rows first. Empties the record."""
    paths = list(Path().glob("*.call"))
    found = [pickle.loads(path.read_bytes()) for path in paths]
    for path in paths:
        path.unlink()
    return sorted(found, key=lambda call: len(call["Y"]))


class Spy(BaseEstimator):
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, Y, groups=None, label_names=None):
        call = {"X": X, "Y": Y, "groups": groups, "label_names": label_names, **vars(self)}
        Path(f"{uuid.uuid4()}.call").write_bytes(pickle.dumps(call))
        self.model_ = Ridge(self.alpha).fit(self._numbers(X), Y)
        return self

    def decision_function(self, X):
        return self.model_.predict(self._numbers(X)) - 0.5

    def _numbers(self, X):
        return np.array([[len(text)] for text in X]) if isinstance(X, list) else X


class TextSpy(Spy):
    def __init__(self, embedder=None, tag_list=None):
        self.alpha = 1.0
        self.embedder = embedder
        self.tag_list = tag_list

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class Demanding(Spy):
    def __init__(self, alpha):
        self.alpha = alpha


class Broken(Spy):
    def fit(self, X, Y):
        raise np.linalg.LinAlgError("Singular matrix")


def spread(Y, scores, factor=1):
    return factor * scores.std(axis=0).mean()
