"""What each kind of edit reruns."""

import os
import shutil
import time

import pytest

from tests.workflow.project import (
    dataset_jobs,
    every_method,
    jobs_in,
    method_jobs,
    small_table,
    summaries,
)

SCORING = {("score", "first", method) for method in ("br", "mlknn", "mine")}


def test_first_run_does_every_job_once(finished):
    assert jobs_in(finished.output) == dataset_jobs("first") | summaries()


def test_edits_that_change_nothing(project):
    def reordered(value):
        if not isinstance(value, dict):
            return value
        return {key: reordered(value[key]) for key in reversed(value)}

    project.write_config(reordered(project.read_config()))
    project.replace("own.py", "Offers only", "Has nothing but")
    project.replace("src/labelfold/methods/mlknn.py", "\nclass ", "\n# A comment.\n\nclass ")
    for path in [*project.folder.glob("src/**/*.*"), *project.folder.glob("workflow/**/*.*")]:
        if "__pycache__" not in path.parts:
            path.write_bytes(path.read_bytes())
    os.utime(project.folder / "first.csv")
    assert "Nothing to be done" in project.run()


def test_results_copied_without_their_times(project):
    for path in sorted(project.folder.glob("results/**/*"), reverse=True):
        os.utime(path)
    shutil.rmtree(project.folder / ".snakemake")
    shutil.rmtree(project.folder / "results/.state")
    assert project.dry_run() == set()


def test_a_dry_run_of_other_settings_changes_nothing(project):
    assert project.dry_run("--config", "methods={br: {grid: {penalty: [1e-3, 2]}}}")
    assert project.dry_run() == set()


def test_a_methods_code_reruns_it_and_those_that_wrap_it(project):
    wrapper = {"estimator": {"class": "labelfold.methods.MLkNN"}}
    project.set("methods.kram", {"class": "labelfold.methods.KRAM", "params": wrapper})
    project.set("studies.small.methods", ["br", "mlknn", "mine", "kram"])
    project.settle()
    project.change_code("methods/mlknn.py")
    expected = method_jobs("mlknn", tuned=False) | method_jobs("kram", tuned=False)
    assert project.pending() == expected | summaries()


def test_an_own_estimators_file(project):
    project.replace("own.py", "- 0.5", "- 0.4")
    assert project.pending() == method_jobs("mine", tuned=False) | summaries()


def test_a_methods_parameters(project):
    project.set("methods.mlknn.params.n_neighbors", 4)
    assert project.pending() == method_jobs("mlknn", tuned=False) | summaries()


def test_a_methods_grid(project):
    project.set("methods.br.grid.penalty", [0.1, 1])
    assert project.pending() == method_jobs("br", tuned=True) | summaries()


def test_a_shared_numeric_module(project):
    project.change_code("numerics/ridge.py")
    expected = method_jobs("br", tuned=True) | method_jobs("mlknn", tuned=False)
    assert project.pending() == expected | summaries()


def test_a_word_list(project):
    with (project.folder / "src/labelfold/features/function_words.toml").open("a") as file:
        file.write("\n")
    assert project.reasons()["report",] == "labelfold/features/function_words.toml changed"


def test_a_metrics_code(project):
    project.change_code("metrics/bipartition/per_label.py")
    assert project.pending() == SCORING | summaries()


def test_the_tuning_metrics_code(project):
    project.change_code("metrics/ranking/average_precision.py")
    assert project.pending() == method_jobs("br", tuned=True) | SCORING | summaries()


def test_a_new_metric(project):
    project.change_code("metrics/registry.py")
    project.set("studies.small.metrics", ["average_precision", "macro_f1", "coverage"])
    assert project.pending() == SCORING | summaries()


def test_figure_code(project):
    project.change_code("report/study/figures/__init__.py")
    assert project.pending() == summaries({"figures", "report"})


def test_the_pages_template(project):
    project.replace("src/labelfold/report/templates/base.html", "<body>", "<body> ")
    assert project.pending() == summaries({"report"})


