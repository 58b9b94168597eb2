"""The look that all figures share: theme, colours, grids of panels, legends and saving."""

import math
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from labelfold.files import atomic_path
from labelfold.report.escaping import figure_text, one_line
from labelfold.report.study.gallery import PNG_DPI, Entry
from labelfold.report.study.results import StudyResults

INK = "#1c2430"
GREY = "#8a93a0"
# Tried in turn, if installed, for the scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Arial Unicode MS",
    "Microsoft YaHei",
)


class Drawing(NamedTuple):
    """A figure, and how it is listed."""

    figure: Figure
    entry: Entry


class Style(NamedTuple):
    """How one series is told from the others, in colour and in print."""

    color: Any
    marker: str


def theme() -> AbstractContextManager[None]:
    """Our style, without changing that of a program which calls us."""
    installed = set(font_manager.get_font_names())
    ours = {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "grid.color": "#e6e9ee",
        # Publishers refuse the Type 3 fonts that are the default.
        "pdf.fonttype": 42,
        "text.usetex": False,
    }
    return matplotlib.rc_context(sns.axes_style("whitegrid") | sns.plotting_context("paper") | ours)


def series_styles(names: Iterable[str]) -> dict[str, Style]:
    """A colour and a marker for each name."""
    # Grey is for references, and the pale colours are hard to see as thin lines.
    bright, dark = sns.color_palette("colorblind"), sns.color_palette("dark")
    colors = [*bright[:6], dark[4], dark[2], bright[9], dark[3]]
    return dict(zip(names, map(Style, cycle(colors), cycle("osD^vP<>hp*")), strict=False))


def method_styles(study: StudyResults, methods: Iterable[str]) -> dict[str, Style]:
    """The styles of ``methods``, the same in all figures of a study. References are grey."""
    greys = (Style(GREY, marker) for marker in cycle("Xd*H."))
    styles = series_styles(study.methods) | dict(zip(study.references, greys, strict=False))
    return {name: styles[name] for name in sorted(set(methods), key=list(styles).index)}


def panel_grid(
    n_panels: int, size: tuple[float, float], max_columns: int = 4, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with so many panels, each of ``size`` inches, in rows that are evenly filled."""
    n_rows = math.ceil(n_panels / max_columns)
    n_columns = math.ceil(n_panels / n_rows)
    figure = Figure((size[0] * n_columns, size[1] * n_rows), dpi=PNG_DPI, layout="constrained")
    FigureCanvasAgg(figure)
    axes = list(figure.subplots(n_rows, n_columns, squeeze=False, **shared).flat)
    for unused in axes[n_panels:]:
        unused.remove()
    return figure, axes[:n_panels]


def label(text: str, width: int = 32) -> str:
    """A user's text, wrapped so that it cannot crowd out the plot."""
    lines = textwrap.wrap(one_line(text), width, max_lines=3, placeholder="…")
    return "\n".join(map(figure_text, lines))


def draw_curve(ax: Axes, x: Any, mean: pd.Series, sd: pd.Series, style: Style) -> None:
    """A line in a band of one standard deviation, with a gap where the mean is missing."""
    spread = sd.fillna(0)
    ax.fill_between(x, mean - spread, mean + spread, color=style.color, alpha=0.12, linewidth=0)
    ax.plot(x, mean, markersize=4, **style._asdict())


def draw_dots(ax: Axes, y: Any, mean: pd.Series, sd: pd.Series, style: Style) -> None:
    """A dot for each mean, on a line of one standard deviation to each side."""
    x, spread = mean.to_numpy(), sd.fillna(0).to_numpy()
    ax.hlines(y, x - spread, x + spread, color=style.color, linewidth=1)
    ax.plot(x, y, linestyle="", markersize=4, **style._asdict())


def row_offsets(names: Collection[str]) -> dict[str, float]:
    """Where each series stands within a row of dots."""
    return dict(zip(names, np.linspace(-0.45, 0.45, len(names) + 2)[1:-1], strict=True))


def row_height(names: Iterable[str], n_series: int) -> float:
    """The inches that a row of dots needs, for its series and for the longest name."""
    lines = max(label(name).count("\n") + 1 for name in names)
    return max(0.15 + 0.05 * n_series, 0.1 + 0.16 * lines)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Shade every other row of dots, and name them from the top."""
    for row in range(0, len(names), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="#f3f5f8", linewidth=0, zorder=0)
    ax.grid(visible=False, axis="y")
    ax.locator_params(axis="x", nbins=5)
    ax.set_yticks(range(len(names)), [label(name) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)


def widen_by_names(figure: Figure, ax: Axes) -> None:
    """Add the room that the names of the rows take, which the plots would otherwise lose."""
    width = max(tick.get_window_extent().width for tick in ax.get_yticklabels())
    figure.set_figwidth(figure.get_figwidth() + width / figure.dpi)


def logarithmic_x(ax: Axes) -> None:
    """Put what is drawn on a logarithmic axis with a few round ticks."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    # A span of 6 holds two round ticks. With fewer, Matplotlib crowds the axis with its own.
    margin = max(1.3, math.sqrt(6 * low / high))
    ax.set_xlim(low / margin, high * margin)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 60 else (1,)))
    ax.xaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())


def add_legend(figure: Figure, styles: Mapping[str, Style], titles: Mapping[str, str]) -> None:
    """Widen the figure by a legend of ``styles``."""
    handles = [Line2D([], [], linestyle="", **style._asdict()) for style in styles.values()]
    labels = [label(titles[name], 26) for name in styles]
    box = figure.legend(handles, labels, loc="outside right upper", frameon=False)
    width, height = (pixels / figure.dpi for pixels in box.get_window_extent().size)
    figure.set_size_inches(figure.get_figwidth() + width, max(figure.get_figheight(), height + 0.2))


def save(drawing: Drawing, directory: Path) -> None:
    """Write the PNG and the PDF. Equal results give equal bytes."""
    figure = drawing.figure
    # Laying out takes as long as drawing, so it is done once for both files.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    for suffix, metadata in (("png", {"Software": None}), ("pdf", {"CreationDate": None})):
        with atomic_path(directory / f"{drawing.entry.name}.{suffix}") as partial:
            figure.savefig(partial, dpi=PNG_DPI, metadata=metadata)
