"""Loading a finished study for its tables, figures and page."""

from pathlib import Path

import pandas as pd

from labelfold.errors import DataError
from labelfold.metrics.registry import find_metric
from labelfold.pipeline.job import Job, Settings
from labelfold.pipeline.steps.shared.protocol_text import describe_protocol
from labelfold.pipeline.store.layout import LAYOUTS
from labelfold.pipeline.store.records import read_table
from labelfold.pipeline.store.versions import read_json
from labelfold.report.study.results import StudyResults

_PUBLISHED_DEFAULTS = {"known_share": 1.0, "certain": True}
_PUBLISHED_COLUMNS = ["dataset", "known_share", "method", "metric", "mean", "certain"]


def load_results(job: Job) -> StudyResults:
    """The study that a summary job is about."""
    settings = job.settings
    tables = {
        Path(name).stem: read_table(job.input("collect", name)).to_pandas()
        for name in LAYOUTS["collect"].outputs
    }
    scored = set(tables["metrics"]["method"])
    measured = set(tables["metrics"]["metric"])
    return StudyResults(
        name=settings["study"],
        title=settings["title"],
        description=settings["description"],
        budget=settings["budget"],
        protocol=describe_protocol(settings),
        methods={name: _shown(method) for name, method in settings["methods"]},
        references={name: title for name, title in settings["references"] if name in scored},
        measures={name: find_metric(name) for name in settings["metrics"] if name in measured},
        left_out=settings["left_out"],
        tests=read_json(job.input("compare", "tests.json")),
        control=settings["tests"]["control"],
        figures=settings["figures"],
        sweep=pd.DataFrame(settings["sweep"]) if settings["sweep"] else None,
        published=_published(job.options["published_files"]),
        published_credit=(settings["published"] or {}).get("credit", ""),
        **tables,
    )


def _shown(method: Settings) -> Settings:
    return {key: method[key] for key in ("title", "class", "params", "grid")}


def _published(paths: list[str]) -> pd.DataFrame | None:
    tables = []
    for path in paths:
        table = pd.read_csv(path, dtype={"dataset": str, "method": str})
        table = table.assign(**{k: v for k, v in _PUBLISHED_DEFAULTS.items() if k not in table})
        if missing := [name for name in _PUBLISHED_COLUMNS if name not in table]:
            raise DataError(f"{path} lacks the column {missing[0]!r}.")
        tables.append(table[_PUBLISHED_COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else None
