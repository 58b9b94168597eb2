"""Run the commands on the sample tickets, and read what they write."""

import json
import sys
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from labelfold.cli import app

DISCOVER = "discover tickets.csv --text body --labels tags --id id --out found"
PROGRAM = [sys.executable, "-c", "from labelfold.cli import main; main()"]


def labelfold(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def table(path):
    return pd.read_csv(path, keep_default_na=False)


def f1(found, true):
    return 2 * (found & true).sum() / (found.sum() + true.sum())


def decide(decision, label, folder="found", **fields):
    """Append a line, as a person with an editor would."""
    with Path(folder, "decisions.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps({"decision": decision, "label": label, **fields}) + "\n")


def proposal_on(word, folder="found"):
    """The id of the proposal that best fits the rows with a word."""
    rows = table(f"{folder}/assignments.csv")
    topic = rows["text"].str.contains(word)
    return max(table(f"{folder}/new_labels.csv")["label"], key=lambda k: f1(rows[k] == 1, topic))


def exported(separator=", "):
    """The set of tags of each ticket, by its id."""
    labelfold("export found --out exported.csv")
    cells = table("exported.csv").set_index("id")["tags"]
    return cells.map(lambda cell: set(cell.split(separator)) - {""})
