"""The control's gain over each rival against the imbalance of a label."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from labelfold.report.study.figures.canvas import (
    INK,
    Drawing,
    add_legend,
    label,
    logarithmic_x,
    method_styles,
    panel_grid,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.naming import block_title
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK

_N_BINS = 5


def imbalance_gain(study: StudyResults) -> Iterator[Drawing]:
    """The labels of all datasets together, then each dataset's."""
    if "imbalance_gain" not in study.figures:
        return
    gains, name = label_gains(study, study.featured), study.titles[study.featured]
    if gains.empty:
        return
    panels = [(block_title(*block), rows) for block, rows in gains.groupby(BLOCK, sort=False)]
    if len(panels) > 1:
        panels.insert(0, ("All datasets", gains))
    styles = method_styles(study, gains["method"])
    figure, axes = panel_grid(len(panels), (2.5, 2.2) if len(panels) > 2 else (4, 3))
    for ax, (title, rows) in zip(axes, panels, strict=True):
        ax.axhline(0, color=INK, linewidth=0.8)
        for method, curve in binned(rows).groupby("method"):
            ax.plot(curve["ratio"], curve["gain"], markersize=4, **styles[method]._asdict())
        ax.set_title(label(title))
        logarithmic_x(ax)
    figure.supxlabel("Imbalance ratio of the label", fontsize="medium")
    figure.supylabel(f"Gain in F1 of {label(name)}", fontsize="medium")
    add_legend(figure, styles, study.titles)
    caption = (
        f"The F1 of {name} minus that of each rival. Labels are sorted by imbalance "
        f"into up to {_N_BINS} groups of equal size; a point is a group's mean gain at its median "
        f"ratio. Above the line, {name} is better."
    )
    yield Drawing(figure, Entry("imbalance_gain", "imbalance", caption))


def label_gains(study: StudyResults, control: str) -> pd.DataFrame:
    """Per label and rival, the ratio and the control's lead in F1, as means over splits."""
    rows = study.unfailed(study.labels[study.labels["method"].isin(study.methods)])
    keys = [*BLOCK, "split", "label"]
    own = rows.loc[rows["method"] == control, [*keys, "f1"]]
    pairs = rows[rows["method"] != control].merge(own, on=keys, suffixes=("", "_control"))
    pairs = pairs.assign(gain=pairs["f1_control"] - pairs["f1"], ratio=pairs["imbalance_ratio"])
    pairs = pairs[np.isfinite(pairs[["gain", "ratio"]].astype(float)).all(axis=1)]
    gains = pairs.groupby([*BLOCK, "label", "method"])[["ratio", "gain"]].mean()
    return study.in_order(gains.reset_index(), BLOCK)


def binned(gains: pd.DataFrame) -> pd.DataFrame:
    """Per rival and group of equally many labels, the median ratio and the mean gain."""
    bins = np.ceil(gains.groupby("method")["ratio"].rank(pct=True) * _N_BINS - 1e-9).rename("bin")
    curves = gains.groupby(["method", bins]).agg(ratio=("ratio", "median"), gain=("gain", "mean"))
    return curves.reset_index()
