"""Test whether the methods of a study differ."""

import json

import pandas as pd

from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Comparison
from labelfold.pipeline.store.records import read_records
from labelfold.pipeline.store.versions import write_json
from labelfold.stats.compare import compare_methods
from labelfold.stats.design import BLOCK


def run(job: Job[Comparison]) -> None:
    """Write ``tests.json``."""
    settings = job.settings
    runs = read_records(job.input("collect", "runs.parquet")).to_pandas()
    tests = compare_methods(
        _with_sizes(read_records(job.input("collect", "metrics.parquet")).to_pandas(), runs),
        methods=settings.methods,
        tests=list(settings.tests.kinds),
        alpha=settings.tests.alpha,
        control=settings.tests.control,
        records=settings.metrics,
        failures=runs[runs["failure"].notna()],
        rope=settings.tests.rope,
    )
    write_json(job.folder / "tests.json", tests)


def _with_sizes(metrics: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Each value beside the size of its split, and the jackknife's values on a fixed one."""
    keys = [*BLOCK, "method", "split"]
    rows = metrics.merge(runs[[*keys, "train_rows", "test_rows", "jackknife"]], on=keys)
    pairs = zip(rows["jackknife"].fillna("{}"), rows["metric"], strict=True)
    values = [json.loads(text).get(metric) for text, metric in pairs]
    return rows.assign(jackknife=pd.Series(values, dtype=object))
