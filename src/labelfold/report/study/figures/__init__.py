"""A study's figures, as PDF and PNG."""

from labelfold.report.study.figures.output import write_figures

__all__ = ["write_figures"]
