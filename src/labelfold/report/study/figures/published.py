"""Our means against published ones."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns

from labelfold.report.study.agreement import TOLERANCE, beside_published
from labelfold.report.study.figures.canvas import (
    GREY,
    Drawing,
    add_legend,
    method_styles,
    panel_grid,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import measured
from labelfold.report.study.naming import method_titles, metric_heading
from labelfold.report.study.results import StudyResults


def published_scatter(study: StudyResults, means: pd.DataFrame) -> Iterator[Drawing]:
    """A panel per metric, with a point per published cell."""
    pairs = beside_published(study, means)
    if pairs.empty:
        return
    styles = {m: style for m, style in method_styles(study).items() if m in set(pairs["method"])}
    metrics = measured(study, pairs)
    figure, axes = panel_grid(len(metrics), (2.6, 2.6) if len(metrics) > 2 else (3.8, 3.8))
    for ax, metric in zip(axes, metrics, strict=True):
        rows = pairs[pairs["metric"] == metric]
        values = rows[["mean", "published"]].to_numpy(float)
        low, high = limits = (values.min() - 2 * TOLERANCE, values.max() + 2 * TOLERANCE)
        below, above = ([low + shift, high + shift] for shift in (-TOLERANCE, TOLERANCE))
        ax.fill_between(limits, below, above, color=GREY, alpha=0.2, linewidth=0)
        ax.plot(limits, limits, color=GREY, linewidth=0.8)
        sns.scatterplot(
            rows,
            x="published",
            y="mean",
            hue="method",
            style="method",
            palette={name: style.color for name, style in styles.items()},
            markers={name: style.marker for name, style in styles.items()},
            s=18,
            linewidth=0.3,
            legend=False,
            zorder=3,
            ax=ax,
        )
        ax.set(xlim=limits, ylim=limits, xlabel="Published", ylabel="Ours")
        ax.set_title(metric_heading(metric))
        ax.locator_params(nbins=5)
    add_legend(figure, styles, method_titles(study))
    caption = (
        "Each point is one method on one dataset and known share. Within the grey band, our mean "
        f"and the published one differ by at most {TOLERANCE}."
    )
    yield Drawing(figure, Entry("published", "published", caption))
