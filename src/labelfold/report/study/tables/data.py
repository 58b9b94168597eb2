"""Tables about the data: its characteristics, and what the metrics left out of it."""

import pandas as pd

from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import block_cells, block_header
from labelfold.report.study.tables.model import MISSING, Table, cells, number
from labelfold.stats.design import BLOCK

_CHARACTERISTICS = {
    "instances": ("Rows", ",.0f"),
    "features": ("Features", ",.0f"),
    "labels": ("Labels", ",.0f"),
    "cardinality": ("Cardinality", ".2f"),
    "density": ("Density", ".3f"),
    "distinct_label_sets": ("Distinct label sets", ",.0f"),
    "imbalance_min": ("Least imbalance", ",.1f"),
    "imbalance_mean": ("Mean imbalance", ",.1f"),
    "imbalance_max": ("Greatest imbalance", ",.1f"),
}


def dataset_table(study: StudyResults) -> Table:
    """The size and label statistics of each dataset."""
    rows = [
        cells(row["dataset"], *(number(row[key], s) for key, (_, s) in _CHARACTERISTICS.items()))
        for row in study.datasets.to_dict("records")
    ]
    note = (
        "Cardinality is the mean number of labels in a row, and density is that as a share of the "
        "labels. A label's imbalance is its larger class over its smaller; the mean is harmonic."
    )
    header = ["Dataset", *(title for title, _ in _CHARACTERISTICS.values())]
    if study.datasets["near_duplicates"].notna().any():
        header.append("Near-duplicates")
        note += " Near-duplicates are the first split's test texts that have one in training."
        counts = study.datasets[["near_duplicates", "test_rows"]].to_numpy()
        for row, (found, total) in zip(rows, counts, strict=True):
            row += cells(MISSING if pd.isna(found) else f"{found:,.0f} of {total:,.0f}")
    return Table("datasets", "Datasets", header, rows, note=note)


def omissions_table(study: StudyResults) -> Table:
    """Per block and metric, the test rows or labels that were left out. No row if none was."""
    title = "What the metrics left out"
    if not study.omissions["count"].any():
        return Table("omissions", title, [], [])
    keys = [*BLOCK, "metric", "unit"]
    means = study.omissions.groupby(keys)[["count", "total"]].mean().reset_index()
    means = study.in_order(means, keys)
    texts = {
        tuple(row[key] for key in keys[:-1]): f"{row['count'] / row['total']:.1%}"
        for row in means.to_dict("records")
    }
    affected = means[means["count"] > 0]
    units = dict(zip(affected["metric"], affected["unit"], strict=True))
    labels = block_header(means)
    rows = [
        block_cells(labels, block) + cells(*(texts.get((*block, m), "") for m in units))
        for block in affected[BLOCK].drop_duplicates().itertuples(index=False)
    ]
    header = labels + [f"{study.measures[m].title} ({unit})" for m, unit in units.items()]
    note = (
        "The share of test rows or of labels, as a mean over splits and methods. Metrics and "
        "datasets with nothing left out are not listed."
    )
    return Table("omissions", title, header, rows, note=note, n_labels=len(labels))
