"""The tables of a parameter sweep."""

import pandas as pd

from labelfold.report.study.results import BLOCK, StudyResults
from labelfold.report.study.sweeps import Panel, panels
from labelfold.report.study.tables.model import MISSING, Table, cells, mean_and_sd
from labelfold.report.study.tables.results import block_cells, block_header, column_title


def sweep_tables(study: StudyResults) -> list[Table]:
    """Per varied parameter, its settings by metrics."""
    return [_table(study, panel) for panel in panels(study)]


def _table(study: StudyResults, panel: Panel) -> Table:
    metrics = study.measured(panel.means)
    labels = block_header(panel.means)
    keys = ["series", "value"] if panel.means["series"].ne("").any() else ["value"]
    means = study.means[study.means["metric"].isin(panel.means["metric"])]
    references = means[means["method"].isin(study.references)]

    def results(rows: pd.DataFrame) -> list[str]:
        texts = dict(zip(rows["metric"], map(mean_and_sd, rows["mean"], rows["sd"]), strict=True))
        return [texts.get(metric.name, MISSING) for metric in metrics]

    rows = [
        block_cells(labels, dataset, share) + cells(*setting, *results(group))
        for (dataset, share, *setting), group in panel.means.groupby(BLOCK + keys, sort=False)
    ]
    footer = [
        block_cells(labels, dataset, share)
        + cells(column_title(study, name), "")[: len(keys)]
        + cells(*results(group))
        for (dataset, share, name), group in references.groupby([*BLOCK, "method"], sort=False)
    ]
    labels += ["With", panel.parameter][-len(keys) :]
    note = (
        "Mean ± standard deviation over splits, on the test rows. No setting is marked best, "
        "since choosing one from this table would be tuning on the test rows."
    )
    header = labels + [metric.heading for metric in metrics]
    title = f"The effect of {panel.parameter}"
    return Table(panel.name, title, header, rows, footer, note, len(labels))
