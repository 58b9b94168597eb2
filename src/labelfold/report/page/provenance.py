"""What each run was: its settings, seed, code, library versions, time and convergence."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labelfold.report.means import BLOCK, in_study_order
from labelfold.report.naming import method_titles
from labelfold.report.study import StudyResults
from labelfold.report.tables.model import MISSING, Table, cells, number
from labelfold.report.tables.results import block_cells, block_header

_TIMES = {"tune_seconds": "Tune (s)", "fit_seconds": "Fit (s)", "predict_seconds": "Predict (s)"}
_FINGERPRINT_LENGTH = 12


@dataclass(frozen=True)
class MethodRuns:
    """A method's runs, and the settings that all of them share."""

    title: str
    shared_settings: str
    table: Table


@dataclass(frozen=True)
class Provenance:
    """The cost of each method, its runs, and the sets of library versions that runs refer to."""

    costs: Table
    methods: list[MethodRuns]
    environments: list[str]


def provenance(study: StudyResults) -> Provenance | None:
    """None if the study has no record of runs."""
    if study.runs.empty:
        return None
    titles = method_titles(study)
    runs = in_study_order(study, study.runs, ["method", *BLOCK, "split"])
    versions = runs["versions"].map(
        lambda text: ", ".join(f"{name} {v}" for name, v in sorted(_parse(text).items()))
    )
    indices, environments = pd.factorize(versions)
    groups = list(runs.assign(environment=indices + 1).groupby("method", sort=False))
    header = ["Method", "Runs", *_TIMES.values(), "Median iterations", "Converged"]
    costs = Table(
        "costs",
        "Time and convergence",
        header,
        [cells(titles.get(name, name), *_costs(rows)) for name, rows in groups],
        note="Times are totals over the runs. A dash stands where a method reports nothing.",
    )
    methods = [_method_runs(titles.get(name, name), rows) for name, rows in groups]
    return Provenance(costs, methods, list(environments))


def settings_text(settings: Mapping[str, Any] | None) -> str:
    """Settings as "name=value" in a line."""
    return ", ".join(
        f"{name}={json.dumps(value, ensure_ascii=False, default=str)}"
        for name, value in (settings or {}).items()
    )


def _parse(text: object) -> dict[str, Any]:
    return (json.loads(text) or {}) if isinstance(text, str) and text else {}


def _costs(runs: pd.DataFrame) -> list[str]:
    converged = runs["converged"].dropna()
    return [
        f"{len(runs):,}",
        *(number(runs[column].sum(), ",.1f") for column in _TIMES),
        number(runs["n_iter"].dropna().astype(float).median(), ".0f"),
        f"{int(converged.sum())} of {len(converged)}" if len(converged) else MISSING,
    ]


def _method_runs(title: str, runs: pd.DataFrame) -> MethodRuns:
    settings = [_parse(text) for text in runs["params"]]
    shared = {
        name: value
        for name, value in settings[0].items()
        if all(name in other and other[name] == value for other in settings)
    }
    labels = block_header(runs)
    rows = []
    for run, params in zip(runs.to_dict("records"), settings, strict=True):
        own = {name: value for name, value in params.items() if name not in shared}
        row = cells(
            str(run["split"]),
            str(run["seed"]),
            str(run["code"])[:_FINGERPRINT_LENGTH],
            str(run["environment"]),
            *(number(run[column], ".2f") for column in _TIMES),
            number(run["n_iter"], ".0f"),
            MISSING if pd.isna(run["converged"]) else "yes" if run["converged"] else "no",
            settings_text(_parse(run["tuned"]) | own),
        )
        rows.append(block_cells(run["dataset"], run["known_share"])[: len(labels)] + row)
    header = [*labels, "Split", "Seed", "Code", "Versions", *_TIMES.values(), "Iterations"]
    header += ["Converged", "Tuned or own settings"]
    table = Table("runs", "", header, rows, n_labels=len(labels), ends_in_prose=True)
    return MethodRuns(title, settings_text(shared), table)
