from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from labelfold.report.study.figures import write_figures
from labelfold.report.study.figures.conditions import condition_curves
from labelfold.report.study.figures.cost import quality_against_time
from labelfold.report.study.figures.critical_difference import joined_groups
from labelfold.report.study.figures.imbalance import binned, label_gains
from labelfold.report.study.figures.overview import overviews
from labelfold.report.study.figures.sweep import sweeps
from tests.report.studies import bare_study, damaged_study, make_study, sweep_study


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ({"different": []}, [("a", "d")]),
        ({"different": ["ac", "ad"]}, [("a", "b"), ("b", "d")]),
        ({"different": ["ab", "ac", "ad", "bd"]}, [("b", "c"), ("c", "d")]),
        ({"different": ["bc"]}, [("a", "b"), ("c", "d")]),
        ({"different": ["bd"], "control": "b"}, [("a", "c")]),
        ({"different": ["ab", "ac", "ad"], "control": "a"}, []),
    ],
)
def test_a_bar_never_joins_methods_that_differ(outcome, expected):
    assert joined_groups(list("abcd"), outcome) == expected


def test_the_gain_is_the_controls_lead_per_group_of_labels():
    curves = binned(label_gains(make_study(datasets=["d0"]), "c"))
    against_a = curves[curves["method"] == "a"]
    assert against_a["ratio"].tolist() == [2.5, 8.5, 14.5, 20.5, 26.5]
    assert against_a["gain"].tolist() == pytest.approx([0.01, 0.05, 0.09, 0.13, 0.17])


def test_the_overview_puts_each_mean_on_its_datasets_row():
    study = make_study(datasets=["z", "y"])
    (ax,) = next(overviews(study)).figure.axes
    names = [tick.get_text() for tick in ax.get_yticklabels()]
    dots = {round(x, 3): names[round(y)] for line in ax.lines for x, y in line.get_xydata()}
    assert dots == {0.001: "z", 0.101: "z", 0.201: "z", 0.011: "y", 0.111: "y", 0.211: "y"}


def test_a_sweep_over_powers_is_drawn_in_order_on_a_log_scale():
    study = sweep_study()
    ax = next(sweeps(study)).figure.axes[0]
    assert ax.get_xscale() == "log"
    assert ax.lines[0].get_xydata().round(3).tolist() == [[0.1, 0.101], [1, 0.201], [100, 0.001]]


def test_a_heat_map_puts_each_mean_at_its_two_values():
    _, heat, _ = sweeps(sweep_study())
    ax = heat.figure.axes[0]
    across, up = ([t.get_text() for t in ts] for ts in (ax.get_xticklabels(), ax.get_yticklabels()))
    found = {(across[int(t.get_position()[0])], up[int(t.get_position()[1])]): t for t in ax.texts}
    expected = {("100", "1"): 0.001, ("0.1", "1"): 0.101, ("1", "1"): 0.201, ("0.1", "2"): 0.301}
    assert {place: float(text.get_text()) for place, text in found.items()} == expected


def test_each_curve_starts_from_the_intact_data_and_skips_failures():
    missing, rows = condition_curves(damaged_study(datasets=["d0", "d1"], failing=[("b", "d1")]))
    overall, first, _ = missing.figure.axes
    expected = [[0, 0.206], [0.3, 0.176], [0.6, 0.146]]
    assert overall.lines[2].get_xydata().round(3).tolist() == expected
    assert np.isnan(overall.lines[1].get_ydata()).all()
    assert first.lines[1].get_ydata().round(3).tolist() == [0.101, 0.071, 0.041]
    assert rows.figure.axes[1].lines[0].get_xydata().round(3).tolist() == [
        [0.5, -0.049],
        [1, 0.001],
    ]


def test_quality_is_drawn_against_time_with_and_without_tuning():
    (ax,) = next(quality_against_time(make_study(datasets=["d0"]))).figure.axes
    points = {tuple(point) for line in ax.lines for point in line.get_xydata().round(3)}
    assert points == {(0.1, 0.001), (1, 0.101), (10, 0.201), (310, 0.201)}


def test_equal_results_give_equal_files(tmp_path):
    for name in ("first", "second"):
        write_figures(bare_study(), tmp_path / name)
    first, second = ({p.name: p.read_bytes() for p in d.iterdir()} for d in tmp_path.iterdir())
    assert set(first) == {"macro_f1.png", "macro_f1.pdf", "figures.json"}
    assert first == second


@pytest.mark.parametrize("as_sweep", [False, True])
def test_an_ablation_has_room_for_its_plot_and_its_names(as_sweep):
    names = ["full", "no graph", "no label smoothing, no graph, and no intercept either", "x", "y"]
    study = make_study(methods=names, datasets=["d0"], metrics=["macro_f1"])
    if as_sweep:
        sweep = sweep_study().sweep.head(5).assign(method=names, value=names, panel=0, series="")
        study = replace(study, sweep=sweep.assign(by="", by_value=None))
    figure = next((sweeps if as_sweep else overviews)(study)).figure
    figure.draw_without_rendering()
    (ax,) = figure.axes
    assert min(ax.get_window_extent().size) / figure.dpi > 1.8
    boxes = [tick.get_window_extent() for tick in ax.get_yticklabels()]
    assert len(boxes) == 5
    assert not any(one.overlaps(other) for one, other in pairwise(boxes))
    assert [x for line in ax.lines for x in line.get_xdata()] == pytest.approx(
        [0.001, 0.101, 0.201, 0.301, 0.401]
    )
