"""What the commands do to the user's cells, and leave behind when they are stopped."""

import multiprocessing
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from labelfold.tagging.workers import started
from tests.tagging.commands import DISCOVER, labelfold, table

ENDLESS = """
import itertools, pathlib
from labelfold.cli.stopping import cleaning_up_on_signals
from labelfold.files import atomic_path
from labelfold.tagging.workers import map_in_order

with cleaning_up_on_signals(), atomic_path(pathlib.Path("out.csv")) as partial:
    partial.touch()
    for _, number in map_in_order(abs, enumerate(itertools.count()), 2):
        if number == 10:
            print(flush=True)
"""


@pytest.mark.parametrize("command", ["apply found rows.csv", "export found --source rows.csv"])
def test_formulas_are_guarded_unless_the_file_is_for_a_program(found, command):
    rows = table("tickets.csv").assign(phone="+44 20 7946 0000")
    rows.loc[0, "phone"] = "=1+1"
    rows.to_csv("rows.csv", index=False)
    assert "formulas: 1." in labelfold(f"{command} --out out.csv").stdout
    assert table("out.csv")["phone"][:2].tolist() == ["'=1+1", "+44 20 7946 0000"]
    assert "formulas" not in labelfold(f"{command} --out out.csv --verbatim").stdout
    assert table("out.csv")[list(rows)].equals(rows)


def test_a_note_on_later_rows_says_which(found):
    Path("new.csv").write_text("id,body\n" + "1,late\n" * 5001 + "2,\n" * 3)
    said = labelfold("apply found new.csv --no-probabilities --out out.csv").stdout
    assert "Rows 5,001 to 5,004: In column 'body', 3 of 4 texts are empty." in said
    assert said.count("\nFields are separated by commas.") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_a_stopped_command(tmp_path, number):
    with subprocess.Popen([sys.executable, "-c", ENDLESS], cwd=tmp_path, stdout=-1) as process:
        process.stdout.readline()
        workers = psutil.Process(process.pid).children()
        process.send_signal(number)
        # The pipe ends when the last process that holds it has.
        process.communicate(timeout=60)
    assert len(workers) >= 2
    assert number == signal.SIGKILL or (process.returncode, list(tmp_path.iterdir())) == (143, [])


def test_a_search_in_another_process_finds_the_same(found, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr("labelfold.tagging.fitting.fit._ROWS_TO_REPAY_A_WORKER", 0)
    # The worker imports its own.
    monkeypatch.setattr("labelfold.methods.PhraseDiscovery", None)
    labelfold(f"{DISCOVER} --out again")
    for sheet in ("new_labels.csv", "assignments.csv", "tags.csv"):
        assert table(f"again/{sheet}").equals(table(f"found/{sheet}"))


def test_a_failure_does_not_wait_for_the_task_beside_it():
    with pytest.raises(KeyError), started(signal.pause, beside=True):
        raise KeyError
    assert not multiprocessing.active_children()
