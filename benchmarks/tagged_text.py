"""Tagged corpora for the benchmarks on real text, and draws of tags to hide.

A corpus is a Parquet file with the columns `text` and `tags`, a list.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer

ENGLISH = [
    "nlupp_banking",
    "se_cooking",
    "se_robotics",
    "ted",
    "goemotions",
    "reuters",
    "rust_issues",
    "debtags",
]
MIN_ROWS = 20
HIDDEN_SHARE = 0.3
TRAINING_SHARE = 0.8
# A discovered label counts as real if it has this F1 with a hidden tag.
REAL_F1 = 0.4


@dataclass
class Rows:
    texts: pd.Series
    tags: pd.DataFrame

    def __getitem__(self, rows):
        return Rows(self.texts[rows], self.tags[rows])


def read_rows(path, min_rows=MIN_ROWS):
    """All rows of a corpus, with the tags that enough of them have."""
    table, binarizer = pd.read_parquet(path), MultiLabelBinarizer()
    tags = pd.DataFrame(binarizer.fit_transform(table.tags), columns=binarizer.classes_)
    return Rows(table.text, tags.loc[:, tags.sum() >= min_rows])


def read_corpus(folder, name):
    """The training rows and the test rows."""
    rows = read_rows(folder / f"{name}.parquet")
    n_training = int(TRAINING_SHARE * len(rows.texts))
    return rows[:n_training], rows[n_training:]


def draw(n_tags, seed, n_known=None):
    """The known tags and the hidden tags, as column numbers."""
    hidden, known = np.split(
        np.random.default_rng(seed).permutation(n_tags), [round(HIDDEN_SHARE * n_tags)]
    )
    return np.sort(known[:n_known]), np.sort(hidden)
