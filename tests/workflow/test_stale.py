"""What the user's code reads, imports or wraps cannot change without a rerun."""

import json
import os

import pandas as pd
import pytest

from labelfold.errors import ArtifactError, ConfigError
from tests.workflow.project import RUNS, jobs_in, method_jobs, summaries

# Each method takes a number from somewhere, and predicts no label at all once that is 100.
SHIFTED = """
import importlib, multiprocessing, runpy, subprocess, sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
sys.path.append("lib")

class Shifted(Mine):
    def decision_function(self, X):
        return super().decision_function(X) - self.shift()

def printed(*command):
    return float(subprocess.run(command, capture_output=True, check=True).stdout)

def imported(name):
    return importlib.import_module(name).SHIFT

def in_pool(start, function, name):
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        return pool.submit(function, name).result()
"""
WAYS = {
    "computed": ("imported('computed')", "lib/computed.py", "SHIFT = {}"),
    "forked": ("in_pool('fork', imported, 'forked')", "lib/forked.py", "SHIFT = {}"),
    "spawned": (
        "in_pool('spawn', eval, '__import__(\"spawned\").SHIFT')",
        "lib/spawned.py",
        "SHIFT = {}",
    ),
    "script": ("printed(sys.executable, 'script.py')", "script.py", "print({})"),
    "opened": ("float(Path('shift.txt').read_text())", "shift.txt", "{}"),
    "shell": ("printed('sh', 'tools/rival.sh')", "tools/rival.sh", "echo {}"),
}


def use(project, **shifts):
    classes = [
        f"class {name.title()}(Shifted):\n    shift = lambda self: {shift}\n"
        for name, shift in shifts.items()
    ]
    project.use("\n".join([SHIFTED, *classes]), **{name: {} for name in shifts})
    project.set("studies.small.splits.repeats", 1)


def macro_f1(project):
    return project.metrics().query("metric == 'macro_f1'").set_index("method")["value"]


def versions(project, method):
    runs = pd.read_parquet(project.study / "runs.parquet").set_index("method")
    return json.loads(runs.loc[method, "versions"])


def test_every_way_to_a_number_on_the_real_workflow(project):
    use(project, **{name: way[0] for name, way in WAYS.items()}, wrapper="imported('rival')")
    project.set("methods.shell.depends", ["tools"])
    project.install("rival", "1.0", "SHIFT = 0")
    for _, name, text in WAYS.values():
        project.write(name, text.format(0.0))
    project.run_to_metrics()
    assert macro_f1(project).min() > 0.3
    assert versions(project, "wrapper")["rival"] == "1.0"
    assert project.pending(step="collect") == set()

    project.install("rival", "1.1", "SHIFT = 100")
    for _, name, text in WAYS.values():
        # With its size and time as before, which Python's own cache would fall for.
        before = (project.folder / name).stat()
        project.write(name, text.format(100))
        os.utime(project.folder / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    output = project.run_to_metrics()
    assert macro_f1(project).to_dict() == dict.fromkeys([*WAYS, "wrapper"], 0)
    assert "  wrapper: rival changed from 1.0 to 1.1, 1 fit\n" in output
    for method, (_, name, _) in WAYS.items():
        assert f"  {method}: {name} changed, 1 fit\n" in output


def test_a_helper_edited_during_the_fit(project):
    edit = "subprocess.run('echo SHIFT = 100 > lib/helper.py', shell=True).returncode"
    use(project, edited=f"imported('helper') + {edit}")
    project.write("lib/helper.py", "SHIFT = 0")
    output = project.run_to_metrics(succeeds=False)
    assert "lib/helper.py changed during the run" in output
    project.settle()
    assert macro_f1(project)["edited"] == 0


def test_a_helper_edited_between_a_fit_and_its_scoring(project):
    use(project, first="imported('helper')", second="Path('lib/helper.py').write_text('')")
    project.write("lib/helper.py", "SHIFT = 0")
    project.set("studies.small.methods", ["first"])
    project.settle()
    project.set("studies.small.methods", ["second", "first"])
    project.set("studies.small.metrics", ["coverage"])
    with pytest.raises(ArtifactError, match=r"lib/helper\.py changed during the run"):
        project.settle()


def test_a_package_that_was_loaded_before_and_one_reinstalled_as_the_same_version(project):
    use(project, wrapper="imported('rival')")
    project.replace("custom.py", "import importlib", "import joblib, importlib")
    project.install("rival", "1.0", "SHIFT = 0", local=True)
    project.settle()
    assert "joblib" in versions(project, "wrapper")
    project.install("rival", "1.0", "SHIFT = 0", local=True)
    assert project.pending(step="collect") == set()
    project.install("rival", "1.0", "SHIFT = 100", local=True)
    project.settle()
    assert macro_f1(project)["wrapper"] == 0


def test_what_a_method_writes_is_none_of_its_inputs(project):
    count = "Path('count').write_text(Path('count').read_text() + '.') * 0"
    scratch = "printed('sh', '-c', 'echo $$ > out; echo 0') * len(Path('out').read_text())"
    use(project, counting=count, scratching=scratch)
    project.write("count", "")
    project.settle()
    project.write("count", "other")
    project.write("out", "other")
    assert project.pending(step="collect") == set()


def test_a_file_renamed_in_a_folder_that_a_method_depends_on(project):
    project.write("tools/a.bin", "1")
    project.set("methods.mine.depends", ["tools"])
    project.settle()
    (project.folder / "tools/a.bin").rename(project.folder / "tools/b.bin")
    assert project.pending() == method_jobs("mine", tuned=False) | summaries()


def test_a_metrics_further_file(project):
    project.write("costs.py", "def cost(Y, predictions):\n    return (Y != predictions).mean()")
    project.write("weights.txt", "1")
    metric = {"function": "costs.cost", "takes": "predictions", "better": "lower"}
    project.set("metrics", {"cost": {**metric, "depends": ["weights.txt"]}})
    project.set("studies.small.metrics", ["cost"])
    project.settle()
    project.write("weights.txt", "2")
    scoring = {("score", "first", method) for method in ("br", "mlknn", "mine")}
    assert project.pending() == scoring | summaries()
    (project.folder / "weights.txt").rename(project.folder / "weight.txt")
    with pytest.raises(ConfigError, match=r"metrics\.cost\.depends\. Did you mean 'weight\.txt'"):
        project.pending()


def test_an_upgraded_library_is_announced_and_redone_on_request(project):
    project.install("scipy", "99.0")
    output = project.run()
    assert "Nothing to be done" in output
    assert "  br, mine, mlknn: scipy changed from " in output
    assert " to 99.0, 6 fits\nTo redo them, set `rerun_after_upgrade: true`." in output
    project.set("rerun_after_upgrade", True)
    project.settle()
    recorded = pd.read_parquet(project.study / "runs.parquet")["versions"]
    assert {json.loads(each)["scipy"] for each in recorded} == {"99.0"}
    assert project.pending(step="collect") == set()


def test_forcing_fits_redoes_their_searches_and_copies_nothing(project):
    project.set("studies.small.methods", ["br"])
    project.set("studies.twin", project.read_config()["studies"]["small"])
    project.settle(study="twin")
    before = project.computed("fit") | project.computed("tune")
    output = project.run_to_metrics("--forcerun", "fit")
    assert jobs_in(output) == method_jobs("br", tuned=True) | {("collect",)}
    receipts = (project.folder / "results" / RUNS).glob("br/*/*.receipt.json")
    assert len({json.loads(path.read_text())["finished"] for path in receipts} - before) == 4
