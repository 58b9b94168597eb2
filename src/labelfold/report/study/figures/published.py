"""Our means against published ones."""

from collections.abc import Iterator

import seaborn as sns

from labelfold.report.study.agreement import TOLERANCE, beside_published
from labelfold.report.study.figures.canvas import (
    GREY,
    Drawing,
    add_legend,
    label,
    method_styles,
    panel_grid,
)
from labelfold.report.study.gallery import Entry
from labelfold.report.study.means import of_metric
from labelfold.report.study.results import StudyResults


def published_scatter(study: StudyResults) -> Iterator[Drawing]:
    """A panel per metric, with a point per published cell."""
    pairs = beside_published(study)
    if pairs.empty:
        return
    styles = method_styles(study, pairs["method"])
    metrics = study.measured(pairs)
    figure, axes = panel_grid(len(metrics), (2.6, 2.6) if len(metrics) > 2 else (3.8, 3.8))
    for ax, metric in zip(axes, metrics, strict=True):
        rows = of_metric(pairs, metric)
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
        ax.set_title(label(metric.heading))
        ax.locator_params(nbins=5)
    add_legend(figure, styles, study.titles)
    caption = (
        "Each point is one method on one dataset and known share. Within the grey band, our mean "
        f"and the published one differ by at most {TOLERANCE}."
    )
    yield Drawing(figure, Entry("published", "published", caption))