def test_a_new_method(project):
    project.set("methods.llsf", {"class": "labelfold.methods.LLSF"})
    project.set("studies.small.methods", ["llsf", "br", "mlknn", "mine"])
    assert project.pending() == method_jobs("llsf", tuned=False) | summaries()


def test_a_new_dataset(project):
    small_table(1).to_csv(project.folder / "second.csv", index=False)
    project.set("datasets.second", {"path": "second.csv", "labels": ["y0", "y1"]})
    project.set("studies.small.datasets", ["second", "first"])
    assert project.pending() == dataset_jobs("second") | summaries()


def test_a_new_repeat(project):
    project.set("studies.small.splits.repeats", 3)
    expected = {("split", "first", "r2")} | every_method(splits=["r2"])
    assert project.pending() == expected | summaries()


def test_a_method_removed(project):
    project.set("studies.small.methods", ["br", "mine"])
    assert jobs_in(project.run()) == summaries()
    assert set(project.metrics()["method"]) == {"br", "mine"}
    assert "mlknn" not in (project.study / "report.html").read_text()


def test_a_data_files_content_even_with_its_old_time(project):
    path = project.folder / "first.csv"
    before = path.stat()
    small_table(5).to_csv(path, index=False)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.pending() == dataset_jobs("first") | summaries()


def test_edits_after_snakemakes_records_are_lost(project):
    shutil.rmtree(project.folder / ".snakemake")
    # As if they came from a machine whose clock is ahead.
    for path in project.folder.glob("results/[!.]*/**/*"):
        os.utime(path, (time.time() + 3600,) * 2)
    project.set("methods.br.grid.penalty", [0.1, 1])
    project.replace("own.py", "- 0.5", "- 0.4")
    expected = method_jobs("br", tuned=True) | method_jobs("mine", tuned=False)
    output = project.snakemake("--dry-run")
    assert jobs_in(output) == expected | summaries()
    assert "  mine: own.py changed, 2 fits\n" in output
    assert "  br: `penalty` changed, 2 fits and 2 searches\n" in output
    assert "reason: own.py changed\n" in output
    assert "Updated input files" not in output


def test_forcing_a_rule_redoes_what_follows(project):
    assert project.dry_run("--forcerun", "score") == SCORING | summaries()


def test_a_job_that_only_snakemake_wants_redone_hides_no_edit_behind_it(project):
    project.replace("workflow/rules/data.smk", "} parse {", "}  parse {")
    project.replace("own.py", "- 0.5", "- 0.4")
    assert project.dry_run() == dataset_jobs("first") | summaries()


def test_touch_is_refused_after_an_edit_and_deletes_nothing(project):
    def results():
        return {
            path: path.read_bytes()
            for path in project.folder.glob("results/[!.]*/**/*.*")
            if path.is_file()
        }

    project.replace("own.py", "- 0.5", "- 0.4")
    before = results()
    output = project.run("--touch", succeeds=False)
    assert "--touch cannot vouch" in output
    assert "own.py changed" in output
    assert results() == before


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("methods.mlknn.params.n_neighbors", 4, "`n_neighbors` changed"),
        ("studies.small.seed", 1, "`seed` changed"),
        ("studies.small.splits.repeats", 3, "not computed yet"),
        ("methods.mine.depends", ["first.csv"], "first.csv changed"),
        ("store_models", True, "no model was stored"),
    ],
)
def test_the_first_cause_is_the_reason_for_all_that_follows(project, key, value, reason):
    project.set(key, value)
    assert set(project.reasons().values()) == {reason}


def test_options_that_change_no_result(project):
    project.set("methods.mine", {"class": "own.Mine", "threads": 2, "timeout_minutes": 5})
    project.set("max_request", {"runtime_minutes": 5})
    project.set("rerun_after_upgrade", True)
    assert project.pending(step="compare") == set()
