"""Write a study's data and splits in plain formats, for a rival in another program."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from labelfold.data.dataset import Dataset
from labelfold.files import atomic_directory, write_text
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Export
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.split import Split


def run(job: Job[Export]) -> None:
    """Write ``splits/``. It holds no label of a test row, and no hidden label."""
    settings = job.settings
    splits = list(zip(settings.splits, settings.seeds, job.needs["split"], strict=True))
    with atomic_directory(job.folder / "splits") as directory:
        for parse in job.needs["dataset"]:
            dataset, name = read_stored_dataset(parse.folder / "dataset.npz"), parse.folder.name
            _write_dataset(directory / name, dataset)
            for (owner, folder), seed, need in splits:
                if owner == name:
                    split = Split.read(need.folder / "split.npz")
                    _write_split(directory / folder, dataset, split, seed, settings.threshold)


def _write_dataset(folder: Path, dataset: Dataset) -> None:
    about = {"features": dataset.raw_names, "ids": dataset.row_ids, "groups": dataset.groups}
    _write_json(folder / "dataset.json", about)
    raw: Any = dataset.raw
    if sparse.issparse(raw):
        io.mmwrite(folder / "features.mtx", raw, symmetry="general")
    elif isinstance(raw, np.ndarray):
        _write_numbers(folder / "features.csv", raw)
    else:
        rows = raw.astype(object).where(raw.notna(), None).to_dict("records")
        write_text(folder / "features.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    if dataset.vectors is not None:
        _write_numbers(folder / "vectors.csv", dataset.vectors)


def _write_split(folder: Path, dataset: Dataset, split: Split, seed: int, rule: str | None) -> None:
    seen, Y = split.seen(dataset.Y)
    about: dict[str, Any] = {
        "labels": [dataset.label_names[label] for label in split.known],
        "seed": seed,
        "train": split.train,
        "validation": [] if split.validation is None else split.validation,
        "test": split.test,
    }
    if rule:
        folds = split.threshold_folds(rule, Y, dataset.groups)
        about["held_out"] = [{"train": seen[kept], "test": seen[held]} for kept, held in folds]
    _write_json(folder / "split.json", about)
    for name, labels in zip(("train", "validation"), np.split(Y, [len(split.train)]), strict=True):
        if len(labels):
            _write_numbers(folder / f"{name}_labels.csv", labels)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, default=np.ndarray.tolist) + "\n")


def _write_numbers(path: Path, matrix: np.ndarray) -> None:
    np.savetxt(path, matrix, fmt="%s", delimiter=",")
