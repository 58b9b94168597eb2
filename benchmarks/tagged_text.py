"""Tagged corpora for the benchmarks on real text, and draws of tags to hide.

A corpus is a Parquet file with the columns `text` and `tags`, a list.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labelfold.data import read_dataset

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
LATER = [
    "coursera_reviews",
    "disaster_messages",
    "digitalgov_posts",
    "netflix_titles",
    "hotel_reviews_vi",
]
FOREIGN = ["germeval_blurbs", "hotel_reviews_vi"]
# These shaped PhraseDiscovery's defaults. The other three are held out.
SHAPING = [*ENGLISH, "germeval_blurbs", "coursera_reviews", "netflix_titles"]
MIN_ROWS = 20
HIDDEN_SHARE = 0.3
TRAINING_SHARE = 0.8
# A discovered label counts as real if it has this Matthews correlation with a hidden tag.
REAL_MCC = 0.4


@dataclass
class Rows:
    texts: pd.Series
    tags: pd.DataFrame

    def __getitem__(self, rows):
        return Rows(self.texts[rows], self.tags[rows])


def read_rows(path, min_rows=MIN_ROWS):
    """All rows of a corpus, as the commands read them, with the tags that enough of them have."""
    data = read_dataset(path, text="text", labels="tags")
    tags = pd.DataFrame(data.Y.astype(int), columns=data.label_names).sort_index(axis=1)
    return Rows(pd.Series(data.texts, name="text"), tags.loc[:, tags.sum() >= min_rows])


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
