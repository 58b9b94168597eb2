"""A study's figures, as PDF and PNG."""

from labelfold.report.figures.output import write_figures

__all__ = ["write_figures"]
