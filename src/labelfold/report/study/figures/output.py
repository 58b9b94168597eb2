"""Which figures a study has, and writing them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from labelfold.report.study.figures.canvas import Drawing, save, theme
from labelfold.report.study.figures.conditions import condition_curves
from labelfold.report.study.figures.convergence import convergence
from labelfold.report.study.figures.cost import quality_against_time
from labelfold.report.study.figures.critical_difference import critical_differences
from labelfold.report.study.figures.discovery import against_references, label_images
from labelfold.report.study.figures.imbalance import imbalance_gain
from labelfold.report.study.figures.overview import overviews
from labelfold.report.study.figures.published import published_scatter
from labelfold.report.study.figures.sweep import sweeps
from labelfold.report.study.gallery import write_index
from labelfold.report.study.naming import unique_name
from labelfold.report.study.results import StudyResults


def write_figures(study: StudyResults, directory: Path) -> None:
    """Write each figure as PDF and PNG, and their captions to ``figures.json``."""
    entries, taken = [], set[str]()
    with theme():
        for figure, entry in _drawings(study):
            entries.append(replace(entry, name=unique_name(entry.name, taken)))
            save(Drawing(figure, entries[-1]), directory)
    write_index(directory, entries)


def _drawings(study: StudyResults) -> Iterator[Drawing]:
    if study.sweep is None:
        yield from overviews(study)
        yield from condition_curves(study)
        yield from quality_against_time(study)
        yield from critical_differences(study)
        yield from against_references(study)
        yield from label_images(study)
    yield from sweeps(study)
    yield from imbalance_gain(study)
    yield from convergence(study)
    yield from published_scatter(study)
