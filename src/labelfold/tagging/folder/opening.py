"""Open a folder that ``labelfold discover`` wrote, in this release or in the first.

The first release kept no model and no path, only sheets with the start of each text. A model
is learnt from those sheets each time, and the folder is left as it is.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from labelfold.errors import ArtifactError
from labelfold.report.escaping import csv_cell
from labelfold.tagging.assignment import Assignment
from labelfold.tagging.folder.project import MODEL, Project, Settings
from labelfold.tagging.learning.audit import Audit
from labelfold.tagging.learning.known import KnownModel
from labelfold.tagging.learning.labels import FeatureLabel, FeatureModel, Proposal
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import TagSet

_LABELS, _ASSIGNMENTS = "new_labels.csv", "assignments.csv"


def open_project(folder: Path) -> Project:
    """The model in a folder, for tagging and review."""
    if (project := find_project(folder, with_known=True)) is None:
        raise ArtifactError(
            f"{folder} holds no {MODEL}. Run 'labelfold discover FILE --out {folder}' first."
        )
    return project


def find_project(folder: Path, *, with_known: bool = False) -> Project | None:
    """The model in a folder, if there is one."""
    if (folder / MODEL).exists():
        return Project.load(folder)
    try:
        labels = _read_sheet(folder / _LABELS)
        # Sheets with names are this release's, and say too little without their model.
        if "name" not in labels:
            return _from_sheets(labels, _read_sheet(folder / _ASSIGNMENTS), with_known)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (KeyError, ValueError) as error:
        if with_known:
            raise ArtifactError(
                f"The sheets in {folder} are not as labelfold wrote them ({error}). "
                "Run 'labelfold discover' again with the same --out."
            ) from error
    return None


def _read_sheet(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False).map(_unescaped)


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and csv_cell(cell[1:]) == cell else cell


def _from_sheets(labels: pd.DataFrame, sheet: pd.DataFrame, with_known: bool) -> Project:
    members = sheet[labels["label"]].astype(float)
    # Without a text, the labels and its place are all that is known of a row.
    raw = (
        sheet[["text"]].astype("str") if "text" in sheet else members.assign(row=sheet.index + 1.0)
    )
    rows = Rows(raw, list(raw), sheet["id"].tolist() if "id" in sheet else None, whole=False)
    tags = sheet["known_tags"].str.split("; ").explode()
    file_tags = {str(tag): np.unique(at) for tag, at in tags.groupby(tags).groups.items() if tag}
    proposals = []
    if len(labels):
        model = FeatureModel.imitating(rows, members.to_numpy(bool))
        for k, line in enumerate(labels.to_dict("records")):
            words, confidence = line["top_words"].split("; "), float(line["confidence"])
            name, scorer = " / ".join(words[:3]) or "unnamed", FeatureLabel(model, k)
            proposals.append(Proposal(line["label"], name, words, confidence, False, scorer))
    assignment, known, audit = Assignment(Teacher(rows, None), file_tags), None, Audit()
    if with_known and file_tags and rows.text_names:
        known_tags = TagSet(file_tags, [], [], rows).with_status("tag")
        Y = assignment.matrix(known_tags)
        known, held_out = KnownModel.fit(rows, Y, known_tags, None, seed=0)
        audit = Audit.of(known_tags, Y, held_out, known.stack.thresholds_, rows)
    last_number = max((int(each.id.removeprefix("new_")) for each in proposals), default=0)
    return Project(Settings(), assignment, proposals, last_number, known, audit)
