"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from examples.make_requests import HIDDEN, write_requests
from examples.make_tickets import write_tickets
from tests.tagging.commands import labelfold, table

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def run_examples(page):
    names = {}
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), names)
    return names


def test_the_readmes_example_finds_the_secret_topics(capsys):
    model = run_examples("README.md")["model"]
    precision, *labels = capsys.readouterr().out.splitlines()
    assert float(precision) > 0.9
    assert len(labels) == model.n_latent_ == 4


def test_the_readmes_figures_stand_on_the_pages_that_it_cites():
    section = (ROOT / "README.md").read_text("utf-8").split("## Headline figures")[1]
    claims = section.split("\n## ")[0].split("\n- ")[1:]
    assert claims
    for claim in claims:
        source = (ROOT / re.search(r"\]\(([^)#]+)", claim)[1]).read_text("utf-8")
        figures, known = (set(re.findall(r"\d+\.\d+|\d+%", text)) for text in (claim, source))
        assert figures
        assert figures <= known


def test_the_example_of_text_features():
    assert run_examples("docs/text.md")["predicted"].tolist() == [[1, 0]]


def test_the_example_of_a_new_method():
    model = run_examples("docs/architecture.md")["LabelFrequency"]()
    model.fit([[0], [1], [2]], [[1, 0], [1, 0], [0, 1]])
    assert model.predict([[5]]).tolist() == [[1, 0]]


def test_the_guide_runs_on_real_text(mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_requests(tmp_path)
    guide = (ROOT / "docs/own-data.md").read_text("utf-8")
    for command in re.findall(r"^labelfold (?!review)(.*)", guide, re.MULTILINE):
        labelfold(command)
    proposed = " ".join(table("found/new_labels.csv")["name"][:10]).lower()
    assert sum(tag.replace("_", " ") in proposed for tag in HIDDEN) >= 4
    assert table("scores.csv").set_index("tag")["f1"]["card"] > 0.8
    tagger = run_examples("docs/own-data.md")["tagger"]
    for call, stated in re.findall(r"^(tagger\..*)  # (\[.*)", guide, re.MULTILINE):
        assert eval(call, {"tagger": tagger}) == eval(stated)


def test_the_samples_can_be_written_twice_but_never_over_another_file(tmp_path):
    write_tickets(tmp_path)
    write_tickets(tmp_path)
    (tmp_path / "tickets.csv").unlink()
    (tmp_path / "new_tickets.csv").write_text("mine")
    with pytest.raises(SystemExit, match="already exists"):
        write_tickets(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "new_tickets.csv": "mine"
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
