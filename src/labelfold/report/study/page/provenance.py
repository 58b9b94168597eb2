"""What each run was: its settings, seed, code, library versions, time and convergence."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labelfold.report.study.naming import setting_title
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import MISSING, Table, cells, number
from labelfold.stats.design import BLOCK, SETTING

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
    """The cost of each method, its runs, and the sets of library versions that runs refer to.

    ``mixed`` names the libraries that were used in more than one version.
    """

    costs: Table
    methods: list[MethodRuns]
    environments: list[str]
    mixed: list[str]


def provenance(study: StudyResults) -> Provenance | None:
    """None if the study has no run that finished."""
    if (runs := study.runs[study.runs["failure"].isna()]).empty:
        return None
    runs = study.in_order(runs, ["method", *BLOCK, "split"])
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
        [cells(study.titles[name], *_costs(rows)) for name, rows in groups],
        note="Elapsed time, in total over the runs. A dash stands where a method reports nothing.",
    )
    methods = [_method_runs(study.titles[name], rows) for name, rows in groups]
    used = {pair for text in runs["versions"].unique() for pair in _parse(text).items()}
    mixed = [name for name, count in Counter(name for name, _ in used).items() if count > 1]
    return Provenance(costs, methods, list(environments), sorted(mixed))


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
    own = [{name: value for name, value in run.items() if name not in shared} for run in settings]
    tuned = map(_parse, runs["tuned"])
    columns = _columns(runs)
    constant = [
        f"{heading.lower()} {columns.pop(heading)[0]}"
        for heading in ("Code", "Versions")
        if len(set(columns[heading])) == 1
    ]
    columns = {heading: texts for heading, texts in columns.items() if set(texts) != {MISSING}}
    columns["Settings of this run"] = [
        settings_text(chosen | varying) or MISSING
        for chosen, varying in zip(tuned, own, strict=True)
    ]
    rows = [cells(*texts) for texts in zip(*columns.values(), strict=True)]
    table = Table("runs", "", list(columns), rows, ends_in_prose=True)
    return MethodRuns(title, "; ".join(filter(None, [*constant, settings_text(shared)])), table)


def _columns(runs: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "Dataset": list(runs["dataset"]),
        "Setting": [setting_title(*each) or MISSING for each in runs[SETTING].to_numpy()],
        "Split": [str(split) for split in runs["split"]],
        "Seed": [number(seed, ".0f") for seed in runs["seed"]],
        "Code": [code[:_FINGERPRINT_LENGTH] for code in runs["code"]],
        "Versions": [str(index) for index in runs["environment"]],
        **{title: [number(time, ".2f") for time in runs[name]] for name, title in _TIMES.items()},
        "Iterations": [number(count, ".0f") for count in runs["n_iter"]],
        "Converged": [MISSING if pd.isna(c) else "yes" if c else "no" for c in runs["converged"]],
    }
