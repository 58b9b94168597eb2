"""The tables of a parameter sweep."""

import pandas as pd

from labelfold.report.study.results import StudyResults
from labelfold.report.study.sweeps import Panel, panels
from labelfold.report.study.tables.layout import block_cells, block_header, column_title
from labelfold.report.study.tables.model import MISSING, Table, cells, mean_text
from labelfold.stats.design import BLOCK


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
        texts = {r["metric"]: mean_text(r, study.style.decimals) for r in rows.to_dict("records")}
        return [texts.get(metric.name, MISSING) for metric in metrics]

    rows = [
        block_cells(labels, place[: len(BLOCK)]) + cells(*place[len(BLOCK) :], *results(group))
        for place, group in panel.means.groupby(BLOCK + keys, sort=False)
    ]
    footer = [
        block_cells(labels, block)
        + cells(column_title(study, name), "")[: len(keys)]
        + cells(*results(group))
        for (*block, name), group in references.groupby([*BLOCK, "method"], sort=False)
    ]
    labels += ["With", panel.parameter][-len(keys) :]
    note = (
        "Mean ± standard deviation over splits, on the test rows. No setting is marked best, "
        "since choosing one from this table would be tuning on the test rows."
    )
    header = labels + [metric.heading for metric in metrics]
    title = f"The effect of {panel.parameter}"
    return Table(panel.name, title, header, rows, footer, note, len(labels))
