"""Programs, configs and pickles made for a release keep working."""

import pickle

import pytest
import yaml
from numpy.testing import assert_allclose

from labelfold.pipeline.config.checks import checked_config
from tests.release import usage


@pytest.fixture(scope="session")
def folder(release, once):
    def record(folder):
        release.python("-P", usage.__file__, folder, cwd=folder)

    return once(f"{release.root.name}-programs", record)


@pytest.fixture(scope="session")
def recorded(folder):
    return pickle.loads((folder / "recorded.pickle").read_bytes())


def test_pickled_estimators_predict_the_same(folder, recorded):
    inputs = usage.inputs(folder)
    assert len(recorded["models"]) > 30
    for kind, pickled, expected in recorded["models"]:
        model = pickle.loads(pickled)
        found = usage.answers(model, inputs[kind][0])
        for name in expected:
            where = f"{model!r}.{name} on {kind} rows"
            assert_allclose(found[name], expected[name], rtol=1e-5, atol=1e-7, err_msg=where)


def test_pickled_estimators_can_be_fitted_again(folder, recorded):
    X, Y = usage.inputs(folder)["sparse"]
    for kind, pickled, _ in recorded["models"]:
        if kind == "sparse":
            assert pickle.loads(pickled).fit(X[:30], Y[:30]).predict(X).shape == Y.shape


def test_names_take_the_same_arguments(recorded):
    signatures = usage.signatures(recorded["names"])
    for name, then in recorded["signatures"].items():
        now = signatures[name]
        positional = [p for p in then if p[1].startswith("POSITIONAL")]
        assert now[: len(positional)] == positional, name
        defaults = {parameter: default for parameter, _, default in now}
        assert {p: defaults.get(p) for p, _, _ in then} == {p: d for p, _, d in then}, name
        required = [p for p in now if "_empty" in p[2] and not p[1].startswith("VAR")]
        assert {p[0] for p in required} <= {p[0] for p in then}, name


def test_commands_take_the_same_flags(recorded):
    assert ("discover", "--tag-separator") in recorded["flags"]
    assert not recorded["flags"] - usage.flags()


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
