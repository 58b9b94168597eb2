"""Gathering the parts of the page, and writing it."""

from pathlib import Path
from typing import Any

from labelfold.files import write_text
from labelfold.metrics.metric import Metric
from labelfold.report.html import render
from labelfold.report.study.agreement import beside_published
from labelfold.report.study.discoveries import ranked_discoveries
from labelfold.report.study.means import overall_means
from labelfold.report.study.naming import counted, listing
from labelfold.report.study.notices import notices
from labelfold.report.study.page.discovered import discovered_datasets
from labelfold.report.study.page.pictures import Pictures
from labelfold.report.study.page.provenance import provenance, settings_text
from labelfold.report.study.page.sentences import findings, findings_by_setting
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.data import dataset_table, omissions_table
from labelfold.report.study.tables.differences import differences_table
from labelfold.report.study.tables.discovered import hidden_label_tables
from labelfold.report.study.tables.labels import frequency_tables, label_means, label_tables
from labelfold.report.study.tables.model import number
from labelfold.report.study.tables.published import published_tables
from labelfold.report.study.tables.results import (
    best_methods,
    condition_tables,
    metric_table,
    summary_by_kind,
)
from labelfold.report.study.tables.runs import cost_tables, failures_table, fairness_table
from labelfold.report.study.tables.significance import significance_tables
from labelfold.report.study.tables.sweep import sweep_tables


def write_page(study: StudyResults, figures_directory: Path, path: Path) -> None:
    """Write the report, with the figures that ``write_figures`` put in ``figures_directory``."""
    compares = study.sweep is None
    metrics = study.measured(study.means) if compares else []
    labels = label_means(study)
    page = render(
        "page.html",
        "labelfold.report.study",
        study=study,
        facts=_facts(study),
        pictures=Pictures(figures_directory),
        summaries=summary_by_kind(study) if compares else [],
        sweeps=sweep_tables(study),
        metrics=[_metric(study, metric) for metric in metrics],
        significance=significance_tables(study) if compares else [],
        discovered=discovered_datasets(study) if compares else {},
        published=published_tables(study, beside_published(study)),
        hidden_labels=list(hidden_label_tables(study, ranked_discoveries(study))),
        notices=notices(study),
        fairness=fairness_table(study),
        failures=failures_table(study),
        costs=list(cost_tables(study)),
        frequencies=list(frequency_tables(study, labels)) if compares else [],
        labels=list(label_tables(study, labels)),
        settings_text=settings_text,
        datasets=dataset_table(study),
        descriptions=study.datasets[["dataset", "description"]].dropna().to_numpy(),
        omissions=omissions_table(study),
        provenance=provenance(study),
    )
    write_text(path, page)


def _facts(study: StudyResults) -> list[str]:
    facts = [
        counted(len(study.methods), "method" if study.sweep is None else "setting"),
        counted(study.means["dataset"].nunique(), "dataset"),
    ]
    if len(study.means):
        splits = study.metrics.groupby("dataset")["split"].nunique()
        facts.append("up to " * (splits.nunique() > 1) + counted(splits.max(), "split"))
    return [*facts, f"{study.budget} budget"]


def _metric(study: StudyResults, metric: Metric) -> dict[str, Any]:
    overall = overall_means(study.means, metric)
    best = best_methods(study, overall, metric)
    titles, spec = [study.titles[name] for name in best], f".{study.style.decimals}f"
    return {
        "name": metric.name,
        "heading": metric.heading,
        "leader": f"best mean {number(overall[best[0]], spec)}: {listing(titles)}" if best else "",
        "findings": findings(study, metric.name),
        "by_setting": findings_by_setting(study, metric.name),
        "levels": list(condition_tables(study, metric)),
        "table": metric_table(study, metric),
        "differences": differences_table(study, metric),
    }
