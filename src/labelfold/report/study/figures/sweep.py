"""Metrics against a swept parameter."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    label,
    panel_grid,
    series_styles,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import of_metric
from labelfold.report.study.naming import block_title
from labelfold.report.study.results import BLOCK, StudyResults
from labelfold.report.study.sweeps import Panel, panels


def sweeps(study: StudyResults) -> Iterator[Drawing]:
    """Per varied parameter, a plot for each metric and block."""
    for panel in panels(study):
        yield _curves(study, panel)


def _curves(study: StudyResults, panel: Panel) -> Drawing:
    styles = series_styles(panel.means["series"].unique())
    plots = [
        (block, metric, of_metric(rows, metric))
        for block, rows in panel.means.groupby(BLOCK, sort=False)
        for metric in study.measured(rows)
    ]
    figure, axes = panel_grid(len(plots), (3.2, 2.5), max_columns=3)
    for ax, (block, metric, rows) in zip(axes, plots, strict=True):
        for series, curve in rows.groupby("series", sort=False):
            x, y, sd = curve["position"], curve["mean"], curve["sd"].fillna(0)
            ax.fill_between(x, y - sd, y + sd, color=styles[series].color, alpha=0.12, linewidth=0)
            ax.plot(x, y, markersize=4, **styles[series]._asdict())
        _mark_values(ax, panel.means)
        ax.set(xlabel=label(panel.parameter), ylabel=metric.heading)
        ax.set_title(label(block_title(*block)))
    if list(styles) != [""]:
        add_legend(figure, styles, {series: series for series in styles})
    caption = (
        f"The effect of {panel.parameter}, on the test rows. Bands span one standard deviation "
        "over splits on each side of the mean. The vertical axes do not start at zero."
    )
    return Drawing(figure, Entry(panel.name, "sweep", caption, panel.name))


def _mark_values(ax: Axes, means: pd.DataFrame) -> None:
    """Put a tick at each value, on a logarithmic scale if that spaces them more evenly."""
    ticks = means.drop_duplicates("position").sort_values("position")
    positions = ticks["position"].to_numpy(float)
    if len(positions) > 2 and positions[0] > 0:
        linear, logarithmic = np.diff(positions), np.diff(np.log(positions))
        if logarithmic.std() / logarithmic.mean() < linear.std() / linear.mean():
            ax.set_xscale("log")
            ax.minorticks_off()
    crowded = ticks["value"].str.len().max() * len(ticks) > 28
    ax.set_xticks(positions, [label(value, 14) for value in ticks["value"]], rotation=45 * crowded)
