"""One metric on every dataset."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    label,
    method_styles,
    panel_grid,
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
    rows = {dataset: index for index, dataset in enumerate(means["dataset"].unique())}
    offsets = dict(zip(styles, np.linspace(-0.45, 0.45, len(styles) + 2)[1:-1], strict=True))
    settings = list(study.in_order(means, SETTING).groupby(SETTING, sort=False))
    size = (max(2.9, 5.5 / len(settings)), 0.9 + len(rows) * (0.15 + 0.05 * len(styles)))
    figure, axes = panel_grid(len(settings), size, sharex=True, sharey=True)
    for ax, (setting, panel) in zip(axes, settings, strict=True):
        for method, dots in panel.groupby("method"):
            y = dots["dataset"].map(rows).to_numpy() + offsets[method]
            x, sd = dots["mean"].to_numpy(), dots["sd"].fillna(0).to_numpy()
            ax.hlines(y, x - sd, x + sd, color=styles[method].color, linewidth=1)
            ax.plot(x, y, linestyle="", markersize=4, **styles[method]._asdict())
        for row in range(0, len(rows), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#f3f5f8", linewidth=0, zorder=0)
        ax.grid(visible=False, axis="y")
        ax.locator_params(axis="x", nbins=5)
        title = setting_heading(*setting) if len(settings) > 1 else setting_title(*setting)
        ax.set(xlabel=label(metric.heading), title=title)
    axes[0].set_yticks(range(len(rows)), [label(dataset) for dataset in rows])
    axes[0].set_ylim(len(rows) - 0.5, -0.5)
    add_legend(figure, styles, study.titles)
    caption = f"{metric.title} on each dataset."
    if means["sd"].notna().any():
        caption += " Lines span one standard deviation over splits on each side of the mean."
    return Drawing(figure, Entry(metric.name, "overview", caption, metric.name))
