"""Gather a study's scores into one table of each kind, and describe its datasets."""

import numpy as np
import pyarrow as pa

from labelfold.data.statistics import label_statistics
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.layout import LAYOUTS
from labelfold.pipeline.store.records import read_records, write_records, write_table
from labelfold.pipeline.store.split import Split


def run(job: Job[list[tuple[str, str]]]) -> None:
    """Write ``metrics.parquet`` and its companions."""
    sources = [*job.needs["score"], *job.needs["references"]]
    for name in LAYOUTS["score"].outputs:
        parts = [each.folder / name for each in sources if name in LAYOUTS[each.step].outputs]
        write_table(job.folder / name, pa.concat_tables(map(read_records, parts)).combine_chunks())

    runs = read_records(job.folder / "runs.parquet").select(["dataset", "features"]).to_pylist()
    # The first split speaks for all, where vocabularies differ. A run on raw texts has no count.
    features = {run["dataset"]: run["features"] for run in reversed(runs) if run["features"]}
    datasets = []
    described = zip(job.settings, job.needs["dataset"], job.needs["split"], strict=True)
    for (name, description), parse, split_job in described:
        split = Split.read(split_job.folder / "split.npz")
        Y = read_arrays(parse.folder / "dataset.npz")["Y"][:, np.union1d(split.known, split.hidden)]
        about = {"dataset": name, "description": description, "features": features.get(name)}
        datasets.append({**about, **label_statistics(Y)})
    write_records(job.folder / "datasets.parquet", datasets)
