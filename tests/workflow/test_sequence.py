"""A seeded random sequence of edits, renames, kills and reruns ends equal to a clean run."""

import os
import random
import shutil
import signal
import time

import pandas as pd
import pytest

from tests.workflow.project import small_table


class User:
    """Each edit draws from few values, so that earlier states come back."""

    def __init__(self, project, seed):
        self.project, self.chance, self.study = project, random.Random(seed), "small"
        project.replace("own.py", "- 0.5", "- __import__('shift').SHIFT * 1.0")
        project.write("shift.py", "SHIFT = 0.5")

    def edit(self):
        self.chance.choice([self.config, self.config, self.files, self.rename, self.damage])()

    def config(self):
        key, values = self.chance.choice(
            [
                ("methods.br.grid.penalty", [[0.1, 10], [1000, 2000]]),
                ("methods.mlknn.params.n_neighbors", [3, 5]),
                (f"studies.{self.study}.splits.repeats", [1, 2, 3]),
                (f"studies.{self.study}.seed", [0, 1]),
                (f"studies.{self.study}.methods", [["mine", "br"], ["br", "mlknn", "mine"]]),
                (f"studies.{self.study}.metrics", [["macro_f1"], ["macro_f1", "coverage"]]),
                ("store_models", [False, True]),
            ]
        )
        self.project.set(key, self.chance.choice(values))

    def files(self):
        kind, choice = self.chance.randrange(3), self.chance.randrange(2)
        if kind == 0:
            self.project.write("shift.py", f"SHIFT = {[0.5, 0.2][choice]}")
        elif kind == 1:
            source = (self.project.folder / "own.py").read_text()
            self.project.write("own.py", f"{source.rpartition('*')[0]}* {[1.0, 1.5][choice]}\n")
        else:
            small_table(choice).to_csv(self.project.folder / "first.csv", index=False)

    def rename(self):
        entry = self.project.read_config()["studies"][self.study]
        self.study = self.chance.choice(sorted({"small", "other", "third"} - {self.study}))
        self.project.set("studies", {self.study: entry})
        self.project.set("run", [self.study])

    def damage(self):
        files = [
            path for path in sorted(self.project.folder.glob("results/runs/**/*")) if path.is_file()
        ]
        self.chance.choice(files).write_bytes(b"damaged")
        shutil.rmtree(self.project.folder / ".snakemake", ignore_errors=True)

    def run(self, *, killed):
        target = f"results/studies/{self.study}/metrics.parquet"
        if not killed:
            self.project.run(target, "--nolock")
            return
        process = self.project.start("--cores", "2", target, "--nolock", start_new_session=True)
        remaining = self.chance.randint(1, 4)
        for line in process.stdout:
            if not (remaining := remaining - line.startswith("Finished jobid")):
                break
        time.sleep(self.chance.uniform(0, 0.05))
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()

    def assert_like_a_clean_run(self, folder):
        clean = self.project.copy(folder, results=False)
        clean.settle(study=self.study)
        found, expected = self.project.metrics(self.study), clean.metrics(self.study)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
        assert self.project.pending(step="collect", study=self.study) == set()


def test_on_the_real_workflow(project, finished, tmp_path):
    user = User(project, int(os.environ.get("LABELFOLD_TEST_SEED", 0)))
    for killed in (True, False, True, True, False):
        for _ in range(3):
            user.edit()
        if not killed:
            project.write("results/runs/forgotten.standard/.partial-0-predictions.npz", "half")
        user.run(killed=killed)
    user.assert_like_a_clean_run(tmp_path / "clean")
    assert not project.metrics(user.study).equals(finished.metrics())
    assert not list(project.folder.glob("results/**/.partial-*"))


@pytest.mark.parametrize("seed", [1, 2])
def test_a_longer_one_on_receipts_alone(project, tmp_path, seed):
    user = User(project, seed)
    for _ in range(8):
        user.edit()
        user.edit()
        project.settle(study=user.study)
    user.assert_like_a_clean_run(tmp_path / "clean")
