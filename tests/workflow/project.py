"""A small project on the real workflow, with its own copy of labelfold's source to edit."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest
import yaml
from sklearn.datasets import make_multilabel_classification

from labelfold.pipeline.cache import fingerprints, freeze, packages, snapshot
from labelfold.pipeline.cache.staleness import Staleness
from labelfold.pipeline.config import files as config_files
from labelfold.pipeline.job import digest
from labelfold.pipeline.launch import runner
from labelfold.pipeline.plan import Plan
from labelfold.pipeline.store.layout import LAYOUTS

ROOT = Path(__file__).parents[2]
COPIED = ("src", "workflow", "profiles", "envs", "Snakefile")
SUMMARIES = {"collect", "compare", "tables", "figures", "report"}
NAMING = ("dataset", "method", "split")
PACKAGES = "site-packages"
RUNS = "runs/small.standard/first"

OWN_METHOD = '''
from sklearn.linear_model import Ridge


class Mine:
    """Offers only a decision function."""

    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, Y):
        self.model = Ridge(self.alpha).fit(X, Y)

    def decision_function(self, X):
        return self.model.predict(X) - 0.5
'''


def small_config():
    ridge = {"class": "labelfold.methods.RidgeRelevance", "grid": {"penalty": [0.1, 10]}}
    return {
        "run": ["small"],
        "budget": "standard",
        "leave_out": [],
        "store_models": False,
        "budgets": {"standard": {}},
        "datasets": {"first": {"path": "first.csv", "labels": ["y0", "y1", "y2", "y3"]}},
        "methods": {
            "br": ridge,
            "mlknn": {"class": "labelfold.methods.MLkNN", "params": {"n_neighbors": 3}},
            "mine": {"class": "own.Mine"},
        },
        "studies": {
            "small": {
                "datasets": ["first"],
                "methods": ["br", "mlknn", "mine"],
                "splits": {"kind": "random", "repeats": 2},
                "tuning": {"metric": "average_precision", "folds": 2},
                "metrics": ["average_precision", "macro_f1"],
            }
        },
    }


def small_table(seed):
    X, Y = make_multilabel_classification(80, 6, n_classes=4, random_state=seed)
    return pd.concat([pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y).add_prefix("y")], axis=1)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.study = folder / "results/studies/small"

    @classmethod
    def create(cls, folder):
        folder.mkdir(exist_ok=True)
        for name in COPIED:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
        (folder / PACKAGES).mkdir()
        project = cls(folder)
        project.write_config(small_config())
        small_table(0).to_csv(folder / "first.csv", index=False)
        (folder / "own.py").write_text(OWN_METHOD)
        return project

    def copy(self, folder, *, results=True):
        ignored = () if results else ("results", ".snakemake")
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(*ignored))
        return Project(folder)

    def read_config(self):
        return yaml.safe_load((self.folder / "config.yaml").read_text())

    def write_config(self, config):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def set(self, dotted_key, value):
        section = config = self.read_config()
        *parents, last = dotted_key.split(".")
        for key in parents:
            section = section[key]
        section[last] = value
        self.write_config(config)

    def replace(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def change_code(self, module):
        with (self.folder / "src/labelfold" / module).open("a") as file:
            file.write("\nEDITED = True\n")

    def start(self, *arguments, program=("-m", "snakemake"), **options):
        return subprocess.Popen(
            [sys.executable, *program, *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": f"{self.folder}/src:{self.folder / PACKAGES}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def snakemake(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output, _ = process.communicate()
        assert (process.returncode == 0) == succeeds, output
        return output

    def run(self, *arguments, cores=2, **options):
        return self.snakemake("--cores", str(cores), *arguments, **options)

    def run_to_metrics(self, *arguments, **options):
        """Stop before the figures, which take longer than all the rest."""
        return self.run("results/studies/small/metrics.parquet", *arguments, **options)

    def dry_run(self, *arguments):
        """The jobs of a dry run: (step, dataset, method, split), without absent parts."""
        return jobs_in(self.snakemake("--dry-run", *arguments))

    def reasons(self, step="report", study="small"):
        """Why each job up to a step must run. This and the next two spare starting Snakemake."""
        with self._planned(step, study) as (frozen, jobs):
            staleness = Staleness(frozen)
            return {name_of(job): why for job in jobs if (why := staleness.reason(job))}

    def pending(self, **target):
        return set(self.reasons(**target))

    def settle(self, step="collect", study="small"):
        with self._planned(step, study) as (frozen, jobs):
            for job in list(filter(Staleness(frozen).reason, jobs)):
                runner.run_job(frozen, job, isolated=True)

    @contextmanager
    def _planned(self, step, study):
        with chdir(self.folder), pytest.MonkeyPatch.context() as patch:
            for module in (fingerprints, freeze, snapshot):
                patch.setattr(module, "PACKAGE_ROOT", self.folder / "src/labelfold")
            patch.setattr(config_files, "WORKFLOW_ROOT", self.folder)
            # Jobs record the extras that their process has imported, here for other tests.
            patch.setattr(runner, "used_libraries", lambda: ["numpy", "scipy", "sklearn"])
            for folder in (self.folder, self.folder / PACKAGES):
                patch.syspath_prepend(folder)
            forget_environment()
            try:
                plan = Plan(freeze.freeze(config_files.layered_config({})))
                plan.job(step, study=study)
                if step == "report":
                    plan.job("tables", study=study)
                yield plan.snapshot, plan.planned()
            finally:
                forget_environment()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def use(self, source, **methods):
        """Make these classes of a new module, by method id, the study's only methods."""
        self.write("custom.py", f"from own import Mine\n{dedent(source)}")
        for name, entry in methods.items():
            self.set(f"methods.{name}", {"class": f"custom.{name.title()}", **entry})
        self.set("studies.small.methods", list(methods))

    def install(self, name, version, source=None, *, local=False):
        """Put a distribution where this project's runs find it first."""
        for old in (self.folder / PACKAGES).glob(f"{name}-*.dist-info"):
            shutil.rmtree(old)
        about = f"{PACKAGES}/{name}-{version}.dist-info"
        self.write(f"{about}/METADATA", f"Name: {name}\nVersion: {version}\n")
        if source:
            self.write(f"{PACKAGES}/{name}.py", source)
            self.write(f"{about}/RECORD", f"{name}.py,sha256={digest(source)},{len(source)}\n")
        if local:
            self.write(f"{about}/direct_url.json", "{}")
        shutil.rmtree(self.folder / PACKAGES / "__pycache__", ignore_errors=True)

    def metrics(self, study="small"):
        return pd.read_parquet(self.study.parent / study / "metrics.parquet")

    def log(self, method, step="fit"):
        return (self.folder / f"results/logs/{RUNS}/{method}/r0/{step}.log").read_text()

    def computed(self, step="fit"):
        """When each distinct result of a step was computed. A copy keeps its original's time."""
        paths = self.folder.glob(f"results/runs/**/{step}.receipt.json")
        return {json.loads(path.read_text())["finished"] for path in paths}


