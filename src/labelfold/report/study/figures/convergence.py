"""The objective of iterative methods from one iteration to the next."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from labelfold.report.study.discoveries import as_list
from labelfold.report.study.figures.canvas import (
    Drawing,
    add_legend,
    label,
    panel_grid,
    series_styles,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.naming import setting_heading, slug
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK, SETTING


def convergence(study: StudyResults) -> Iterator[Drawing]:
    """Per method that records its objective, a panel for each dataset."""
    if "convergence" not in study.figures:
        return
    recorded = study.runs["objective"].map(lambda history: len(as_list(history)) > 1)
    runs = study.runs[recorded & study.runs["method"].isin(study.methods)]
    runs = study.in_order(runs, ["method", *BLOCK, "split"])
    for method, rows in runs.drop_duplicates(["method", *BLOCK]).groupby("method", sort=False):
        yield _curves(method, study.titles[method], rows)


def _curves(method: str, title: str, runs: pd.DataFrame) -> Drawing:
    runs = runs.assign(setting=[setting_heading(*each) for each in runs[SETTING].to_numpy()])
    styles = series_styles(runs["setting"].unique())
    # Each setting is tuned apart, and the chosen weights scale its objective.
    relative = len(styles) > 1
    datasets = list(runs.groupby("dataset", sort=False))
    figure, axes = panel_grid(len(datasets), (2.5, 1.9) if len(datasets) > 2 else (3.6, 2.5))
    for ax, (dataset, rows) in zip(axes, datasets, strict=True):
        for run in rows.itertuples():
            steps = range(1, len(run.objective) + 1)
            style = styles[run.setting]._asdict()
            values = np.divide(run.objective, (abs(run.objective[0]) or 1) if relative else 1)
            ax.plot(steps, values, markersize=3, markevery=len(steps) // 30 + 1, **style)
        ax.set_title(label(dataset))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.locator_params(axis="y", nbins=4)
    figure.supxlabel("Iteration", fontsize="medium")
    figure.supylabel("Objective / its first value" if relative else "Objective", fontsize="medium")
    if relative:
        add_legend(figure, styles, {setting: setting for setting in styles})
    caption = f"The objective of {title} on the first split, as recorded. It need not always fall."
    return Drawing(figure, Entry(f"convergence_{slug(method)}", "convergence", caption))
