"""Results along the levels of each kind of training condition."""

from collections.abc import Iterator

import pandas as pd

from labelfold.report.study.results import StudyResults
from labelfold.stats.design import CONDITIONS, INTACT

AXIS_TITLES = {
    "missing_labels": "Positive labels removed",
    "wrong_labels": "Wrong labels added",
    "rows": "Training rows kept",
}


def curves(study: StudyResults) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each kind that ran, with its means and those of intact data, placed by the column ``x``."""
    for kind, intact_level in CONDITIONS.items():
        if study.sweep is None and (study.means["condition"] == kind).any():
            rows = study.means[study.means["condition"].isin([kind, INTACT["condition"]])]
            rows = rows.assign(x=rows["level"].where(rows["condition"] == kind, intact_level))
            yield kind, study.in_order(rows, ["known_share", "x"])
