"""Tables of single labels. ``labels`` is the output of ``label_means``."""

from collections.abc import Iterator

import pandas as pd

from labelfold.metrics.registry import find_metric
from labelfold.report.study.means import first_settings
from labelfold.report.study.naming import block_title, slug
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import block_cells, block_header, methods_in_columns
from labelfold.report.study.tables.model import FAILED, Cell, Table, cells, number
from labelfold.report.study.tables.results import value_cells
from labelfold.stats.design import BLOCK

_SCORES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC"}
# As many as fit on a page.
_MOST_LABELS = 40


def label_means(study: StudyResults) -> pd.DataFrame:
    """Per block, method and label, means over splits, with the most frequent label first.

    A score counts only where the label has a test positive, which is alike for all methods.
    """
    rows = study.unfailed(study.labels).dropna(subset="support")
    rows = rows.assign(**{name: rows[name].where(rows["support"] > 0) for name in _SCORES})
    keys = [*BLOCK, "method", "label"]
    means = rows.groupby([*keys, "positives"])[["support", *_SCORES]].mean().reset_index()
    by_frequency = means.sort_values("positives", ascending=False, kind="stable")
    return study.in_order(by_frequency, [*BLOCK, "method"])


def label_tables(study: StudyResults, labels: pd.DataFrame) -> Iterator[Table]:
    """Per dataset, in its first setting, the labels of the featured method."""
    for block, found in first_settings(labels[labels["method"] == study.featured]):
        rows = [
            cells(label["label"], f"{label['positives']:,.0f}", f"{label['support']:,.1f}")
            + cells(*(number(label[name], f".{study.style.decimals}f") for name in _SCORES))
            for label in found.head(_MOST_LABELS).to_dict("records")
        ]
        note = (
            "Positives are those in the dataset, and support is their mean number in the test "
            "rows. Scores are means over the splits in which the label has support."
        )
        if len(found) > len(rows):
            note += f" These are the {len(rows)} most frequent of {len(found):,} labels."
        title = f"{study.titles[study.featured]} on each label of {block_title(*block)}"
        header = ["Label", "Positives", "Support", *_SCORES.values()]
        yield Table(f"labels_{slug(block[0])}", title, header, rows, note=note)


def frequency_tables(study: StudyResults, labels: pd.DataFrame) -> Iterator[Table]:
    """F1 and AUC on the more frequent and on the rarer half of each block's labels."""
    if labels.empty:
        return
    frequencies = labels.groupby([*BLOCK, "method"])["positives"]
    # Equally frequent labels stay together.
    labels = labels.assign(rare=frequencies.rank() <= (frequencies.transform("size") + 1) / 2)
    names = block_header(labels)
    failed = {block: runs["method"] for block, runs in study.failures.groupby(BLOCK)}
    note = (
        "The labels of a dataset are halved by their number of positives, whose range is given. "
        "A cell is the mean over the labels that have test positives."
    )
    for score in ("f1", "auc"):
        metric, rows = find_metric(f"macro_{score}"), []
        for (*block, rare), half in labels.groupby([*BLOCK, "rare"], sort=False):
            span = f"{half['positives'].min():,.0f} to {half['positives'].max():,.0f}"
            found = value_cells(study, half.groupby("method")[score].mean(), metric)
            found |= dict.fromkeys(failed.get(tuple(block), []), Cell(FAILED))
            group = cells("Rare" if rare else "Frequent", span)
            rows.append((block_cells(names, block) + group, found))
        title = f"{_SCORES[score]} ↑ on frequent and on rare labels"
        header = [*names, "Labels", "Positives"]
        yield methods_in_columns(study, f"frequent_rare_{score}", title, header, rows, note=note)
