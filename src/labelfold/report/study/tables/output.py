"""Which tables a study has, and writing them."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from labelfold.files import write_text
from labelfold.report.study.agreement import beside_published
from labelfold.report.study.discoveries import ranked_discoveries
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.data import dataset_table, omissions_table
from labelfold.report.study.tables.discovered import all_discoveries, best_matched_tables
from labelfold.report.study.tables.model import Table
from labelfold.report.study.tables.published import published_tables
from labelfold.report.study.tables.results import metric_table, summary_by_kind, summary_table
from labelfold.report.study.tables.significance import significance_tables
from labelfold.report.study.tables.sweep import sweep_tables
from labelfold.report.study.tables.writers import FORMATS, as_text, frame_as_csv


def write_tables(study: StudyResults, directory: Path) -> None:
    """Write each table as CSV, Markdown and LaTeX, and the numbers behind them as long CSV files.

    The long files are ``means.csv`` and, where they apply, ``published_cells.csv`` and
    ``discoveries.csv``.
    """
    found, pairs = ranked_discoveries(study), beside_published(study)
    write_text(directory / "means.csv", frame_as_csv(study.means))
    if len(pairs):
        write_text(directory / "published_cells.csv", frame_as_csv(pairs))
    if len(found):
        write_text(directory / "discoveries.csv", frame_as_csv(all_discoveries(found)))
    for table in _tables(study, pairs, found):
        if table.rows:
            for suffix, as_format in FORMATS.items():
                write_text(directory / f"{table.name}.{suffix}", as_format(table))


def main_table_text(study: StudyResults) -> str:
    """The summary, or a sweep's tables, for the terminal."""
    tables = sweep_tables(study) or summary_by_kind(study)
    parts = [as_text(table) for table in tables]
    if any(cell.best for table in tables for row in table.rows for cell in row):
        parts.append("* best method   ↑ higher is better   ↓ lower is better")
    return "\n\n".join(parts) or "The study has no results."


def _tables(study: StudyResults, pairs: pd.DataFrame, found: pd.DataFrame) -> Iterator[Table]:
    metrics = study.measured(study.means)
    yield dataset_table(study)
    yield omissions_table(study)
    yield summary_table(study, metrics)
    yield from published_tables(study, pairs)
    if study.sweep is not None:
        yield from sweep_tables(study)
        return
    yield from (metric_table(study, metric) for metric in metrics)
    yield from significance_tables(study)
    yield from best_matched_tables(study, found)