def forget_environment():
    for cached in (fingerprints._source_root, packages.version_of, packages._installed):
        cached.cache_clear()
    packages.library_version.cache_clear()


def name_of(job):
    layout = LAYOUTS[job.step].folder.split("/")
    parts = zip(layout, job.folder.parts[-len(layout) :], strict=True)
    return (job.step, *(part for kind, part in parts if kind[1:-1] in NAMING))


def jobs_in(output):
    jobs = set()
    for step, body in re.findall(r"^(?:local)?rule (\w+):\n((?: {4}.*\n)+)", output, re.MULTILINE):
        if wildcards := re.search(r"wildcards: (.*)", body):
            values = dict(pair.split("=") for pair in wildcards[1].split(", "))
            jobs.add((step, *(values[k] for k in NAMING if k in values)))
    return jobs


def summaries(steps=SUMMARIES):
    return {(step,) for step in steps}


def method_jobs(method, *, tuned, dataset="first", splits=("r0", "r1")):
    steps = ("tune", "fit") if tuned else ("fit",)
    runs = {(step, dataset, method, split) for step in steps for split in splits}
    return runs | {("score", dataset, method)}


def every_method(**options):
    return (
        method_jobs("br", tuned=True, **options)
        | method_jobs("mlknn", tuned=False, **options)
        | method_jobs("mine", tuned=False, **options)
    )


def dataset_jobs(dataset):
    prepared = {("parse", dataset), ("split", dataset, "r0"), ("split", dataset, "r1")}
    return prepared | every_method(dataset=dataset)
