"""Metrics against a swept parameter."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from labelfold.metrics.metric import Metric
from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    draw_curve,
    draw_dots,
    label,
    name_rows,
    panel_grid,
    row_height,
    row_offsets,
    series_styles,
    widen_by_names,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import of_metric
from labelfold.report.study.naming import block_title
from labelfold.report.study.results import StudyResults
from labelfold.report.study.sweeps import Panel, panels
from labelfold.stats.design import BLOCK


def sweeps(study: StudyResults) -> Iterator[Drawing]:
    """Per varied parameter, curves for each metric and block, and heat maps if two vary."""
    for panel in panels(study):
        is_numeric = pd.to_numeric(panel.means["value"], errors="coerce").notna().all()
        yield (_curves if is_numeric else _dots)(study, panel)
        if panel.by and panel.means["mean"].notna().any():
            yield _heat_maps(study, panel)


def _plots(study: StudyResults, panel: Panel) -> list[tuple[Any, Metric, pd.DataFrame]]:
    return [
        (block, metric, of_metric(rows, metric))
        for block, rows in panel.means.groupby(BLOCK, sort=False)
        for metric in study.measured(rows)
    ]


def _dots(study: StudyResults, panel: Panel) -> Drawing:
    """Named values, as in an ablation, have no order for a curve, and need room to be read."""
    styles, plots = series_styles(panel.means["series"].unique()), _plots(study, panel)
    names = list(panel.means.sort_values("position")["value"].unique())
    offsets = row_offsets(styles)
    size = (2.9, 0.9 + max(len(names) * row_height(names, len(styles)), 1.0))
    figure, axes = panel_grid(len(plots), size, max_columns=3, sharey=True)
    for ax, (block, metric, rows) in zip(axes, plots, strict=True):
        for series, dots in rows.groupby("series", sort=False):
            y = dots["value"].map(names.index).to_numpy() + offsets[series]
            draw_dots(ax, y, dots["mean"], dots["sd"], styles[series])
        name_rows(ax, names)
        ax.set(xlabel=label(metric.heading), title=label(block_title(*block)))
    axes[0].set_ylabel(label(panel.parameter))
    widen_by_names(figure, axes[0])
    if list(styles) != [""]:
        add_legend(figure, styles, {series: series for series in styles})
    caption = (
        f"The effect of {panel.parameter}, on the test rows. Lines span one standard deviation "
        "over splits on each side of the mean."
    )
    return Drawing(figure, Entry(panel.name, "sweep", caption, panel.name))


def _curves(study: StudyResults, panel: Panel) -> Drawing:
    styles = series_styles(panel.means["series"].unique())
    plots = _plots(study, panel)
    figure, axes = panel_grid(len(plots), (3.2, 2.5), max_columns=3)
    for ax, (block, metric, rows) in zip(axes, plots, strict=True):
        for series, curve in rows.groupby("series", sort=False):
            draw_curve(ax, curve["position"], curve["mean"], curve["sd"], styles[series])
        _mark_values(ax, panel.means)
        ax.set(xlabel=label(panel.parameter), ylabel=label(metric.heading))
        ax.set_title(label(block_title(*block)))
    if list(styles) != [""]:
        add_legend(figure, styles, {series: series for series in styles})
    caption = (
        f"The effect of {panel.parameter}, on the test rows. Bands span one standard deviation "
        "over splits on each side of the mean. The vertical axes do not start at zero."
    )
    return Drawing(figure, Entry(panel.name, "sweep", caption, panel.name))


def _heat_maps(study: StudyResults, panel: Panel) -> Drawing:
    keys = [*BLOCK, "base"]
    plots = [
        (place, metric, of_metric(rows, metric))
        for place, rows in panel.means.groupby(keys, sort=False)
        for metric in study.measured(rows.dropna(subset="mean"))
    ]
    across = panel.means.sort_values("position")["value"].unique()
    upwards = panel.means.sort_values("by_position")["by_value"].unique()
    cell_width = 0.22 + 0.09 * study.style.decimals
    size = (max(3.0, 1.5 + cell_width * len(across)), 1.2 + 0.36 * len(upwards))
    figure, axes = panel_grid(len(plots), size, max_columns=3)
    for ax, ((*block, method), metric, rows) in zip(axes, plots, strict=True):
        table = rows.pivot(index="by_value", columns="value", values="mean")
        sns.heatmap(
            table.reindex(index=upwards[::-1], columns=across),
            cmap="crest" if metric.higher_is_better else "crest_r",
            annot=True,
            fmt=f".{study.style.decimals}f",
            annot_kws={"fontsize": "small"},
            cbar=False,
            xticklabels=[label(value, 14) for value in across],
            yticklabels=[label(value, 14) for value in upwards[::-1]],
            ax=ax,
        )
        ax.grid(visible=False)
        ax.tick_params(axis="y", rotation=0)
        ax.set(xlabel=label(panel.parameter), ylabel=label(panel.by))
        subject = f"{method}, " * (panel.means["base"].nunique() > 1) + block_title(*block)
        ax.set_title(f"{label(subject)}\n{label(metric.heading)}")
    caption = (
        f"The effect of {panel.parameter} and {panel.by} together, as means over splits on the "
        "test rows. Darker is better, on each map's own scale."
    )
    return Drawing(figure, Entry(f"{panel.name}_heatmap", "sweep", caption, panel.name))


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
