"""Files shaped like other tools' exports. Their text is made up."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from labelfold.cli import app
from labelfold.data import read_dataset
from labelfold.errors import DataError

EXPORTS = Path(__file__).with_name("exports")
TEXTS = [
    "Card was charged twice",
    "Password reset never arrives",
    "Wrong invoice so send my money back",
    "Locked out and cannot see invoices",
    "Returned the lamp and want a refund",
    "Export to spreadsheet is empty",
]
Y = [[1, 0, 0], [0, 1, 0], [1, 0, 1], [1, 1, 0], [0, 0, 1], [0, 0, 0]]
NAMES = ["billing", "login", "refund"]
POSITIONS = ["label_0", "label_1", "label_2"]


def read(name, labels="labels", text="text", **options):
    return read_dataset(EXPORTS / name, labels=labels, text=text, **options)


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize(
    ("name", "options", "names"),
    [
        ("setfit_multihot.csv", {}, POSITIONS),
        ("setfit_multihot.jsonl", {}, POSITIONS),
        ("setfit_multihot.parquet", {}, POSITIONS),
        ("setfit_multihot.csv", {"label_names": NAMES}, NAMES),
        ("hf_to_csv_int_lists.csv", {}, ["0", "1", "2"]),
        ("hf_to_csv_int_lists.csv", {"label_names": ",".join(NAMES)}, NAMES),
        ("labelstudio.csv", {"labels": "topic"}, NAMES),
        ("labelstudio.csv", {"labels": "topic.choices"}, NAMES),
        ("labelstudio_min.jsonl", {"labels": "topic"}, NAMES),
        ("labelstudio_min.jsonl", {"labels": "topic.choices"}, NAMES),
        ("labelstudio_min.jsonl", {"labels": "topic", "text": None}, NAMES),
        ("gh_issues.json", {"text": "title"}, NAMES),
        ("gh_issues.json", {"labels": "labels.name", "text": "title"}, NAMES),
        ("long_table.csv", {"labels": "tag", "id": "id"}, NAMES),
        ("stackexchange_angle.csv", {"labels": "Tags", "text": "Title"}, NAMES),
        ("doccano_hash.csv", {"labels": "label", "tag_separator": "#"}, NAMES),
        ("zendesk_spaces.csv", {"labels": "Tags", "text": "Subject", "tag_separator": " "}, NAMES),
        ("annif.tsv", {"columns": "text,labels"}, [f"http://example.org/s/{n}" for n in NAMES]),
        ("fasttext.txt", {"labels": None, "text": None}, NAMES),
        ("fasttext.txt", {}, NAMES),
    ],
)
def test_an_export_gives_the_same_rows(name, options, names):
    data = read(name, **options)
    assert (data.texts, data.Y.tolist(), data.label_names) == (TEXTS, Y, names)


def test_repeated_text_columns_are_one_text():
    data = read("jira.csv", "Labels", ["Summary", "Comment"])
    assert data.Y.tolist() == Y
    assert data.texts == [f"{text}\n\n01/Feb/24 9:30 AM;user1;checked the logs" for text in TEXTS]


def test_lines_without_an_id_get_a_note_that_names_it():
    data = read("long_table.csv", "tag")
    assert len(data.Y) == 8
    assert "set 'id' to 'id' to join them" in notes(data)


def test_accepted_lines_are_joined_by_their_text():
    data = read("prodigy_binary.jsonl", "label", id="text", where="answer=accept")
    assert (data.texts, data.Y.tolist(), data.label_names) == (TEXTS[:5], Y[:5], NAMES)
    assert "set 'id' to 'text'" in notes(read("prodigy_binary.jsonl", "label"))
    assert "as in answer=accept" in notes(read("prodigy_binary.jsonl", "label", id="text"))


def test_doubtful_separators_are_named():
    with pytest.raises(DataError, match=r"'billing#\w+'.*set 'tag_separator' to '#'"):
        read("doccano_hash.csv", "label")
    assert "joined by a space" in notes(read("zendesk_spaces.csv", "Tags", "Subject"))


def test_a_missing_header_names_its_option():
    with pytest.raises(DataError, match=r"no header.*'columns'"):
        read("annif.tsv")


def test_stray_quotes_join_no_rows_of_a_tsv_file():
    assert read("tsv_two_quotes.tsv").texts == [
        '"Charged twice',
        "No reset mail",
        'Returned the monitor 27"',
    ]
    assert len(read("tsv_two_quotes.tsv", quote='"').Y) == 1


def test_a_text_of_two_lines_gets_no_warning():
    data = read("two_line_text.csv", "tags", "body")
    assert data.texts == ["Hello,\nmy card was charged twice", "No reset mail"]
    assert "quote" not in notes(data)


def test_sharepoints_separator():
    data = read("sharepoint.csv")
    assert (data.Y.tolist(), data.label_names) == (Y, NAMES)


@pytest.mark.parametrize("labels", ["topic", "topic.taxonomy"])
def test_leaves_of_a_taxonomy_are_paths(labels, tags_of):
    assert tags_of(read("labelstudio_taxonomy.json", labels)) == [
        ["Hardware/Other"],
        ["Software/Other"],
        ["Hardware/Screen"],
        ["Hardware/Screen", "Software/Crash"],
    ]


def test_a_text_that_was_cut_within_an_emoji():
    texts = read("cut_emoji.jsonl", "tags").texts
    assert (len(texts), texts[4][-7:]) == (30, "happy \ufffd")


def test_a_styled_cell_is_no_content():
    assert read("styled_last_cell.xlsx", "tags", "body").texts == ["hello there", "bye now"]


def test_html_gives_its_visible_text():
    assert read("html_hidden.csv").texts == [
        "Card charged twice",
        "Password reset fails",
        "Réclamation: café machine",
    ]
    texts = read("html_mail_style.csv", "tags", "body").texts
    assert not re.search("font|Calibri|Mso|<", " ".join(texts))


def test_repeated_texts_are_reported():
    data = read("duplicate_answers.csv", "tags", "body")
    n_repeats = len(data.texts) - len(set(data.texts))
    assert f"{n_repeats} of {len(data.texts)} rows repeat an earlier text" in notes(data)
    assert f"'Not sure' ({data.texts.count('Not sure')} times)" in notes(data)


# What the manual's table calls a tool, and a file of that shape with the base rows.
DOCUMENTED = {
    "Annif": "annif.tsv",
    "doccano": "doccano_hash.csv",
    "fastText": "fasttext.txt",
    "GitHub": "gh_issues.json",
    "Hugging Face datasets, `to_csv`": "hf_to_csv_int_lists.csv",
    "Jira, CSV": "jira.csv",
    "Label Studio, CSV": "labelstudio.csv",
    "Prodigy, yes or no": "prodigy_binary.jsonl",
    "SetFit": "setfit_multihot.jsonl",
    "A SQL join": "long_table.csv",
    "Stack Exchange": "stackexchange_angle.csv",
    "Zendesk": "zendesk_spaces.csv",
}


@pytest.mark.parametrize(("tool", "name"), DOCUMENTED.items())
def test_the_manuals_commands(tool, name):
    manual = (Path(__file__).parents[3] / "docs/reference/tables.md").read_text("utf-8")
    command = re.search(rf"(?m)^\| {re.escape(tool)}.* `(.*)` \|$", manual)[1]
    result = CliRunner().invoke(app, ["describe", str(EXPORTS / name), *shlex.split(command)[1:]])
    labels = result.output.partition("\nLabels\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in labels.splitlines()] == ["3", "2", "2"], result.output


@pytest.mark.parametrize("name", ["html_mail_style.csv", "duplicate_answers.csv"])
def test_subjects_lead_and_not_styles_or_stock_answers(tmp_path, name):
    options = ["--text", "body", "--labels", "tags", "--out", str(tmp_path)]
    result = CliRunner().invoke(app, ["discover", str(EXPORTS / name), *options])
    assert "rows repeat an earlier text" in result.output
    words = pd.read_csv(tmp_path / "new_labels.csv")["top_words"].str.lower()
    assert all(words[:3].str.contains(subject).any() for subject in ("export", "privacy", "coupon"))
    assert not words.str.contains("font|calibri|margin|not sure|comment").any()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "body,tags\nCard\0 lost,a\n"),
        ("t.jsonl", '{"body":"Card\\u0000 lost","tags":"a"}'),
    ],
)
def test_a_stray_nul_is_dropped_with_a_note(read, name, content):
    data = read(content, name, text="body")
    assert data.texts == ["Card lost"]
    assert "Dropped stray NUL characters: 1." in data.notes
