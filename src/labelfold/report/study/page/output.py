"""Gathering the parts of the page, and writing it."""

from pathlib import Path
from typing import Any

import pandas as pd

from labelfold.files import write_text
from labelfold.report.html import render
from labelfold.report.study.agreement import beside_published
from labelfold.report.study.means import measured, overall_means, split_means
from labelfold.report.study.naming import counted, listing, method_titles, metric_heading
from labelfold.report.study.page.discovered import discovered_datasets
from labelfold.report.study.page.pictures import Pictures
from labelfold.report.study.page.provenance import provenance, settings_text
from labelfold.report.study.page.sentences import findings, findings_by_share
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.data import dataset_table, omissions_table
from labelfold.report.study.tables.published import published_tables
from labelfold.report.study.tables.results import best_methods, metric_table, summary_by_kind
from labelfold.report.study.tables.significance import significance_tables
from labelfold.report.study.tables.sweep import sweep_tables


def write_page(study: StudyResults, figures_directory: Path, path: Path) -> None:
    """Write the report, with the figures that ``write_figures`` put in ``figures_directory``."""
    means = split_means(study)
    compares = study.sweep is None
    metrics = measured(study, means) if compares else []
    page = render(
        "study.html",
        study=study,
        facts=_facts(study, means),
        pictures=Pictures(figures_directory),
        summaries=summary_by_kind(study, means, metrics),
        sweeps=sweep_tables(study, means),
        metrics=[_metric(study, means, name) for name in metrics],
        significance=significance_tables(study) if compares else [],
        discovered=discovered_datasets(study) if compares else {},
        published=published_tables(study, beside_published(study, means)),
        methods=[_method(name, method) for name, method in study.methods.items()],
        datasets=dataset_table(study),
        descriptions=study.datasets.reindex(columns=["dataset", "description"]).dropna().to_numpy(),
        omissions=omissions_table(study),
        provenance=provenance(study),
    )
    write_text(path, page)


def _facts(study: StudyResults, means: pd.DataFrame) -> list[str]:
    facts = [
        counted(len(study.methods), "method" if study.sweep is None else "setting"),
        counted(means["dataset"].nunique(), "dataset"),
    ]
    if len(means):
        splits = study.metrics.groupby("dataset")["split"].nunique()
        facts.append("up to " * (splits.nunique() > 1) + counted(splits.max(), "split"))
    return [*facts, f"{study.budget} budget"]


def _metric(study: StudyResults, means: pd.DataFrame, name: str) -> dict[str, Any]:
    overall = overall_means(means, name)
    best, titles = best_methods(study, overall, name), method_titles(study)
    return {
        "name": name,
        "heading": metric_heading(name),
        "leader": f"best mean {overall[best[0]]:.3f}: {listing(titles[m] for m in best)}"
        if best
        else "",
        "findings": findings(study, name),
        "by_share": findings_by_share(study, name),
        "table": metric_table(study, means, name),
    }


def _method(name: str, method: dict[str, Any]) -> dict[str, str]:
    grids = method.get("grid") or []
    grids = grids if isinstance(grids, list) else [grids]
    return {
        "title": method.get("title") or name,
        "class": method.get("class", ""),
        "params": settings_text(method.get("params")),
        "grid": "; or ".join(map(settings_text, grids)),
    }
