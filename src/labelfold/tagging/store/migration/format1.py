"""Format 1 kept no model and no path, only sheets with the start of each text.

A model is learnt from those sheets.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.errors import ArtifactError
from labelfold.tagging.audit.quality import Audit
from labelfold.tagging.model.assignments import NO_ROWS
from labelfold.tagging.model.matching import identify
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import FeatureLabel, FeatureModel
from labelfold.tagging.model.tags import Definition, Proposal, proposal_id
from labelfold.tagging.model.tagset import TagSet
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.store.fit import Fit, Summary
from labelfold.tagging.store.migration.decisions import first_version

LABELS, ASSIGNMENTS = "new_labels.csv", "assignments.csv"
_HEADER = b"label,top_words,size,untagged,confidence,related_tags"
_GUARDED = re.compile(r"'(?=[\t\r]|\s*[=+\-@＝＋－＠])")


def holds_sheets(folder: Path) -> bool:
    if not ((folder / LABELS).is_file() and (folder / ASSIGNMENTS).is_file()):
        return False
    with (folder / LABELS).open("rb") as file:
        return file.readline(100).removeprefix(b"\xef\xbb\xbf").strip() == _HEADER


def read_fit(folder: Path) -> Fit:
    try:
        return _from_sheets(_read_sheet(folder / LABELS), _read_sheet(folder / ASSIGNMENTS))
    except (KeyError, ValueError) as error:
        raise ArtifactError(
            f"The sheets in {folder} are not as labelfold wrote them ({error}). Move them "
            "elsewhere, and run 'labelfold discover' again with the same --out."
        ) from error


def _read_sheet(path: Path) -> pd.DataFrame:
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
    return sheet.map(lambda cell: cell[1:] if _GUARDED.match(cell) else cell)


def _from_sheets(labels: pd.DataFrame, sheet: pd.DataFrame) -> Fit:
    members = sheet[labels["label"]].astype(float)
    # Without a text, the labels and its place are all that is known of a row.
    raw = (
        sheet[["text"]].astype("str") if "text" in sheet else members.assign(row=sheet.index + 1.0)
    )
    ids = sheet["id"].tolist() if "id" in sheet else None
    rows = identify(Rows(raw, list(raw), ids, whole=False))[0]
    tags = sheet["known_tags"].str.split("; ").explode()
    file_tags = {str(tag): np.unique(at) for tag, at in tags.groupby(tags).groups.items() if tag}
    version = first_version(rows, file_tags)
    definitions = [Definition(ids[0]) for ids in version.meanings.values()]
    known, audit = None, Audit()
    if definitions and rows.text_names:
        Y = sparse.csr_array(version.shown.tags > 0, dtype=np.int8)
        known_tags = TagSet(definitions, rows).with_state("active")
        known, held_out, groups = KnownModel.fit(rows, Y, known_tags, None, seed=0)
        answered = [NO_ROWS] * len(known_tags)
        audit = Audit.of(answered, Y, held_out, known.stack.thresholds_, rows, groups)
    if len(labels):
        model = FeatureModel.imitating(rows, members.to_numpy(bool))
        for k, line in enumerate(labels.to_dict("records")):
            words, handle = line["top_words"].split("; "), line["label"]
            tag_id = proposal_id(handle, " / ".join(words[:3]) or "unnamed", words)
            proposal = Proposal(handle, words, float(line["confidence"]))
            definitions.append(Definition(tag_id, FeatureLabel(model, k), proposal))
    last = max((int(handle.removeprefix("new_")) for handle in labels["label"]), default=0)
    return Fit(Summary(last_proposal=last), rows, version, definitions, known=known, audit=audit)
