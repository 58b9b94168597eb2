"""Critical-difference diagrams: average ranks, with bars joining what a test cannot tell apart."""

import math
from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labelfold.metrics.metric import Metric
from labelfold.report.study.figures.canvas import INK, Drawing, label, method_styles, panel_grid
from labelfold.report.study.gallery import Entry
from labelfold.report.study.naming import TEST_TITLES, percent, setting_heading
from labelfold.report.study.results import StudyResults
from labelfold.stats.blocks import WITH_CONTROL
from labelfold.stats.design import INTACT, SETTING

# Heights are in inches, downwards from the rank axis.
_ABOVE_AXIS, _BAR_STEP, _NAME_STEP = 0.55, 0.09, 0.2
# More numbers on the axis would touch.
_MAX_NUMBERS = 12


def critical_differences(study: StudyResults) -> Iterator[Drawing]:
    """Per metric and test, a diagram of all blocks, and one of each setting alone."""
    for name, comparison in study.comparisons.items():
        metric = study.measures[name]
        for test in TEST_TITLES:
            scopes = [scope for scope in comparison["scopes"] if test in scope]
            pooled = [scope for scope in scopes if scope["known_share"] is None]
            if pooled:
                entry = Entry(f"{test}_{name}", "ranks", _caption(study, metric, test), name)
                yield Drawing(_figure(study, pooled, test), entry)
            if each := scopes[len(pooled) :]:
                caption = f"{metric.title} in each setting, by {TEST_TITLES[test]}."
                damaged = any(scope["condition"] != INTACT["condition"] for scope in each)
                file = f"{test}_{name}_by_{'level' if damaged else 'share'}"
                entry = Entry(file, "ranks_by_setting", caption, name)
                yield Drawing(_figure(study, each, test), entry)


def joined_groups(order: list[str], outcome: dict[str, Any]) -> list[tuple[str, str]]:
    """The first and last method of each longest run in ``order`` that holds no different pair.

    A test against a control says nothing about other pairs, so it has the control's run only.
    """
    apart = {frozenset(pair) for pair in outcome["different"]}
    if "control" in outcome:
        near = [name for name in order if frozenset((name, outcome["control"])) not in apart]
        return [(near[0], near[-1])] if len(near) > 1 else []
    groups, reached = [], 0
    for start in range(len(order)):
        end = start + 1
        while end < len(order) and not any(pair <= set(order[start : end + 1]) for pair in apart):
            end += 1
        if end > max(reached, start + 1):
            groups.append((order[start], order[end - 1]))
            reached = end
    return groups


def _caption(study: StudyResults, metric: Metric, test: str) -> str:
    joined = "from the control (boxed)" if test in WITH_CONTROL else "apart"
    return (
        f"{metric.title}: average ranks, the best on the left. A bar joins methods that "
        f"{TEST_TITLES[test]} cannot tell {joined} at the {percent(study.tests['alpha'])} level."
    )


def _figure(study: StudyResults, scopes: list[dict[str, Any]], test: str) -> Figure:
    ranks = [dict(sorted(s["average_ranks"].items(), key=lambda item: item[1])) for s in scopes]
    groups = [joined_groups(list(r), s[test]) for r, s in zip(ranks, scopes, strict=True)]
    names_top = _BAR_STEP * (max(map(len, groups)) + 1.5)
    depth = names_top + _NAME_STEP * (math.ceil(len(ranks[0]) / 2) - 0.5)
    titled = scopes[0]["known_share"] is not None
    longest = max(len(label(study.titles[name], 60)) for name in ranks[0])
    size = (4.6 + 0.14 * longest, _ABOVE_AXIS + depth + 0.1 + 0.25 * titled)
    figure, axes = panel_grid(len(scopes), size, max_columns=1)
    for ax, scope, scope_ranks, bars in zip(axes, scopes, ranks, groups, strict=True):
        _draw_axis(ax, len(scope_ranks), scope[test].get("critical_difference"))
        _draw_methods(ax, study, scope_ranks, names_top, scope[test].get("control"))
        for level, (first, last) in enumerate(bars, start=1):
            ends = [scope_ranks[first], scope_ranks[last]]
            ax.plot(ends, [level * _BAR_STEP] * 2, color=INK, linewidth=3, solid_capstyle="round")
        ax.set_ylim(depth, -_ABOVE_AXIS)
        if titled:
            ax.set_title(setting_heading(*(scope[key] for key in SETTING)), fontsize="large")
    return figure


def _draw_axis(ax: Axes, n_methods: int, difference: float | None) -> None:
    ax.set_axis_off()
    ax.set_xlim(1 - 0.05 * n_methods, 1.05 * n_methods)
    ticks = range(1, n_methods + 1)
    ax.hlines(0, 1, n_methods, color=INK, linewidth=1)
    ax.vlines(ticks, 0, -0.05, color=INK, linewidth=1)
    for tick in ticks[:: math.ceil(n_methods / _MAX_NUMBERS)]:
        ax.text(tick, -0.08, str(tick), ha="center", va="bottom")
    if difference is not None:
        text = f"critical difference {difference:.2f}"
        if difference > n_methods - 1:
            text += ", wider than the axis"
        else:
            ax.plot([1, 1 + difference], [-0.32] * 2, "|-", color=INK, markeredgewidth=1.2)
        ax.text(1, -0.38, text, va="bottom")


def _draw_methods(
    ax: Axes, study: StudyResults, ranks: dict[str, float], top: float, control: str | None
) -> None:
    titles, styles = study.titles, method_styles(study, ranks)
    left, right = ax.get_xlim()
    for place, (name, rank) in enumerate(ranks.items()):
        on_left = place < len(ranks) / 2
        y = top + _NAME_STEP * (place if on_left else len(ranks) - 1 - place)
        edge = left if on_left else right
        ax.plot([rank, rank, edge], [0, y, y], color=styles[name].color, linewidth=1.3)
        ax.text(
            edge,
            y,
            f" {label(titles[name], 60)} ({rank:.2f}) ",
            ha="right" if on_left else "left",
            va="center",
            bbox={"fill": False, "edgecolor": INK, "pad": 1.5} if name == control else None,
        )
