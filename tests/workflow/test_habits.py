"""What a Snakemake user expects: targets, modules, a short log."""

import re
import shutil
from types import SimpleNamespace

import pytest
import yaml

from labelfold.errors import ConfigError
from labelfold.pipeline.cache.freeze import freeze
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.plan import Plan
from labelfold.pipeline.targets import Targets
from tests.workflow.project import ROOT, Project, jobs_in

LABELFOLD = ("-c", "from labelfold.cli import main; main()")
MEANS = "results/studies/small/tables/means.csv"


def test_a_table_and_a_figure_as_targets_are_brought_up_to_date(project):
    figure = next(project.study.glob("figures/*.pdf")).relative_to(project.folder)
    project.set("studies.small.methods", ["br", "mine"])
    assert ("figures",) in project.dry_run(str(figure))
    assert "mlknn" in (project.folder / MEANS).read_text()
    absent = project.run(MEANS, MEANS.replace("means", "absent"), "-k", succeeds=False)
    assert "The study has only these:" in absent
    assert "mlknn" not in (project.folder / MEANS).read_text()
    mistyped = project.run(MEANS.replace("means", "mean"), succeeds=False)
    assert "Unknown file 'mean.csv'. Did you mean 'means.csv'?" in mistyped


@pytest.mark.parametrize("target", ["smal", "results/studies/smal/report.html"])
def test_a_mistyped_study(project, target):
    output = project.run(target, succeeds=False)
    assert output.endswith("Error: Unknown study 'smal'. Did you mean 'small'?\n")


@pytest.mark.parametrize(
    ("step", "changes", "message"),
    [
        ("fit", {"protocol": "dem.standard.known70"}, "study 'dem'. Did you mean 'demo'?"),
        ("fit", {"protocol": "demo.standard.known7"}, "Did you mean 'demo.standard.known70'?"),
        ("fit", {"dataset": "digit"}, "dataset 'digit'. Did you mean 'digits'?"),
        ("fit", {"method": "brr"}, "method 'brr'. Did you mean 'br'?"),
        ("fit", {"split": "r00"}, "split 'r00'. Did you mean 'r0'?"),
        ("parse", {"protocol": "", "dataset": "digit"}, "Did you mean 'digits'?"),
    ],
)
def test_any_mistyped_part_of_a_path(tmp_path, monkeypatch, step, changes, message):
    monkeypatch.chdir(tmp_path)
    targets = Targets(SimpleNamespace(is_main_process=False), Plan(freeze(layered_config({}))))
    right = {
        "protocol": "demo.standard.known70",
        "dataset": "digits",
        "method": "br",
        "split": "r0",
    }
    with pytest.raises(ConfigError, match=re.escape(message)):
        targets.job(step, right | changes)


def test_a_missing_file_blocks_only_its_studies(project):
    small = project.read_config()["studies"]["small"]
    project.set("datasets.second", {"path": "frist.csv"})
    project.set("methods.absent", {"class": "absent.Method"})
    project.set("methods.broken", {"class": "broken.Method"})
    project.set("methods.scripted", {"class": "own.Mine", "depends": ["absent.sh"]})
    project.write("broken.py", "class Method(")
    project.set("studies.data", {**small, "datasets": ["second"]})
    for method in ("absent", "broken", "scripted"):
        project.set(f"studies.{method}", {**small, "methods": [method]})
    assert "Nothing to be done" in project.run("small")
    output = project.run("data", succeeds=False)
    assert "No file frist.csv for datasets.second. Did you mean 'first.csv'?" in output
    for study, message in [("broken", "broken.py, line 1"), ("scripted", "No file absent.sh")]:
        with pytest.raises(ConfigError, match=message):
            project.pending(study=study)


def test_requests_are_capped(project):
    project.set("max_request", {"memory_mb": 1234, "runtime_minutes": 7})
    output = project.snakemake("--dry-run", "--forcerun", "fit")
    assert set(re.findall(r"mem_mb=(\d+)", output)) == {"1234"}
    assert set(re.findall(r"runtime=(\d+)", output)) == {"7"}


def test_the_command_shows_a_bar_and_the_result_and_logs_the_rest(project):
    project.set("studies.small.title", "Another title")
    output = project.snakemake("run", program=LABELFOLD)
    table = (project.study / "summary.txt").read_text().strip()
    assert table in output
    assert "4 of 4 jobs" in output
    assert len(output.replace(table, "").splitlines()) < 40
    assert jobs_in(output) == set()
    (log,) = re.findall(r"Complete log\(s\): (.*)", output)
    assert jobs_in((project.folder / log).read_text()) == {("tables",), ("figures",), ("report",)}
    assert table in project.snakemake("run", program=LABELFOLD)


def test_the_documented_module_with_a_rule_of_ones_own(project, tmp_path):
    host = Project(tmp_path / "host")
    snakefile = re.search(r"```python\n(.*?)```", (ROOT / "docs/snakemake.md").read_text(), re.S)[1]
    host.write("Snakefile", snakefile.replace("demo", "small") + "\nshell.prefix('set -e; ')\n")
    settings = project.read_config()
    settings["studies"]["small"]["methods"] = ["mine"]
    host.write("config.yaml", yaml.safe_dump({"labelfold": settings, "unrelated": 1}))
    (host.folder / "src").symlink_to(project.folder / "src")
    for name in ("first.csv", "own.py"):
        shutil.copy(project.folder / name, host.folder)
    host.run()
    means = (host.folder / MEANS).read_text().splitlines()
    assert (host.folder / "macro_f1.csv").read_text().splitlines() == [
        line for line in means if "macro_f1" in line
    ]

    host.replace("own.py", "- 0.5", "- 0.4")
    output = host.snakemake("--dry-run")
    assert "mine: own.py changed, 2 fits" in output
    assert "rule macro_f1:" in output

    host.write("config.yaml", "labelfold: {}\nunrelated: 1\n")
    assert "rule macro_f1:" in host.snakemake("--dry-run")
