"""Other executors and environments give the results of a local run."""

import json
import re
import shutil

import pandas as pd
import pytest

from tests.workflow.slurm import one_node_cluster

NOTE_REQUEST = (
    "import os; os.system('scontrol show job $SLURM_JOB_ID; "
    "echo threads=$OPENBLAS_NUM_THREADS retries=$LABELFOLD_RETRIES_LEFT')"
)
WITHOUT_ACCOUNTING = [
    "--slurm-no-account",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=2",
    "--seconds-between-status-checks=2",
]


@pytest.mark.cluster
def test_slurm_even_if_the_config_is_edited(fresh, tmp_path):
    fresh.replace("own.py", "        self.model =", f"        {NOTE_REQUEST}\n        self.model =")
    fresh.set("methods.mine.threads", 2)
    fresh.set("methods.mine.resources", {"mem_mb": 1300})
    fresh.set("max_request", {"memory_mb": 1400, "runtime_minutes": 7})
    with one_node_cluster() as completed:
        local = fresh.copy(tmp_path / "local")
        local.settle()
        process = fresh.start("--profile", "profiles/slurm", *WITHOUT_ACCOUNTING)
        next(line for line in process.stdout if "has been submitted" in line)
        fresh.set("methods.mlknn.params.n_neighbors", 9)
        output, _ = process.communicate()
        assert process.returncode == 0, output
        # One job parses, two tune and six fit. The rest stay on the submit host.
        assert completed.read_text().count("JobState=COMPLETED") == 9
        assert completed.read_text().count("TimeLimit=7 ") == 9
    pd.testing.assert_frame_equal(fresh.metrics(), local.metrics(), check_exact=True)
    assert (fresh.study / "report.html").exists()
    for expected in ("cpu=2,mem=1300M", "threads=2 retries=2"):
        assert expected in fresh.log("mine")


@pytest.mark.conda
def test_conda(fresh, finished):
    assert shutil.which("conda"), "This test needs conda on the PATH."
    ours = (fresh.folder / "envs/environment.yaml").read_text()
    fresh.write("rival.yaml", ours.replace("dependencies:", "dependencies:\n  - toolz"))
    fresh.set("methods.mine.conda", "rival.yaml")
    fresh.replace("own.py", "        self.model =", "        import toolz\n        self.model =")
    fresh.run("--software-deployment-method", "conda")
    pd.testing.assert_frame_equal(fresh.metrics(), finished.metrics(), rtol=0, atol=1e-12)
    versions = [
        json.loads(pd.read_parquet(each.study / "runs.parquet")["versions"][0])
        for each in (fresh, finished)
    ]
    assert versions[0]["labelfold"] == versions[1]["labelfold"]
    assert list(fresh.folder.glob(".snakemake/conda/*/bin/python"))
    assert "Nothing to be done" in fresh.run("--software-deployment-method", "conda")


def test_a_methods_resources_and_environment_reach_its_jobs_alone(fresh):
    fresh.set("methods.mine.resources", {"gpu": 1, "mem_mb": 77_777, "slurm_partition": "gpus"})
    plan = fresh.snakemake("--dry-run", "--quiet", "progress").split("\nrule ")
    asking = [job for job in plan if "gpu=1" in job]
    assert {job.partition(":")[0] for job in asking} == {"fit"}
    assert asking == [job for job in plan if re.match(r"fit:.*method=mine", job, re.DOTALL)]
    assert all("mem_mb=77777" in job and "slurm_partition=gpus" in job for job in asking)

    fresh.write("rival.yaml", "dependencies: [python]")
    fresh.set("methods.mine.conda", "rival.yaml")
    assert "--software-deployment-method conda" in fresh.snakemake("--dry-run", succeeds=False)
