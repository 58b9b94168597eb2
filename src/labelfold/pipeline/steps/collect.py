"""Gather a study's scores into one table of each kind, and describe its datasets."""

import numpy as np
import pyarrow as pa

from labelfold.data.dataset import Dataset
from labelfold.data.statistics import label_statistics
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.layout import LAYOUTS
from labelfold.pipeline.store.records import Record, read_records, write_records, write_table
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
        dataset = read_stored_dataset(parse.folder / "dataset.npz")
        Y = dataset.Y[:, np.union1d(split.known, split.hidden)]
        about = {"dataset": name, "description": description, "features": features.get(name)}
        datasets.append({**about, **label_statistics(Y), **_parts(dataset, split)})
    write_records(job.folder / "datasets.parquet", datasets)


def _parts(dataset: Dataset, split: Split) -> Record:
    """The sizes of a split's parts, and its test texts that have a near-duplicate in training."""
    sizes = {
        "validation_rows": 0 if split.validation is None else len(split.validation),
        "test_rows": len(split.test),
    }
    if (texts := dataset.texts) is None:
        return sizes
    from labelfold.features.near_duplicates import has_near_duplicate

    test, train = ([texts[row] for row in rows] for rows in (split.test, split.train))
    return sizes | {"near_duplicates": int(has_near_duplicate(test, among=train).sum())}
