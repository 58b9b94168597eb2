"""A kernel's cache on disk survives races, kills, damage and a full disk."""

import multiprocessing
import os
import runpy
import time

import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from labelfold.numerics.compiled import kernel

@kernel
def scaled(x):
    return FACTOR * x[0]
"""
TYPES = (np.float32, np.float64, np.int64)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it."""
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "loops.py"

    def load(factor=None):
        if factor:
            path.write_text(SOURCE.replace("FACTOR", str(factor)))
        return runpy.run_path(str(path), run_name="builtins")["scaled"]

    load(2)
    return load


def in_processes(*functions):
    processes = [multiprocessing.get_context("fork").Process(target=each) for each in functions]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def test_first_compilations_at_once(load, monkeypatch):
    save_index = IndexDataCacheFile._save_index

    def slowly(*arguments):
        # Long enough for the others to choose the same file name, if they may.
        time.sleep(0.5)
        save_index(*arguments)

    monkeypatch.setattr(IndexDataCacheFile, "_save_index", slowly)
    assert in_processes(*(lambda t=t: load()(np.ones(1, t)) for t in TYPES)) == [0, 0, 0]
    scaled = load()
    assert [scaled(np.full(1, 3, t)) for t in TYPES] == [6, 6, 6]
    assert scaled.stats.cache_hits.total() == 3


def test_a_failed_write_costs_nothing_and_leaves_no_old_code(load, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    assert load()(np.ones(1)) == 2
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full_disk)
        assert load(30)(np.ones(1)) == 30
    assert load()(np.ones(1)) == 30


def test_a_kill_between_index_and_code_leaves_no_old_code(load, monkeypatch):
    assert load()(np.ones(1)) == 2
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", lambda *arguments: os._exit(9))
        assert in_processes(lambda: load(30)(np.ones(1))) == [9]
    assert load()(np.ones(1)) == 30


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_mended(load, tmp_path, suffix):
    load()(np.ones(1))
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    assert load()(np.ones(1)) == 2
    scaled = load()
    scaled(np.ones(1))
    assert scaled.stats.cache_hits.total() == 1
