"""A program that follows a release's manual keeps working: its examples run, its names exist."""

import inspect
import re
import shlex
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import yaml
from snakemake.cli import parse_config
from typer.testing import CliRunner

import labelfold.data
from examples.make_tickets import write_tickets
from labelfold import cli
from labelfold.data.catalog import CATALOG
from labelfold.pipeline.config.checks import checked_config
from labelfold.pipeline.config.files import layered_config
from tests.release import usage

# The guide whose commands are run. Those of other pages repeat it.
GUIDE = "own-data.md"
ARFF = """@relation 'music: -C 2'
@attribute happy {0,1}
@attribute sad {0,1}
@attribute tempo numeric
@data
1,0,120
0,1,60
"""


def pages(release):
    paths = [release.root / "README.md", *sorted(release.root.glob("docs/**/*.md"))]
    return {path.name: path.read_text("utf-8") for path in paths if "evidence" not in path.parts}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text, program):
    lines = [line for block in blocks(text, "sh") for line in block.splitlines()]
    parts = [part.strip("() ") for line in lines for part in line.partition("#")[0].split("&&")]
    return [shlex.split(part)[1:] for part in parts if part.startswith(f"{program} ")]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The files and variables that the examples take for granted, at a small size."""
    monkeypatch.chdir(tmp_path)
    write_tickets(tmp_path)
    tickets = pd.read_csv("tickets.csv").head(150)
    tickets.to_csv("tickets.csv", index=False)
    (tmp_path / "music.arff").write_text(ARFF)
    songs = pd.DataFrame({"title": ["a", "b"], "tempo": [120, 60], "happy": [1, 0], "sad": [0, 1]})
    songs.to_excel("songs.xlsx", index=False)
    pd.DataFrame({"red": [0.1, 0.9], "tag_sea": [1, 0], "tag_sun": [0, 1]}).to_parquet(
        "images.parquet"
    )
    load = labelfold.data.load_dataset
    monkeypatch.setattr(
        labelfold.data, "load_dataset", lambda name: load("topics" if name in CATALOG else name)
    )
    X, texts = np.random.default_rng(0).normal(size=(20, 3)), list(tickets["body"])
    tags = tickets["tags"].str.get_dummies(", ")
    return {"X": X, "Y": X[:, :1] > 0, "X_new": X, "texts": texts, "new_texts": texts, "tags": tags}


@pytest.fixture(scope="session")
def already_run():
    """Releases share many examples."""
    return set()


def test_python_examples_run(release, readers_folder, already_run, default_model):
    examples = {
        name: "\n".join(blocks(text, "python"))
        for name, text in pages(release).items()
        # The first is a Snakefile, which tests/workflow runs. The second needs its commands.
        if name not in ("snakemake.md", GUIDE) and blocks(text, "python")
    }
    assert len(examples) >= 8
    for name, example in examples.items():
        if example not in already_run:
            exec(compile(example, name, "exec"), dict(readers_folder))
            already_run.add(example)


def test_the_guide_runs(release, readers_folder, default_model):
    guide = pages(release)[GUIDE]
    steps = [words for words in commands(guide, "labelfold") if words[0] != "review"]
    assert "discover" in [words[0] for words in steps]
    for words in steps:
        result = CliRunner().invoke(cli.app, words, catch_exceptions=False)
        assert result.exit_code == 0, (words, result.output)
    assert len(pd.read_csv("found/assignments.csv")) == 150
    exec("\n".join(blocks(guide, "python")), {})


def test_commands_and_flags_exist(recorded):
    # The manual's reference lists them all.
    assert ("discover", "--tag-separator") in recorded["flags"]
    assert not recorded["flags"] - usage.flags()


def test_the_settings_of_workflow_commands_are_accepted(release):
    lines = [words for text in pages(release).values() for words in commands(text, "snakemake")]
    settings = {tuple(w[w.index("--config") + 1 :]) for w in lines if "--config" in w}
    assert len(settings) >= 3
    for each in settings:
        checked_config(layered_config(parse_config(list(each)), read_own=False))


def test_names_and_the_parameters_that_the_manual_mentions_exist(release, recorded):
    manual = "\n".join(pages(release).values())
    code = " ".join(re.findall(r"`+([^`]+)`+", manual))
    words = set(re.findall(r"\w+", code))
    for path in set(re.findall(r"\blabelfold(?:\.[A-Za-z_]\w*)+", code)):
        resolve_name(path)
    assert "penalty" in words.intersection(recorded["parameters"]["methods.RidgeRelevance"])
    for name, then in recorded["parameters"].items():
        value = resolve_name(f"labelfold.{name}")
        if mentioned := words.intersection(then):
            assert mentioned <= inspect.signature(value).parameters.keys(), name


def settings_in(checkout):
    """The path of every key and of every listed value that the schema allows."""
    (path,) = (checkout.root / "workflow/schemas").glob("config.schema.*")
    schema = yaml.safe_load(path.read_text("utf-8"))

    def walk(node, place):
        if not isinstance(node, dict):
            return
        yield place
        yield from (f"{place}={value}" for value in node.get("enum", []))
        if "$ref" in node:
            yield from walk(schema["$defs"][node["$ref"].rpartition("/")[2]], place)
        for option in node.get("anyOf", []):
            yield from walk(option, place)
        for key, child in node.get("properties", {}).items():
            yield from walk(child, f"{place}.{key}")
        patterned = node.get("patternProperties", {}).values()
        for child in (node.get("additionalProperties"), node.get("items"), *patterned):
            yield from walk(child, f"{place}.*")

    return set(walk(schema, ""))


def test_config_keys_and_values_stay(release, today):
    then = settings_in(release)
    assert ".studies.*.splits.kind=stratified" in then
    assert not then - settings_in(today)


def test_the_config_is_accepted_and_its_ids_stay(release, today):
    then, now = (yaml.safe_load((c.root / "config.yaml").read_text()) for c in (release, today))
    assert list(checked_config(then).studies) == list(then["studies"])
    for section in ("budgets", "methods", "studies"):
        assert then[section].keys() <= now[section].keys()
