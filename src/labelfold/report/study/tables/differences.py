"""The table of mean differences from the control, with confidence intervals."""

from collections.abc import Mapping
from typing import Any

from labelfold.metrics.metric import Metric
from labelfold.report.study.captions import conventions, t_test
from labelfold.report.study.means import of_metric
from labelfold.report.study.naming import percent
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import block_cells, block_header, methods_in_columns
from labelfold.report.study.tables.model import Cell, Table
from labelfold.stats.design import BLOCK


def differences_table(study: StudyResults, metric: Metric) -> Table:
    """Blocks by methods, above the mean over datasets. It has no row if nothing was tested."""
    comparison = study.comparisons.get(metric.name, {})
    test, overall = t_test(comparison), comparison.get("over_datasets", {})
    labels = block_header(study.means)
    found: dict[tuple[Any, ...], dict[str, Cell]] = {}
    for cell in test.cells if test else []:
        block = tuple(cell[key] for key in BLOCK)
        found.setdefault(block, {})[cell["method"]] = _cell(study, metric, cell)
    blocks = of_metric(study.means, metric)[BLOCK].drop_duplicates().itertuples(index=False)
    rows = [(block_cells(labels, block), found[block]) for block in blocks if block in found]
    mean = {method: _cell(study, metric, lead) for method, lead in overall.items()}
    footer = {"Mean": mean} if mean and rows else {}
    if mean and not rows:
        rows = [([Cell("Mean"), *[Cell("")] * (len(labels) - 1)], mean)]

    control = study.titles[study.control or next(iter(comparison.get("methods") or study.methods))]
    level, sign = (
        percent(1 - study.tests["alpha"]),
        "Positive" if metric.higher_is_better else "Negative",
    )
    note = [f"{sign} values favour {control}. Bold {level} confidence intervals exclude 0."]
    note += [f"A dataset's interval is by {test.title}."] if test else []
    note += ["That of the mean is a t-interval over the datasets."] * bool(mean)
    note += ["None is corrected for the number of comparisons.", *conventions(study, [metric])]
    name, title = f"differences_{metric.name}", f"{metric.heading}: {control} minus each method"
    return methods_in_columns(study, name, title, labels, rows, footer, " ".join(note))


def _cell(study: StudyResults, metric: Metric, found: Mapping[str, Any]) -> Cell:
    sign, spec = 1 if metric.higher_is_better else -1, f"+z.{study.style.decimals}f"
    values = [sign * found["lead"], *sorted(sign * end for end in found["interval"])]
    mean, low, high = (format(value, spec).replace("-", "−") for value in values)
    return Cell(f"{mean} [{low}, {high}]", found["outcome"] != "tie")
