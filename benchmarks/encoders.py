"""Which embeddings help: on text that is not English, and where the subject comes late.

    python -m benchmarks.encoders CORPORA languages windows

It prints KernelStack's average precision over three folds, and PhraseDiscovery's `matched_f1`
over five draws of hidden tags. The multilingual model may need the extra `torch`.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.model_selection import KFold

from benchmarks.tagged_text import TRAINING_SHARE, Rows, draw, read_rows
from labelfold.features import SentenceEmbedder
from labelfold.features.encoder_choice import MULTILINGUAL_MODEL
from labelfold.methods import KernelStack, PhraseDiscovery
from labelfold.metrics import matched_f1

MIN_ROWS = 15
SEEDS = range(100, 105)
GREETING = (
    "Dear support team, I hope that this message finds you well. I have been reading your pages "
    "for many years, and I am sorry to take up your time with yet another question. I searched "
    "the archive first, but found nothing that quite answers it. Many thanks in advance for any "
    "help that you can give."
)
FORM = (
    "Submitted through the contact form. Please do not reply above this line. This message and "
    "its attachments are confidential, and meant only for the person to whom they are addressed. "
    "If you have received it in error, tell the sender and delete it. Reference {row}. I have "
    "read the terms of use and the privacy notice: yes. I agree to be contacted by e-mail: yes."
)


def sample(folder, name, n_rows, min_rows=MIN_ROWS):
    rows = read_rows(folder / f"{name}.parquet")[:n_rows]
    return Rows(rows.texts, rows.tags.loc[:, rows.tags.sum() >= min_rows])


def mixed(majority, minority, share):
    """Two corpora as one, in which each keeps its tags."""
    n_minority = round(share * len(majority.texts))
    parts = majority[n_minority:], minority[:n_minority]
    texts = pd.concat([part.texts for part in parts], ignore_index=True)
    tags = pd.concat([part.tags for part in parts], ignore_index=True).fillna(0).astype(int)
    order = np.random.default_rng(0).permutation(len(texts))
    texts, tags = (each.iloc[order].reset_index(drop=True) for each in (texts, tags))
    return Rows(texts, tags.loc[:, tags.sum() >= MIN_ROWS])


def languages(folder):
    read = partial(sample, folder)
    cases = {
        "German": (german := read("germeval_blurbs", 1500)),
        "Vietnamese": read("hotel_reviews_vi", 1000),
        "30% German": mixed(read("netflix_titles", 1000), german, 0.3),
    }
    embedders = {
        "English": SentenceEmbedder(),
        "multilingual": SentenceEmbedder(MULTILINGUAL_MODEL),
    }
    return cases, embedders


def windows(folder):
    def changed(name, change):
        rows = sample(folder, name, 500, min_rows=7)
        return Rows(pd.Series([change(*each) for each in rows.texts.items()]), rows.tags)

    def untitled(_, text):
        return text.partition("\n\n")[2]

    cases = {
        "after a form and a greeting": changed(
            "se_cooking", lambda row, text: f"{FORM.format(row=row)}\n\n{GREETING}\n\n{text}"
        ),
        "after a greeting": changed("se_cooking", lambda _, text: f"{GREETING}\n\n{text}"),
        "posts without titles": changed("digitalgov_posts", untitled),
    }
    return cases, {"start": SentenceEmbedder(), "4 windows": SentenceEmbedder(windows=4)}


def average_precision(rows, embedder):
    scores = np.zeros(rows.tags.shape)
    for train, test in KFold(3).split(scores):
        model = KernelStack(embedder).fit(rows.texts[train], rows.tags.iloc[train])
        scores[test] = model.predict_proba(rows.texts[test])
    tagged = rows.tags.any(axis=1)
    return label_ranking_average_precision_score(rows.tags[tagged], scores[tagged])


def discovered(rows, embedder, seed):
    n_training = int(TRAINING_SHARE * len(rows.texts))
    training, test = rows[:n_training], rows[n_training:]
    known, hidden = draw(rows.tags.shape[1], seed)
    model = PhraseDiscovery(len(hidden), embedder=embedder, random_state=0)
    model.fit(training.texts, training.tags.iloc[:, known])
    found = [
        (part.tags.iloc[:, hidden], model.predict_latent(part.texts)) for part in (test, training)
    ]
    return matched_f1(*found[0], *found[1])


def main():
    experiments = {"languages": languages, "windows": windows}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("experiments", nargs="+", choices=experiments)
    arguments = parser.parse_args()
    for experiment in arguments.experiments:
        cases, embedders = experiments[experiment](arguments.folder)
        for case, rows in cases.items():
            for name, embedder in ({"words": None} | embedders).items():
                f1 = [discovered(rows, embedder, seed) for seed in SEEDS]
                print(
                    f"{case:28}{name:14}average precision {average_precision(rows, embedder):.3f}",
                    f"matched_f1 {np.mean(f1):.3f} ± {np.std(f1, ddof=1) / len(f1) ** 0.5:.3f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
