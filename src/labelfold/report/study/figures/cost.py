"""Quality against CPU time."""

from collections.abc import Iterator

import pandas as pd

from labelfold.report.study.costs import costs
from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    label,
    logarithmic_x,
    method_styles,
    panel_grid,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import first_settings, of_metric
from labelfold.report.study.naming import block_title
from labelfold.report.study.results import StudyResults


def quality_against_time(study: StudyResults) -> Iterator[Drawing]:
    """The main metric on each dataset, in its first setting."""
    points = study.means.merge(costs(study)).dropna(subset="mean")
    points = points[points["cpu_time"] > 0]
    if points.empty:
        return
    metric = study.measured(points)[0]
    blocks = list(first_settings(of_metric(points, metric)))
    points = pd.concat(rows for _, rows in blocks)
    styles = method_styles(study, points["method"])
    figure, axes = panel_grid(len(blocks), (2.6, 2.2) if len(blocks) > 2 else (3.6, 2.8))
    for ax, (block, rows) in zip(axes, blocks, strict=True):
        for point in rows.itertuples():
            style = styles[point.method]._asdict()
            if point.tuning_time > 0:
                times = [point.cpu_time, point.cpu_time + point.tuning_time]
                ax.plot(times, [point.mean] * 2, ":", markerfacecolor="white", **style)
            ax.plot(point.cpu_time, point.mean, **style)
        ax.set_title(label(block_title(*block)))
        ax.margins(y=0.1)
        logarithmic_x(ax)
    figure.supxlabel("CPU seconds", fontsize="medium")
    figure.supylabel(label(metric.heading, 60), fontsize="medium")
    add_legend(figure, styles, study.titles)
    caption = f"{metric.title} against the CPU time to fit and predict, as means over splits."
    if (points["tuning_time"] > 0).any():
        caption += " A hollow marker adds the time of tuning."
    yield Drawing(figure, Entry("quality_time", "cost", caption))
