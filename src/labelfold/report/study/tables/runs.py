"""Tables about the runs: what they cost, how each method was treated, and which failed."""

from collections.abc import Iterator

import pandas as pd

from labelfold.report.study.costs import costs
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import block_cells, block_header, methods_in_columns
from labelfold.report.study.tables.model import FAILED, MISSING, Cell, Table, cells
from labelfold.stats.design import BLOCK

_COSTS = {
    "cpu_time": (
        "CPU seconds to fit and predict",
        "The mean over splits, without tuning and without compilation on first use.",
    ),
    "tuning_time": ("CPU seconds of tuning", "The mean over splits, for all folds and candidates."),
    "peak_memory": (
        "Peak memory in MB",
        "The most that a fit added to its process, which already held the data and the libraries.",
    ),
}


def cost_tables(study: StudyResults) -> Iterator[Table]:
    """Blocks by methods, for each kind of cost that was recorded."""
    spent, labels = costs(study), block_header(study.runs)
    failed = study.failures[[*BLOCK, "method"]].drop_duplicates()
    for name, (title, note) in _COSTS.items():
        known = spent[spent[name] > 0] if name == "tuning_time" else spent.dropna(subset=name)
        if known.empty:
            continue
        as_text = _megabytes if name == "peak_memory" else _seconds
        texts = [known.assign(text=known[name].map(as_text)), failed.assign(text=FAILED)]
        rows = [
            (block_cells(labels, block), dict(zip(g["method"], map(Cell, g["text"]), strict=True)))
            for block, g in study.in_order(pd.concat(texts), BLOCK).groupby(BLOCK, sort=False)
        ]
        table = methods_in_columns(study, name, title, labels, rows, note=note)
        # A sweep has many settings and few blocks.
        yield table if study.sweep is None else table.with_methods_in("rows")


def fairness_table(study: StudyResults) -> Table:
    """Each method's threshold rule and the size of its search."""
    runs = study.in_order(
        study.runs.dropna(subset=["candidates", "threshold"], how="all"), ["method"]
    )
    rows = []
    for method, own in runs.groupby("method", sort=False):
        rules = ", ".join(rule or "its own" for rule in sorted(set(own["threshold"].dropna())))
        search = [_span(own[column]) for column in ("candidates", "grid_size", "failed_candidates")]
        tuned = own["candidates"].any()
        untuned = ["elsewhere" if own["candidates"].isna().all() else "untuned", MISSING, MISSING]
        rows.append(cells(study.titles[method], rules or MISSING, *(search if tuned else untuned)))
    header = ["Method", "Threshold", "Candidates", "Grid size", "Failed candidates"]
    note = (
        "The threshold turns scores into labels. It is a fixed number, one tuned for F1 on "
        "held-out scores (global_f1), one for each label (per_label_f1), the same on the scores of "
        "the fitted rows (in_sample), or the method's own way to predict. Candidates are counted "
        "per split."
    )
    title = "Thresholds and tuning"
    return Table("fairness", title, header, rows, note=note, n_labels=2)


def failures_table(study: StudyResults) -> Table:
    """Why each marked cell failed."""
    labels, keys = block_header(study.runs), ["method", *BLOCK]
    n_splits = study.runs.groupby(keys).size()
    rows = [
        cells(study.titles[method])
        + block_cells(labels, block)
        + cells(f"{len(runs)} of {n_splits[method, *block]}", "; ".join(runs["failure"].unique()))
        for (method, *block), runs in study.failures.groupby(keys, sort=False)
    ]
    header = ["Method", *labels, "Splits", "Reason"]
    note = "A method that fails on one split has no result on that dataset in that setting."
    n_labels = len(labels) + 1
    return Table("failures", "Failures", header, rows, [], note, n_labels, ends_in_prose=True)


def _seconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.3f}"


def _megabytes(value: float) -> str:
    return f"{value:,.0f}" if value >= 1 else "<1"


def _span(counts: pd.Series) -> str:
    fewest, most = counts.fillna(0).min(), counts.fillna(0).max()
    return f"{most:,.0f}" if fewest == most else f"{fewest:,.0f} to {most:,.0f}"
