"""A study's tables, as CSV, Markdown, LaTeX and plain text."""

from labelfold.report.study.tables.output import main_table_text, write_tables

__all__ = ["main_table_text", "write_tables"]
