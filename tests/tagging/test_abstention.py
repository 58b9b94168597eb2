"""Rows that get no tag, and what ``apply`` reports on new rows."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from labelfold.errors import ConfigError, DataError
from labelfold.tagging import Tagger
from labelfold.tagging.audit.drift import find_subjects
from labelfold.tagging.commands.applied import NewSubject, RunSummary, SetAside, TagSummary
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.scoring.abstention import NO_TEXT, UNLIKE, Abstention
from tests.tagging.commands import labelfold, table
from tests.tagging.test_verdicts import EXPORTS

RNG = np.random.default_rng(0)
WORDS = np.array(["".join(word) for word in RNG.choice(list("bdgkmaou"), (6000, 7))])


def prose(n_rows, words=WORDS):
    """Texts whose words follow Zipf's law."""
    weights = 1 / np.arange(1, len(words) + 1)
    return list(map(" ".join, RNG.choice(words, (n_rows, 25), p=weights / weights.sum())))


def as_rows(texts, vectors=None, **columns):
    raw = pd.DataFrame({"text": pd.array(texts, "str"), **columns})
    return Rows(raw, list(raw), vectors=vectors)


def test_empty_and_meaningless_texts_do_not_get_the_commonest_tag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labelfold(f"discover {EXPORTS}/majority_tag.csv --text text --labels tags --n-latent 1")
    apply = f"apply discovered {EXPORTS}/majority_tag_new.csv --out out.csv"
    labelfold(apply)
    assert table("out.csv")["predicted_tags"].tolist() == ["", "", "", "billing"]
    assert table("out.csv")["needs_review"].tolist() == [NO_TEXT, NO_TEXT, UNLIKE, ""]
    labelfold(f"{apply} --at-least-one")
    assert table("out.csv")["predicted_tags"].tolist() == ["billing"] * 4
    assert table("out.csv")["needs_review"].tolist() == [NO_TEXT, NO_TEXT, UNLIKE, ""]


def test_the_tagger_says_why(found):
    texts = ["", None, " 123 <br> ", "My card was stolen", "The zebras graze on the wide savannah"]
    assert Tagger.load(found).needs_review(texts) == [NO_TEXT] * 3 + [None, UNLIKE]
    assert Tagger.load(found).needs_review([]) == []


@pytest.mark.parametrize("replies", [0, 3])
def test_another_subject_is_set_aside_and_few_of_the_own_rows(replies):
    training = [
        f"{text}{' ' + WORDS[n] if n else ''}" for text in prose(600) for n in range(replies + 1)
    ]
    abstention = Abstention.fit(as_rows(training), is_embedded=False)
    other_subject = prose(300, np.r_[WORDS[:10], RNG.permutation(WORDS[10:])])
    assert np.array(abstention.reasons(as_rows(prose(1000))), bool).mean() < 0.04
    assert np.array(abstention.reasons(as_rows(other_subject)), bool).mean() > 0.8


def test_with_vectors_those_decide():
    centres = RNG.normal(size=(40, 64))

    def near(subjects, n_rows):
        noise = RNG.normal(size=(n_rows, 64))
        return as_rows(prose(n_rows), centres[RNG.choice(subjects, n_rows)] + 1.5 * noise)

    abstention = Abstention.fit(near(range(20), 1000), is_embedded=True)
    assert np.array(abstention.reasons(near(range(20), 1000)), bool).mean() < 0.03
    assert np.array(abstention.reasons(near(range(20, 40), 300)), bool).mean() > 0.5


@pytest.mark.parametrize(("n_empty", "reason"), [(0, NO_TEXT), (30, None)])
def test_beside_other_columns_a_text_may_be_missing_if_it_often_was(n_empty, reason):
    training = as_rows(prose(100) + [""] * n_empty, size=np.arange(100 + n_empty))
    assert Abstention.fit(training, False).reasons(as_rows([""], size=[3])) == [reason]


def test_dicts_are_rows_or_columns(found):
    tagger, late = Tagger.load(found), "My parcel is late"
    assert tagger.predict({"id": 7, "body": late}) == [["shipping"]]
    assert tagger.predict({"body": [late, ""]}) == [["shipping"], []]
    assert tagger.predict([{"body": ""}, {"body": late}]) == [[], ["shipping"]]
    with pytest.raises(DataError, match="body"):
        tagger.predict({"message": late})
    with pytest.raises(ValueError, match="got a set"):
        tagger.predict({late})


def test_a_change_of_style_is_no_new_subject():
    new = [f"Yeah, I want to go and get it. {text}" for text in prose(100)]
    new += [f"mortgage {text}" for text in prose(30)]
    earlier = [f"It is this and that, or not, for the {text}" for text in prose(600)]
    assert [subject.words for subject in find_subjects(earlier, new)] == [["mortgage"]]


def test_the_summary_has_the_counts_of_the_output(found):
    tickets = table("tickets.csv")
    texts = [*tickets["body"], "", *(f"Zebras graze near {word} savannah" for word in WORDS[:99])]
    pd.DataFrame({"id": range(700), "body": texts}).to_csv("new.csv", index=False)
    said = labelfold("apply found new.csv --out out.csv --summary run.json").stdout
    summary, result = json.loads(Path("run.json").read_text()), table("out.csv")
    assert (summary["rows"], summary["untagged"]) == (700, result["predicted_tags"].eq("").sum())
    assert summary["set_aside"]["reasons"] == {NO_TEXT: 1, UNLIKE: 99}
    assert summary["set_aside"]["share"] == 100 / 700
    assert len(summary["tags"]) == 5
    for each in summary["tags"]:
        assert each["share"] == result["predicted_tags"].str.contains(each["tag"]).mean()
        assert each["training_share"] == tickets["tags"].str.contains(each["tag"]).mean()
    assert "savannah" in summary["new_subjects"][0]["words"]
    assert any("Many rows are unlike" in each for each in summary["warnings"])
    assert all(each in said for each in summary["warnings"])
    for path in ("found/model.json", "out.csv"):
        with pytest.raises(ConfigError):
            labelfold(f"apply found new.csv --out out.csv --summary {path}")


def test_warnings_on_late_rows_reach_the_summary(found):
    lines = ["id,body", *(f"{n},My parcel is late" for n in range(5100)), "5100,"]
    Path("new.csv").write_text("\n".join(lines), encoding="utf-8")
    labelfold("apply found new.csv --out out.csv --summary run.json --no-probabilities")
    warnings = json.loads(Path("run.json").read_text())["warnings"]
    assert any(each.startswith("Rows 5,001 to 5,101") for each in warnings)


def test_every_field_of_the_summary_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "quality.md").read_text(encoding="utf-8")
    fields = {
        f for each in (RunSummary, SetAside, TagSummary, NewSubject) for f in each.model_fields
    }
    assert fields <= set(re.findall(r"`(\w+)`", page))
