"""The tables of means: one per metric, the summary of all, and one per training condition."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.captions import TTest, conventions, t_test
from labelfold.report.study.conditions import AXIS_TITLES, curves
from labelfold.report.study.means import failed_methods, of_metric, overall_means
from labelfold.report.study.naming import counted, percent
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import (
    block_cells,
    block_header,
    methods_by_metrics,
    methods_in_columns,
)
from labelfold.report.study.tables.model import FAILED, Cell, Table, cells, mean_text, number
from labelfold.stats.design import BLOCK, SETTING
from labelfold.stats.ranks import DECIMALS

_MARKS = {"win": "●", "loss": "○"}
_REFERENCE_NOTE = "References only show the scale: they are never marked best and enter no test."
_FAILED_NOTE = "A method ranks last where it failed, and has no overall mean."


def metric_table(study: StudyResults, metric: Metric) -> Table:
    """Blocks by methods as mean ± sd, above the overall mean and what the tests found."""
    means = of_metric(study.means, metric)
    comparison = study.comparisons.get(metric.name, {})
    paired = t_test(comparison)
    marks = {
        tuple(cell[key] for key in (*BLOCK, "method")): _MARKS.get(cell["outcome"], "")
        for cell in (paired.cells if paired else [])
    }
    labels = block_header(study.means)
    rows = []
    for block, group in means.groupby(BLOCK, sort=False):
        found = _mean_cells(study, group.set_index("method"), metric)
        marked = {m: replace(c, mark=marks.get((*block, m), "")) for m, c in found.items()}
        rows.append((block_cells(labels, block), marked))

    footer = {}
    if len(rows) > 1:
        footer["Mean"] = _overall_cells(study, means, metric)
        if scopes := comparison.get("scopes"):
            footer["Average rank"] = rank_cells(scopes[0]["average_ranks"])
    if paired:
        footer["Win/tie/loss"] = count_cells(paired)
    note = _metric_note(study, means, paired)
    return methods_in_columns(study, metric.name, metric.heading, labels, rows, footer, note)


def summary_table(study: StudyResults, metrics: list[Metric], subject: str = "Summary") -> Table:
    """Methods by ``metrics``, each the mean over all blocks."""
    means = study.means[study.means["metric"].isin([metric.name for metric in metrics])]
    title = f"{subject}: mean over {counted(means['dataset'].nunique(), 'dataset')}"
    if (n_settings := len(means[SETTING].drop_duplicates())) > 1:
        noun = "settings" if "Training" in block_header(means) else "known shares"
        title += f" and {n_settings} {noun}"
    columns = {metric.name: _overall_cells(study, means, metric) for metric in metrics}
    return methods_by_metrics(study, "summary", title, columns, " ".join(_notes(study, means)))


def summary_by_kind(study: StudyResults) -> list[Table]:
    """The summary in two parts, as known and discovered labels have different rows."""
    return [
        summary_table(study, metrics, kind)
        for kind, latent in (("Known labels", False), ("Discovered labels", True))
        if (metrics := [m for m in study.measured(study.means) if m.is_latent == latent])
    ]


def condition_tables(study: StudyResults, metric: Metric) -> Iterator[Table]:
    """Per kind of training condition, its levels by methods as means over the datasets."""
    for kind, means in curves(study):
        means = of_metric(means, metric)
        labels = [*["Known"] * int((means["known_share"] < 1).any()), AXIS_TITLES[kind]]
        rows = [
            (cells(*map(percent, place))[-len(labels) :], _overall_cells(study, group, metric))
            for place, group in means.groupby(["known_share", "x"])
        ]
        title = f"{metric.heading}: mean over {counted(means['dataset'].nunique(), 'dataset')}"
        note = " ".join(["The test rows are intact at every level.", *_notes(study, means)])
        yield methods_in_columns(study, f"{kind}_{metric.name}", title, labels, rows, note=note)


def best_methods(study: StudyResults, values: pd.Series, metric: Metric) -> list[str]:
    """The methods whose value is best as printed. Without a rival, none is."""
    rivals = {
        name: float(f"{value:.{study.style.decimals}f}")
        for name, value in values.items()
        if name in study.methods and pd.notna(value)
    }
    if len(rivals) < 2:
        return []
    best = (max if metric.higher_is_better else min)(rivals.values())
    return [name for name, value in rivals.items() if value == best]


def value_cells(study: StudyResults, values: pd.Series, metric: Metric) -> dict[str, Cell]:
    """A number for each method, with the best marked."""
    best, spec = best_methods(study, values, metric), f".{study.style.decimals}f"
    return {name: Cell(number(value, spec), name in best) for name, value in values.items()}


def rank_cells(ranks: Mapping[str, float]) -> dict[str, Cell]:
    """Average ranks, with the lowest marked."""
    return {name: Cell(f"{rank:.2f}", rank == min(ranks.values())) for name, rank in ranks.items()}


def count_cells(paired: TTest) -> dict[str, Cell]:
    """The control's wins, ties and losses against each other method."""
    return {name: Cell("{win}/{tie}/{loss}".format(**n)) for name, n in paired.counts.items()}


def _mean_cells(study: StudyResults, block: pd.DataFrame, metric: Metric) -> dict[str, Cell]:
    best = best_methods(study, block["mean"], metric)
    rivals = block.loc[block.index.isin(study.methods), "mean"].dropna()
    ranks = rivals.round(DECIMALS).rank(ascending=not metric.higher_is_better)
    shown = ranks.map(" ({:g})".format) if study.style.ranks and len(ranks) > 1 else {}
    return {
        name: Cell(mean_text(row, study.style.decimals) + shown.get(name, ""), name in best)
        for name, row in block.to_dict("index").items()
    }


def _overall_cells(study: StudyResults, means: pd.DataFrame, metric: Metric) -> dict[str, Cell]:
    failed = dict.fromkeys(failed_methods(of_metric(means, metric)), Cell(FAILED))
    return value_cells(study, overall_means(means, metric), metric) | failed


def _notes(study: StudyResults, means: pd.DataFrame) -> Iterator[str]:
    yield from conventions(study, study.measured(means))
    if means["failed"].any():
        yield _FAILED_NOTE
    if means["method"].isin(study.references).any():
        yield _REFERENCE_NOTE


def _metric_note(study: StudyResults, means: pd.DataFrame, paired: TTest | None) -> str:
    counts = means.loc[~means["failed"], "splits"]
    fewest, most = counts.min(), counts.max()
    fixed = study.runs["split"].astype(str).str.startswith("predefined")
    noun = "seed" if fixed.all() else "run" if fixed.any() else "split"
    splits = counted(most, noun) if fewest == most else f"{fewest} to {most} {noun}s"
    sentences = [f"Mean ± standard deviation over {splits}." if most > 1 else "One split."]
    if study.style.ranks:
        sentences.append("Ranks, in brackets, are those of the unrounded means.")
    if paired:
        control = study.titles[paired.control]
        sentences.append(
            f"{control} is significantly better (●, a win) or worse (○, a loss) than the marked "
            f"method at the {percent(study.tests['alpha'])} level, by {paired.title}."
        )
    return " ".join([*sentences, *_notes(study, means)])
