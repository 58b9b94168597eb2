"""Metrics against the level of a training condition."""

from collections.abc import Iterator

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.conditions import AXIS_TITLES, curves
from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    draw_curve,
    label,
    method_styles,
    panel_grid,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import of_metric, overall_means
from labelfold.report.study.naming import block_title, percent
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import INTACT


def condition_curves(study: StudyResults) -> Iterator[Drawing]:
    """Per kind of condition and metric, a panel for the mean over datasets and for each one."""
    for kind, means in curves(study):
        for metric in study.measured(means.dropna(subset="mean")):
            yield _curves(study, kind, of_metric(means, metric), metric)


def _curves(study: StudyResults, kind: str, means: pd.DataFrame, metric: Metric) -> Drawing:
    styles = method_styles(study, means.dropna(subset="mean")["method"])
    panels = []
    for share, rows in means.groupby("known_share"):
        if rows["dataset"].nunique() > 1:
            panels.append(("Mean over datasets", share, _overall(rows, metric)))
        panels += [(name, share, own) for name, own in rows.groupby("dataset", sort=False)]
    figure, axes = panel_grid(len(panels), (2.6, 2.2) if len(panels) > 2 else (3.6, 2.8))
    levels = sorted(means["x"].unique())
    for ax, (name, share, rows) in zip(axes, panels, strict=True):
        for method, style in styles.items():
            curve = rows[rows["method"] == method].set_index("x").reindex(levels)
            draw_curve(ax, levels, curve["mean"], curve["sd"], style)
        ax.set_title(label(block_title(name, share, *INTACT.values())))
        ax.set_xticks(levels, [percent(level) for level in levels], rotation=45 * (len(levels) > 6))
    figure.supxlabel(AXIS_TITLES[kind], fontsize="medium")
    figure.supylabel(label(metric.heading, 60), fontsize="medium")
    add_legend(figure, styles, study.titles)
    caption = f"{metric.title} on intact test rows, by the share of {AXIS_TITLES[kind].lower()}."
    if means["sd"].notna().any():
        caption += " Bands span one standard deviation over splits on each side of the mean."
    if means["failed"].any():
        caption += " A method has no point where it failed."
    return Drawing(figure, Entry(f"{kind}_{metric.name}", "conditions", caption, metric.name))


def _overall(means: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    levels = {x: overall_means(rows, metric) for x, rows in means.groupby("x")}
    return pd.concat(levels, names=["x", "method"]).reset_index(name="mean").assign(sd=0.0)
