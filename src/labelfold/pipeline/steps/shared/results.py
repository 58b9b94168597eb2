"""Loading a finished study for its tables, figures and page."""

from pathlib import Path

import pandas as pd

from labelfold.errors import DataError
from labelfold.pipeline.config.study import REFERENCES
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Summary
from labelfold.pipeline.steps.shared.protocol_text import describe_protocol, limit_on_candidates
from labelfold.pipeline.store.layout import LAYOUTS
from labelfold.pipeline.store.records import read_records
from labelfold.pipeline.store.versions import read_json
from labelfold.report.study.results import StudyResults, TableStyle

_PUBLISHED_DEFAULTS = {"known_share": 1.0, "certain": True}
_PUBLISHED_TYPES = {"dataset": str, "method": str, "known_share": float, "mean": float}
_PUBLISHED_COLUMNS = ["dataset", "known_share", "method", "metric", "mean", "certain"]


def load_results(job: Job[Summary]) -> StudyResults:
    """The study that a summary job is about."""
    settings, entry = job.settings, job.settings.entry
    tables = {
        Path(name).stem: read_records(job.input("collect", name)).to_pandas()
        for name in LAYOUTS["collect"].outputs
    }
    scored = set(tables["metrics"]["method"])
    return StudyResults(
        name=settings.name,
        title=entry.title or settings.name,
        description=entry.description,
        budget=settings.budget,
        protocol=describe_protocol(settings),
        methods={name: each.model_dump(by_alias=True) for name, each in settings.methods.items()},
        references={name: title for name, title in REFERENCES.items() if name in scored},
        measures={metric.name: metric for metric in settings.metrics},
        left_out=settings.left_out,
        tests=read_json(job.input("compare", "tests.json")),
        control=settings.control,
        figures=list(entry.figures),
        sweep=pd.DataFrame(settings.sweep) if settings.sweep else None,
        published=_published(job.options["published_files"]),
        published_credit=entry.published.credit if entry.published else "",
        capped_by=limit_on_candidates(settings),
        style=TableStyle(**entry.tables.model_dump()),
        warnings=settings.warnings,
        **tables,
    )


def _published(paths: list[str]) -> pd.DataFrame | None:
    tables = []
    for path in paths:
        table = _read_published(path)
        table = table.assign(**{k: v for k, v in _PUBLISHED_DEFAULTS.items() if k not in table})
        if missing := [name for name in _PUBLISHED_COLUMNS if name not in table]:
            raise DataError(f"{path} lacks the column {missing[0]!r}.")
        tables.append(table[_PUBLISHED_COLUMNS].fillna(_PUBLISHED_DEFAULTS))
    if not tables:
        return None
    published = pd.concat(tables, ignore_index=True)
    for row in published[published.duplicated(_PUBLISHED_COLUMNS[:4])].itertuples():
        raise DataError(
            f"The published figures give {row.metric} of {row.method} on {row.dataset} twice."
        )
    return published


def _read_published(path: str) -> pd.DataFrame:
    try:
        return pd.read_csv(path, dtype=_PUBLISHED_TYPES, skipinitialspace=True)
    except ValueError as error:
        raise DataError(f"Cannot read the published figures of {path}: {error}") from error
