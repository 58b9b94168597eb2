"""Whatever an estimator does to its process, the run ends, says why, and leaves no process."""

import os
import signal
import time

import psutil
import pytest

from labelfold.errors import ArtifactError
from labelfold.pipeline.launch.runner import RETRY_VARIABLE
from labelfold.pipeline.launch.worker import OutOfMemoryError, StepError
from tests.workflow.project import RUNS

METHODS = """
import os, signal, subprocess, sys, time
from concurrent.futures import ProcessPoolExecutor
from joblib import Parallel, delayed
from threadpoolctl import threadpool_info

class Wayward(Mine):
    def fit(self, X, Y):
        self.stray()
        super().fit(X, Y)

def note(*pids):
    with open("pids", "a") as file:
        print(*pids, file=file)

def open_pool():
    pool = ProcessPoolExecutor(1)
    note(os.getpid(), pool.submit(os.getpid).result())
    return pool

def detach():
    note(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)

def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info()}
"""
STRAYS = {
    "killed": "[open_pool(), os.kill(os.getpid(), signal.SIGKILL)]",
    "orphaned": "[open_pool(), os.kill(os.getppid(), signal.SIGKILL), time.sleep(600)]",
    "pooled": "note(*Parallel(n_jobs=2)(delayed(os.getpid)() for _ in range(2)))",
    "detached": "detach()",
    "debugged": "breakpoint()",
    "asking": "input()",
    "moving": "os.chdir('src')",
    "exiting": "sys.exit()",
    "crashing": "os._exit(0)",
    "threaded": "print('threads:', blas_threads())",
}


def use(project, **strays):
    classes = [
        f"class {name.title()}(Wayward):\n    stray = lambda self: {stray}\n"
        for name, stray in strays.items()
    ]
    project.use("\n".join([METHODS, *classes]), **{name: {} for name in strays})
    project.set("studies.small.splits.repeats", 1)


def noted(project):
    path = project.folder / "pids"
    return [int(pid) for pid in path.read_text().split()] if path.exists() else []


def running(pids):
    alive = [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("That never happened.")


@pytest.fixture(scope="module")
def strayed(finished, tmp_path_factory):
    project = finished.copy(tmp_path_factory.mktemp("strayed") / "project")
    use(project, **STRAYS)
    project.set("methods.threaded.threads", 2)
    # As on a terminal, input stays open and nothing comes.
    silent, unused = os.pipe()
    project.output = project.run_to_metrics("--keep-going", succeeds=False, stdin=silent)
    os.close(silent)
    os.close(unused)
    return project


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("killed", "the job's process died (Killed)"),
        ("orphaned", "the job's process died"),
        ("crashing", "the job's process died (exit status 0)"),
        ("debugged", "breakpoint() in "),
        ("asking", "EOFError"),
        ("exiting", "Error: sys.exit() was called in "),
    ],
)
def test_a_failure_names_its_cause(strayed, method, message):
    assert message in strayed.log(method)
    assert message in strayed.output


def test_the_others_finish_where_they_should(strayed):
    done = (strayed.folder / "results" / RUNS).glob("*/r0/fit.receipt.json")
    assert {path.parts[-3] for path in done} & STRAYS.keys() == {
        "pooled",
        "detached",
        "moving",
        "threaded",
    }
    assert not (strayed.folder / "src/results").exists()


def test_no_process_is_left(strayed):
    assert len(noted(strayed)) == 7
    assert running(noted(strayed)) == []


def test_threads_reach_snakemake_and_blas(strayed):
    assert strayed.output.count("threads: 2\n") == 1
    assert f"threads: {{{min(2, len(os.sched_getaffinity(0)))}}}" in strayed.log("threaded")


@pytest.mark.parametrize("kill", [os.killpg, os.kill], ids=["group", "snakemake alone"])
def test_killing_the_run_ends_its_jobs_and_marks_no_failure(project, kill):
    use(project, slow="[open_pool(), detach(), time.sleep(600)]")
    project.set("studies.small.on_failure", "mark")
    process = project.start("--cores", "1", start_new_session=True)
    wait_until(lambda: len(noted(project)) == 3)
    kill(process.pid, signal.SIGKILL)
    wait_until(lambda: not running(noted(project)))
    process.communicate()
    assert ("fit", "first", "slow", "r0") in project.pending()


def test_a_timeout_stops_or_is_marked_until_it_is_raised(project):
    use(project, slow="time.sleep(600 * os.path.exists('hang'))")
    project.write("hang", "")
    project.set("methods.slow.timeout_minutes", 0.005)
    with pytest.raises(StepError, match=r"Timed out after 0\.005 minutes"):
        project.settle()
    project.set("studies.small.on_failure", "mark")
    project.settle()
    assert project.pending(step="collect") == set()
    for key, value in [("methods.slow.timeout_minutes", 1), ("studies.small.on_failure", "stop")]:
        before = project.read_config()
        project.set(key, value)
        assert project.reasons()["fit", "first", "slow", "r0"] == "failed under other limits"
        project.write_config(before)


def test_a_passing_fault_is_not_marked_as_the_methods(project, monkeypatch):
    use(project, offline="exec('raise ConnectionResetError')")
    project.set("studies.small.on_failure", "mark")
    with pytest.raises(ArtifactError, match="ConnectionResetError"):
        project.settle()

    use(project, greedy="os.kill(os.getpid(), signal.SIGKILL)")
    monkeypatch.setenv(RETRY_VARIABLE, "1")
    with pytest.raises(OutOfMemoryError):
        project.settle()
    monkeypatch.setenv(RETRY_VARIABLE, "0")
    project.settle()
    project.set("max_request", {"memory_mb": 128_000})
    assert project.reasons()["fit", "first", "greedy", "r0"] == "failed under other limits"
