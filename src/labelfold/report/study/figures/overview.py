"""One metric on every dataset."""

from collections.abc import Iterator

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    draw_dots,
    label,
    method_styles,
    name_rows,
    panel_grid,
    row_height,
    row_offsets,
    widen_by_names,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import of_metric
from labelfold.report.study.naming import setting_heading, setting_title
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import SETTING


def overviews(study: StudyResults) -> Iterator[Drawing]:
    """Per metric, a dot for each method on each dataset, with a panel per setting."""
    means = study.means.dropna(subset="mean")
    for metric in study.measured(means):
        yield _overview(study, of_metric(means, metric), metric)


def _overview(study: StudyResults, means: pd.DataFrame, metric: Metric) -> Drawing:
    styles = method_styles(study, means["method"])
    datasets = list(means["dataset"].unique())
    # On one dataset, as in an ablation, each method has a row.
    by_method = len(datasets) == 1
    key, rows = ("method", list(styles)) if by_method else ("dataset", datasets)
    names = [study.titles[method] for method in rows] if by_method else rows
    offsets = dict.fromkeys(styles, 0.0) if by_method else row_offsets(styles)
    settings = list(study.in_order(means, SETTING).groupby(SETTING, sort=False))
    height = len(rows) * row_height(names, 1 if by_method else len(styles))
    size = (max(2.9, (4.0 if by_method else 5.5) / len(settings)), 0.9 + max(height, 1.0))
    figure, axes = panel_grid(len(settings), size, sharex=True, sharey=True)
    for ax, (setting, panel) in zip(axes, settings, strict=True):
        for method, dots in panel.groupby("method"):
            y = dots[key].map(rows.index).to_numpy() + offsets[method]
            draw_dots(ax, y, dots["mean"], dots["sd"], styles[method])
        name_rows(ax, names)
        title = setting_heading(*setting) if len(settings) > 1 else setting_title(*setting)
        title = ", ".join(filter(None, [label(datasets[0]) * by_method, title]))
        ax.set(xlabel=label(metric.heading), title=title)
    if by_method:
        widen_by_names(figure, axes[0])
    else:
        add_legend(figure, styles, study.titles)
    caption = f"{metric.title} on each dataset."
    if means["sd"].notna().any():
        caption += " Lines span one standard deviation over splits on each side of the mean."
    return Drawing(figure, Entry(metric.name, "overview", caption, metric.name))
