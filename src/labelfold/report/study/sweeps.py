"""The results of a parameter sweep, one panel per varied parameter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labelfold.report.study.naming import slug
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK


@dataclass(frozen=True)
class Panel:
    """One parameter's curves.

    ``means`` has the study's columns, and series, value (as text) and position: the
    value as a number, or its place in the sweep if some value is no number. If a second parameter
    varies, ``by`` names it, and by_value and by_position are its like.
    """

    name: str
    parameter: str
    means: pd.DataFrame
    by: str


def panels(study: StudyResults) -> list[Panel]:
    """The panels that have results; none unless the study is a sweep."""
    if study.sweep is None or study.sweep.empty or study.means.empty:
        return []
    found = []
    for index, (_, settings) in enumerate(study.sweep.groupby("panel"), start=1):
        parameter, by = settings[["parameter", "by"]].iloc[0]
        values, others = settings["value"].map(_as_text), settings["by_value"].map(_as_text)
        settings = settings.assign(
            value=values,
            position=_positions(values),
            by_value=others,
            by_position=_positions(others),
            line=pd.factorize(settings["series"])[0],
        )
        rows = study.in_order(study.means.merge(settings), [*BLOCK, "line", "position"])
        if len(rows):
            found.append(Panel(f"sweep_{index}_{slug(parameter)}", parameter, rows, by))
    return found


def _positions(values: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(values, errors="coerce")
    return np.asarray(numbers if numbers.notna().all() else pd.factorize(values)[0])


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    # A frame stores None as NaN, and whole numbers as floats if any value is one.
    return "None" if pd.isna(value) else f"{value:.10g}"
