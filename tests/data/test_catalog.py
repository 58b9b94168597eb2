import csv
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from labelfold.data import catalog, load_dataset
from labelfold.data.catalog.entries import BUILTIN, CATALOG

with Path(__file__).with_name("catalog_facts.csv").open() as file:
    FACTS = {row["dataset"]: row for row in csv.DictReader(file)}
DENSE = {"cal500", "emotions", "scene", "yeast"}
FIRST_TEST_ROW = {"arts": 2000, "education": 2000, "scene": 1211, "bibtex_split": 4880}
# Rows, tags and positives of the original files.
CORPORA = {
    "nlupp_banking": (2071, 48, 4662),
    "se_cooking": (2000, 603, 4603),
    "se_robotics": (2000, 225, 5039),
    "ted": (2550, 416, 19154),
    "goemotions": (54263, 28, 63812),
}


def test_entries_are_complete_and_pinned():
    assert set(CATALOG) == {*FACTS, *CORPORA, "image", "mediamill", "eurlex_sm"}
    assert not set(CATALOG) & set(BUILTIN)
    for entry in CATALOG.values():
        assert all([entry.domain, entry.description, entry.credit, entry.files])
        for file in entry.files:
            assert re.fullmatch("[0-9a-f]{64}", file.sha256)
            assert re.fullmatch(rf"https://.*/[0-9a-f]{{40}}/.*{re.escape(file.name)}", file.url)


def test_planning_imports_no_numerical_library():
    code = (
        "import sys, labelfold.data.catalog.entries, labelfold.data.sources;"
        "print({'numpy', 'scipy', 'pandas', 'pooch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.fixture
def data(name, mirror, monkeypatch):
    # Without addresses, a gap in the mirror fails the test and reaches no public server.
    files = tuple(replace(file, url="") for file in CATALOG[name].files)
    monkeypatch.setattr(catalog.entries, "CATALOG", {name: replace(CATALOG[name], files=files)})
    return load_dataset(name, mirror=mirror)


@pytest.mark.parametrize("name", CORPORA)
def test_corpus_agrees_with_its_counts(name, data):
    assert (*data.Y.shape, data.Y.sum()) == CORPORA[name]
    assert len(data.texts) == len(data.Y)
    assert not any("tag_separator" in note or "'id'" in note for note in data.notes)


@pytest.mark.parametrize("name", FACTS)
def test_benchmark_agrees_with_its_facts(name, data):
    facts = FACTS[name]
    assert data.name == name
    assert data.X.shape == (int(facts["instances"]), int(facts["features"]))
    assert data.Y.shape == (int(facts["instances"]), int(facts["labels"]))
    assert (len(data.feature_names), len(data.label_names)) == (data.X.shape[1], data.Y.shape[1])
    assert data.Y.sum() == int(facts["positive_labels"])
    assert (data.X != 0).sum() == int(facts["nonzero_features"])
    if facts["first_label"]:
        assert data.label_names[0] == facts["first_label"]
        assert data.label_names[-1] == facts["last_label"]
    assert isinstance(data.X, np.ndarray if name in DENSE else sparse.csr_array)
    assert (data.X.dtype, data.Y.dtype) == (np.float64, np.int8)
    if name in FIRST_TEST_ROW:
        assert data.test_rows.tolist() == list(range(FIRST_TEST_ROW[name], len(data.Y)))
    else:
        assert data.test_rows is None
