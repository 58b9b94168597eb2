"""What the user's code reads, imports or wraps cannot change without a rerun."""

import json
import os

import pandas as pd
import pytest

from labelfold.errors import ArtifactError, ConfigError
from tests.workflow.project import RUNS, jobs_in, method_jobs, summaries

# Each method takes a number from somewhere, and predicts no label at all once that is 100.
SHIFTED = """
import glob, importlib, multiprocessing, os, pkgutil, shutil, subprocess, sys, tempfile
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

def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (OSError, ImportError):
        return 0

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

# How a method may look for what is not there yet, and the file that it would find.
SEARCHES = {
    "opening": ("attempt(lambda: len(open('a.txt').read()))", "a.txt"),
    "exists": ("Path('b.txt').exists()", "b.txt"),
    "access": ("os.access('deep/er/c.txt', os.R_OK)", "deep/er/c.txt"),
    "isdir": ("os.path.isdir('d')", "d/any"),
    "globbing": ("len(glob.glob('*.e'))", "new.e"),
    "rooted": ("len(glob.glob('*', root_dir='f[1]'))", "f[1]/new"),
    "pathglob": ("len(list(Path('g').glob('*.txt')))", "g/new.txt"),
    "recursive": ("len(list(Path().rglob('*.h')))", "h/below/new.h"),
    "listing": ("len(os.listdir('i')) - 1", "i/new"),
    "walking": ("sum(len(files) for _, _, files in os.walk('j'))", "j/below/new"),
    "importing": ("attempt(lambda: bool(importlib.import_module('k')))", "lib/k.py"),
    "plugins": ("len(list(pkgutil.iter_modules(['l'])))", "l/plugin.py"),
    "child": ("printed(sys.executable, 'child.py')", "m.txt"),
    "logging": ("Path('calls.n').write_text('') + len(glob.glob('*.n')) - 1", "new.n"),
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


def test_what_a_method_looked_for_appears_later(project):
    use(project, **{name: f"100 * ({search})" for name, (search, _) in SEARCHES.items()})
    project.write("child.py", "import os\nprint(int(os.path.isfile('m.txt')))")
    project.write("i/old", "")
    project.write("lib/old.py", "")
    project.write("g/old.md", "")
    project.settle()
    assert macro_f1(project).min() > 0.3
    for unrelated in ("notes.md", "g/notes.md", "i/.new.swp", "lib/other.py"):
        project.write(unrelated, "")
    assert project.pending(step="collect") == set()

    for _, name in SEARCHES.values():
        project.write(name, "1")
    reasons = project.reasons(step="collect")
    assert reasons["fit", "first", "exists", "r0"] == "b.txt changed"
    assert reasons["fit", "first", "pathglob", "r0"] == "g/*.txt changed"
    project.settle()
    assert macro_f1(project).to_dict() == dict.fromkeys(SEARCHES, 0)
    assert project.pending(step="collect") == set()
    (project.folder / "new.e").unlink()
    assert {job[2] for job in project.pending(step="collect") if job[0] == "fit"} == {"globbing"}


def test_files_edited_while_the_job_runs(project):
    # The job cannot tell this script's edits from those of a person in another window.
    project.write("edit.sh", 'echo $2 > "$1.txt"; echo 0')
    read = "float(Path('{}.txt').read_text())".format
    edit = "printed('sh', 'edit.sh', '{}', '{}')".format
    use(
        project,
        before=f"{edit('a', 0)} + {read('a')}",
        undone=f"{read('b')} + {edit('b', 100)} + {read('b')} + {edit('b', 0)}",
        mapped="float(open('c.txt', 'r+').read())",
    )
    for name in "abc":
        project.write(f"{name}.txt", "0\n")
    project.settle()

    def stale():
        return {job[2] for job in project.pending(step="collect") if job[0] == "fit"}

    assert stale() == {"undone"}
    project.write("a.txt", "100")
    project.write("c.txt", "100")
    assert stale() == {"before", "undone", "mapped"}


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
    project.replace("custom.py", "import glob", "import joblib, glob")
    project.install("rival", "1.0", "SHIFT = 0", local=True)
    project.settle()
    assert "joblib" in versions(project, "wrapper")
    project.install("rival", "1.0", "SHIFT = 0", local=True)
    assert project.pending(step="collect") == set()
    project.install("rival", "1.0", "SHIFT = 100", local=True)
    project.settle()
    assert macro_f1(project)["wrapper"] == 0


OWN_FILES = """
def new_log():
    os.mkdir(f"logs/version_{len(os.listdir('logs'))}")
    return 0

def in_scratch():
    with tempfile.TemporaryDirectory(dir=".") as folder:
        subprocess.run(["sh", "-c", "echo 0 > a$$"], cwd=folder)
        shutil.copytree(folder, f"{folder}/copy", ignore=shutil.ignore_patterns("copy"))
        return float(Path(folder, "copy", os.listdir(f"{folder}/copy")[0]).read_text())

"""


def test_what_a_method_writes_is_none_of_its_inputs(project):
    count = "Path('count').write_text(Path('count').read_text() + '.') * 0"
    scratch = "printed('sh', '-c', 'echo $$ > out; echo 0') * len(Path('out').read_text())"
    use(project, counting=count, scratching=scratch, logging="new_log()", tidy="in_scratch()")
    project.replace("custom.py", "def in_pool(", f"{OWN_FILES}def in_pool(")
    project.set("studies.small.splits.repeats", 2)
    project.write("logs/version_0/log", "")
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
    project.set("studies.equal", project.read_config()["studies"]["small"])
    project.settle(study="equal")
    before = project.computed("fit") | project.computed("tune")
    output = project.run_to_metrics("--forcerun", "fit")
    assert jobs_in(output) == method_jobs("br", tuned=True) | {("collect",)}
    receipts = (project.folder / "results" / RUNS).glob("br/*/*.receipt.json")
    assert len({json.loads(path.read_text())["finished"] for path in receipts} - before) == 4
