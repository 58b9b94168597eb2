"""A job with the same inputs, settings and code is computed once."""

import pandas as pd
import pytest

from tests.workflow.project import RUNS

COUNTED = """
import time

class Counted(Mine):
    def fit(self, X, Y):
        with open("fits", "a") as file:
            file.write(".")
        # Long enough for an equal job to start meanwhile.
        time.sleep(0.5)
        super().fit(X, Y)
"""


def rename_study(project, name):
    project.set("studies", {name: project.read_config()["studies"]["small"]})
    project.set("run", [name])


def test_two_studies_of_one_run_share_a_fit(project):
    project.use(COUNTED, counted={})
    project.set("studies.small.splits.repeats", 1)
    project.set("studies.ablation", project.read_config()["studies"]["small"])
    output = project.run_to_metrics("results/studies/ablation/metrics.parquet")
    assert (project.folder / "fits").read_text() == "."
    assert "counted: not computed yet, 2 fits (1 copied from equal jobs)" in output
    pd.testing.assert_frame_equal(project.metrics("ablation"), project.metrics())


def test_another_name_or_budget_computes_nothing(project, finished):
    rename_study(project, "renamed")
    project.set("budgets.quick", {"splits": 2})
    project.set("budget", "quick")
    project.set("methods.ridge", project.read_config()["methods"]["br"])
    project.set("studies.renamed.methods", ["ridge", "mlknn", "mine"])
    project.settle(study="renamed")
    assert len(list(project.folder.glob("results/runs/renamed.quick/*/*/*/predictions.npz"))) == 6
    for step in ("tune", "fit"):
        assert project.computed(step) == finished.computed(step)
    expected = finished.metrics().replace({"method": {"br": "ridge"}})
    pd.testing.assert_frame_equal(project.metrics("renamed"), expected, check_exact=True)


def test_models_turned_off_and_deleted(project):
    project.set("store_models", True)
    project.settle()
    models = list(project.folder.rglob("model.joblib"))
    assert len(models) == 6
    project.set("store_models", False)
    models[0].unlink()
    assert project.dry_run("results/studies/small/metrics.parquet") == set()

    project.set("store_models", True)
    assert [job[0] for job in project.pending(step="collect")].count("fit") == 1
    # A model of other code must not pass for the new fit's.
    project.set("store_models", False)
    project.replace("own.py", "- 0.5", "- 0.4")
    project.settle()
    assert not list((project.folder / "results" / RUNS).glob("mine/*/model.joblib"))


@pytest.mark.parametrize(
    ("spoil", "computed"),
    [
        (lambda project: project.write(f"results/{RUNS}/mine/r0/predictions.npz", "damaged"), 1),
        (lambda project: project.write("shift.py", "SHIFT = 0.1"), 2),
        (lambda project: project.install("numpy", "99.0"), 2),
        (lambda project: project.set("store_models", True), 2),
    ],
    ids=["damage", "a helper", "a library", "no model"],
)
def test_a_result_that_no_longer_holds_is_not_copied(project, spoil, computed):
    project.replace("own.py", "- 0.5", "- __import__('shift').SHIFT")
    project.write("shift.py", "SHIFT = 0.5")
    project.set("studies.small.methods", ["mine"])
    project.settle()
    before = project.computed()
    spoil(project)
    rename_study(project, "renamed")
    project.settle(study="renamed")
    assert len(project.computed() - before) == computed
