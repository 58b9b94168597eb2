"""Discovered labels: how good they are beside the references, and what they look like."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns

from labelfold.report.study.discoveries import as_list, matched_name, ranked_discoveries
from labelfold.report.study.figures.canvas import INK, Drawing, label, method_styles, panel_grid
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import of_metric, overall_means
from labelfold.report.study.naming import block_title, slug
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK, INTACT

_MAX_IMAGES = 8


def against_references(study: StudyResults) -> Iterator[Drawing]:
    """Per measure of discovery, a bar for each discoverer and reference."""
    means = study.means.dropna(subset="mean")
    metrics = [metric for metric in study.measured(means) if metric.is_latent]
    if not metrics:
        return
    means = means[means["metric"].isin([metric.name for metric in metrics])]
    styles = method_styles(study, means["method"])
    order = list(styles)
    figure, axes = panel_grid(len(metrics), (4.4, 0.8 + 0.38 * len(order)), sharey=True)
    for ax, metric in zip(axes, metrics, strict=True):
        heights = overall_means(means, metric).reindex(order)
        colors = [styles[name].color for name in order]
        ax.barh(range(len(order)), heights, height=0.7, color=colors, alpha=0.75)
        blocks = of_metric(means, metric)
        rows = blocks["method"].map(order.index)
        sns.scatterplot(x=blocks["mean"], y=rows, color=INK, s=9, alpha=0.6, linewidth=0, ax=ax)
        ax.set(xlabel=label(metric.heading), ylabel="")
        ax.grid(visible=False, axis="y")
    axes[0].set_yticks(range(len(order)), [label(study.titles[name]) for name in order])
    axes[0].set_ylim(len(order) - 0.5, -0.5)
    caption = (
        "Discovery beside the references, which are grey. A bar is the mean, and a dot is one "
        "dataset in one setting."
    )
    yield Drawing(figure, Entry("discovery", "discovery", caption))


def label_images(study: StudyResults) -> Iterator[Drawing]:
    """Where rows are pictures: what each discovered label looks like, a line per method."""
    for block, found in ranked_discoveries(study).groupby(BLOCK, sort=False):
        found = found[found["image"].map(lambda image: bool(as_list(image)))]
        if len(found):
            yield _images(study, block, found.groupby("method").head(_MAX_IMAGES))


def _images(study: StudyResults, block: tuple[Any, ...], found: pd.DataFrame) -> Drawing:
    methods = list(found.groupby("method", sort=False))
    width = max(len(rows) for _, rows in methods)
    figure, axes = panel_grid(width * len(methods), (1.3, 1.5), max_columns=width)
    figure.set_figwidth(figure.get_figwidth() + 1.3)
    for ax in axes:
        ax.set(xticks=[], yticks=[], frame_on=False)
    for line, (method, rows) in enumerate(methods):
        title = label(study.titles[method], 18)
        axes[line * width].set_ylabel(title, rotation=0, ha="right", va="center")
        for ax, item in zip(axes[line * width :], rows.itertuples(), strict=False):
            ax.imshow(np.array([as_list(row) for row in item.image], dtype=float), cmap="Greys")
            name, score = matched_name(item), "" if pd.isna(item.f1) else f"\nF1 {item.f1:.2f}"
            ax.set_title(label(name, 16) + score if name else "no match", fontsize="small")
    dataset, share, condition, level = block
    subject = block_title(*block)
    caption = (
        f"The ink that each discovered label adds to a picture of {subject} (up to {_MAX_IMAGES} "
        "per method), under the hidden label that it matches best."
    )
    name = f"images_{slug(dataset)}_{100 * share:g}"
    if condition != INTACT["condition"]:
        name += f"_{condition}_{100 * level:g}"
    return Drawing(figure, Entry(name, "images", caption, subject))
