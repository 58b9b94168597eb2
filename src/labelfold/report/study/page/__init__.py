"""A study's report, as one self-contained HTML page."""

from labelfold.report.study.page.output import write_page

__all__ = ["write_page"]
