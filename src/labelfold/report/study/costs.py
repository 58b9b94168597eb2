"""What each method cost in each block."""

import pandas as pd

from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK


def costs(study: StudyResults) -> pd.DataFrame:
    """Per block and method: cpu_time and tuning_time as means over splits, and peak_memory."""
    runs = study.unfailed(study.runs)
    runs = runs.assign(cpu_seconds=runs["fit_cpu_seconds"] + runs["predict_cpu_seconds"])
    spent = runs.groupby([*BLOCK, "method"]).agg(
        cpu_time=("cpu_seconds", "mean"),
        tuning_time=("tune_cpu_seconds", "mean"),
        peak_memory=("peak_memory_mb", "max"),
    )
    return study.in_order(spent.reset_index(), [*BLOCK, "method"])
