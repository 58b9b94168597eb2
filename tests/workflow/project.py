"""A small project on the real workflow, with its own copy of labelfold's source to edit."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml
from sklearn.datasets import make_multilabel_classification

ROOT = Path(__file__).parents[2]
COPIED = ("src", "workflow", "profiles", "envs", "Snakefile")
SUMMARIES = {"collect", "compare", "tables", "figures", "report"}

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

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder / "src")},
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

    def pending(self, *arguments):
        """The jobs of a dry run: (step, dataset, method, split), without absent parts."""
        return jobs_in(self.snakemake("--dry-run", *arguments))

    def metrics(self):
        return pd.read_parquet(self.study / "metrics.parquet")


def jobs_in(output):
    jobs = set()
    for step, body in re.findall(r"^(?:local)?rule (\w+):\n((?: {4}.*\n)+)", output, re.MULTILINE):
        if wildcards := re.search(r"wildcards: (.*)", body):
            values = dict(pair.split("=") for pair in wildcards[1].split(", "))
            jobs.add((step, *(values[k] for k in ("dataset", "method", "split") if k in values)))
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
