"""Crashes, damage and edits during a run never give a wrong result."""

import json
import os
import random
import resource
import signal
import time

import pandas as pd
import pytest

from tests.workflow.project import jobs_in, method_jobs, summaries

RUN = "results/runs/small.standard/first"
METRICS = "results/studies/small/metrics.parquet"


def receipts(project):
    return {path: path.read_bytes() for path in project.folder.glob("results/**/*.receipt.json")}


def test_killed_ten_times_and_resumed(fresh, tmp_path):
    fresh.set("studies.small.splits.repeats", 12)
    clean = fresh.copy(tmp_path / "clean")
    clean.settle()
    chance = random.Random(0)
    reported = set()
    for _ in range(10):
        process = fresh.start("--cores", "2", METRICS, start_new_session=True)
        output, remaining = "", chance.randint(1, 3)
        for line in process.stdout:
            output += line
            remaining -= line.startswith("Finished jobid")
            if not remaining:
                break
        time.sleep(chance.uniform(0, 0.05))
        os.killpg(process.pid, signal.SIGKILL)
        output += process.communicate()[0]
        assert process.returncode == -signal.SIGKILL, output
        fresh.snakemake("--unlock")
        assert not jobs_in(output) & reported, "finished work was done again"
        for block in output.split("\nlocalrule ")[1:]:
            number = block.split("jobid: ")[1].split()[0] if "jobid: " in block else None
            if f"Finished jobid: {number} " in output:
                reported |= jobs_in(f"localrule {block}")
    assert len(reported) >= 10
    assert not jobs_in(fresh.run_to_metrics()) & reported
    pd.testing.assert_frame_equal(fresh.metrics(), clean.metrics(), check_exact=True)
    assert not list(fresh.folder.glob("results/[!.]*/**/.partial-*"))


@pytest.mark.parametrize("name", ["predictions.npz", "fit.receipt.json"])
def test_a_truncated_file_is_rebuilt(project, name):
    path = project.folder / RUN / "mine/r1" / name
    path.write_bytes(path.read_bytes()[:200])
    assert project.dry_run() == method_jobs("mine", tuned=False, splits=["r1"]) | summaries()


def test_silent_damage_is_caught_on_reading_and_then_mended(project, finished):
    path = project.folder / RUN / "mine/r1/predictions.npz"
    before, content = path.stat(), bytearray(path.read_bytes())
    content[600] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "predictions.npz is damaged" in project.run_to_metrics("-R", "score", succeeds=False)
    project.settle()
    pd.testing.assert_frame_equal(project.metrics(), finished.metrics(), check_exact=True)


def test_a_write_that_runs_out_of_space(project):
    # Only this method's jobs are limited, and its predictions are larger than that.
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, (900, 900))"
    project.replace("own.py", "        self.model =", f"        {limit}\n        self.model =")
    project.run_to_metrics(succeeds=False)
    assert not list((project.folder / RUN / "mine").rglob("*.npz"))
    assert not (project.study / "metrics.parquet").exists()


def test_a_failing_method_stops_only_itself(project):
    fault = "        raise RuntimeError('the cause')\n        self.model ="
    project.replace("own.py", "        self.model =", fault)
    project.set("methods.br.grid.penalty", [1, 2])
    project.run("--keep-going", succeeds=False)
    log = project.folder / "results/logs/runs/small.standard/first/mine/r0/fit.log"
    assert "RuntimeError: the cause" in log.read_text()
    assert list(project.study.glob("*")) == []
    assert project.pending() == method_jobs("mine", tuned=False) | summaries()


def test_config_edited_during_a_run(fresh, finished):
    process = fresh.start("--cores", "1", METRICS)
    next(line for line in process.stdout if line.startswith("Finished jobid"))
    fresh.set("methods.mlknn.params.n_neighbors", 9)
    output, _ = process.communicate()
    assert process.returncode == 0, output
    pd.testing.assert_frame_equal(fresh.metrics(), finished.metrics(), check_exact=True)
    assert fresh.pending() == method_jobs("mlknn", tuned=False) | summaries()


def test_code_edited_during_a_run(fresh):
    process = fresh.start("--cores", "1", METRICS)
    next(line for line in process.stdout if line.startswith("Job stats"))
    fresh.replace("own.py", "- 0.5", "- 0.4")
    output, _ = process.communicate()
    assert process.returncode != 0
    assert "own.py changed during the run" in output


def test_an_unknown_format_is_refused_and_kept(project):
    path = project.folder / RUN / "br/r0/fit.receipt.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "labelfold_format": 99}))
    before = receipts(project)
    output = project.run(succeeds=False)
    assert "br/r0/fit.receipt.json has format version 99" in output
    assert "Traceback" not in output
    assert receipts(project) == before


def test_a_mistake_in_the_config_stops_the_run_before_any_job(fresh):
    fresh.set("methods.mlknn.params", {"n_neighbours": 3})
    output = fresh.run(succeeds=False)
    assert "Did you mean 'n_neighbors'?" in output
    assert "Traceback" not in output
    assert not receipts(fresh)
