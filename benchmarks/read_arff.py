"""Time the reading of a sparse ARFF file against liac-arff: the best of five, in CPU seconds."""

import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import arff

from labelfold.data import read_dataset
from labelfold.data.download import fetch_dataset


def best_time(function: Callable[[], object]) -> float:
    return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=5))


def read_with_liac(path: Path, layout: int) -> None:
    with path.open() as file:
        arff.load(file, return_type=layout, encode_nominal=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path, _ = fetch_dataset("bibtex", Path(folder))
        print(f"labelfold      {best_time(partial(read_dataset, path)):.3f}")
        for name, layout in (("COO", arff.COO), ("LOD", arff.LOD)):
            print(f"liac-arff {name}  {best_time(partial(read_with_liac, path, layout)):.3f}")
