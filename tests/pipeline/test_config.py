import json
import re

import pytest
import yaml

from labelfold.errors import ConfigError
from labelfold.pipeline.cache.freeze import check_study, freeze
from labelfold.pipeline.cache.receipts import Receipt, receipt_path
from labelfold.pipeline.config.checks import checked_config
from labelfold.pipeline.config.estimators import build
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.config.idle import idle_settings
from labelfold.pipeline.config.schema import Config
from labelfold.pipeline.config.study import Study
from labelfold.pipeline.launch.resources import memory_mb, runtime_minutes
from labelfold.pipeline.locations import WORKFLOW_ROOT
from labelfold.pipeline.plan import Plan


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_every_study(config):
    snapshot = freeze(config)
    for name in snapshot.fingerprints:
        snapshot.fingerprint(name)
    for study in snapshot.config.studies:
        check_study(snapshot, study)


def config_with(changes):
    # This turns YAML's aliases into copies.
    config = json.loads(json.dumps(layered_config({})))
    for dotted_key, value in changes.items():
        *parents, last = dotted_key.split(".")
        section = config
        for key in parents:
            section = section.setdefault(key, {})
        section[last] = value
    return config


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("budgett", "quick", "Unknown key 'budgett' in the top level. Did you mean 'budget'?"),
        ("budget", "quik", "Did you mean 'quick'?"),
        ("run", ["dlc"], "Did you mean 'dlcl'?"),
        ("leave_out", ["imag"], "Did you mean 'image'?"),
        ("studies.demo.splits.repeat", 2, "in studies.demo.splits. Did you mean 'repeats'?"),
        ("studies.demo.splits.kind", "k-fold", "Did you mean 'kfold'?"),
        ("studies.demo.splits.repeats", 0, "In studies.demo.splits.repeats: 0 should be greater"),
        ("studies.demo.splits", 3, "In studies.demo.splits: 3 should be a mapping"),
        ("studies.demo.seed", "x", "In studies.demo.seed: 'x' should be a valid integer."),
        ("studies.demo.methods", ["br", "br"], "In studies.demo.methods: 'br' stands twice."),
        ("studies.demo.methods", [], "In studies.demo.methods: [] should have at least 1 item."),
        ("studies.demo.tuning", {}, "In studies.demo.tuning: the key 'metric' is required."),
        ("studies.demo.figures", ["converge"], "figures.0. Did you mean 'convergence'?"),
        ("datasets.a", {"path": "a", "txt": "b"}, "in datasets.a. Did you mean 'text'?"),
        ("datasets.a", {"path": "a", "text": 1.5}, "In datasets.a.text: 1.5 should be"),
        ("studies.demo.methods", ["ml_knn"], "Did you mean 'mlknn'?"),
        ("studies.demo.datasets", ["emotion"], "Did you mean 'emotions'?"),
        ("studies.demo.metrics", ["macro_f"], "Did you mean 'macro_f1'?"),
        ("studies.demo.tuning.metric", "f_novel", "tuning never sees hidden labels"),
        ("methods.br.class", "labelfold.methods.RidgeRelevanse", "Did you mean 'RidgeRelevance'?"),
        ("methods.br.class", "sklearn.ensembel.Forest", "Did you mean 'ensemble'?"),
        ("methods.br.class", "Ridge", "is not a dotted path"),
        ("methods.br.params.penality", 1, "Did you mean 'penalty'?"),
        ("methods.br.grid.penality", [1], "Did you mean 'penalty'?"),
        ("methods.nmf.hidden_count", "latent", "Did you mean 'n_latent'?"),
        ("methods.cocoa", {"class": "sklearn.decomposition.PCA"}, "needs fit, and one of"),
        (
            "methods.cocoa.params.estimator",
            {"class": "sklearn.svm.SVC", "params": {"kernal": "rbf"}},
            "Did you mean 'kernel'?",
        ),
        ("methods.br.params.threshold", "best", "threshold must be a number"),
        ("methods.br.params.penalty", 3, "add `grid: {penalty: null}`"),
        ("methods.nmf.params.n_latent", 3, "add `hidden_count: null`"),
        ("studies.benchmark.metrics", ["f_novel"], "need hidden labels"),
        ("studies.demo.threshold", "global", "Did you mean 'global_f1'?"),
        ("studies.demo.training.rows", [0], "In studies.demo.training.rows.0: 0 should be"),
        ("methods.br.per_dataset.emotion", {}, "Did you mean 'emotions'?"),
        ("methods.br.per_dataset.digits.params.penality", 1, "on digits. Did you mean 'penalty'?"),
        ("methods.a;b", {"class": "a.B"}, "'a;b' in methods is not an id"),
        ("methods.ceiling", {"class": "a.B"}, "is reserved"),
    ],
)
def test_mistakes_are_named(key, value, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        check_every_study(config_with({key: value}))


@pytest.mark.parametrize(
    ("key", "value", "warning"),
    [
        (
            "splits",
            {"folds": 10},
            "splits.folds has no effect: the kind is random. Set `kind: kfold`",
        ),
        ("splits", {"folds": 5}, "splits.folds has no effect"),
        ("splits", {"kind": "kfold", "test_share": 0.3}, "splits.test_share has no effect"),
        ("splits", {"kind": "column", "repeats": 3}, "splits.repeats has no effect"),
        (
            "splits",
            {"per_dataset": {"digits": {"folds": 3}}},
            "splits.per_dataset.digits.folds has no",
        ),
        ("tests", {"alpha": 0.01}, "tests has no effect: a sweep"),
        ("tuning", {"metric": "macro_f1"}, "tuning has no effect: no method has a grid"),
        ("labels", {"hide": "random"}, "labels.hide has no effect"),
        ("params", {"kram": {"n_neighbors": 3}}, "params.kram has no effect"),
        ("ceiling", {"class": "a.B"}, "ceiling has no effect"),
        ("absent_labels", "count", "absent_labels has no effect"),
        ("threshold", 0.5, "threshold has no effect"),
    ],
)
def test_no_idle_setting_passes_without_a_word(key, value, warning):
    entry = {"datasets": ["digits"], "methods": ["br"], "metrics": ["coverage"], key: value}
    entry["sweep"] = [{"parameter": "penalty", "values": [1, 2]}]
    (sentence,) = idle_settings(Study("s", checked_config(config_with({"studies.s": entry}))))
    assert f"studies.s.{warning}" in sentence


def test_our_studies_have_no_idle_setting():
    config = checked_config(config_with({}))
    assert not [each for name in config.studies for each in idle_settings(Study(name, config))]


def test_a_users_method_inherits_nothing_from_ours_of_its_id():
    own = {"class": "my.Own"}
    methods = layered_config({"methods": {"svm": own, "br": own, "mlp": {"title": "Net"}}})[
        "methods"
    ]
    assert methods["svm"] == own
    assert methods["br"] == {"class": "my.Own"}
    assert "class" in methods["mlp"]


def test_a_users_study_inherits_nothing_from_ours_of_its_id():
    own = {"datasets": ["topics"], "methods": ["br"], "metrics": ["micro_f1"]}
    given = {"text": own, "demo": own, "missing_labels": {"datasets": ["topics"]}}
    studies = layered_config({"studies": given})["studies"]
    assert studies["text"] == studies["demo"] == own
    assert "training" in studies["missing_labels"]


def test_a_missing_file_is_named(tmp_path):
    (tmp_path / "tickets.csv").touch()
    changes = {"datasets.mine": {"path": "ticket.csv"}, "studies.demo.datasets": ["mine"]}
    with pytest.raises(ConfigError, match=r"No file ticket\.csv .* Did you mean 'tickets\.csv'"):
        check_every_study(config_with(changes))


def test_text_that_snakemake_leaves_becomes_numbers_but_names_stay_text():
    changes = {
        "methods.br.grid.penalty": ["1e-3", "2"],
        "methods.br.title": "2020",
        "methods.br.params": {"normalize": "false", "threshold": None},
        "methods.llsf.grid.sparsity": None,
        "datasets.mine": {"path": "a.csv", "labels": ["1", "true"]},
    }
    config = checked_config(config_with(changes))
    assert config.methods["br"].grid == {"penalty": [0.001, 2]}
    assert config.methods["br"].title == "2020"
    assert config.methods["br"].params == {"normalize": False, "threshold": None}
    assert list(config.methods["llsf"].grid) == ["correlation"]
    assert config.datasets["mine"].labels == ["1", "true"]


@pytest.mark.parametrize(
    ("budget", "splits", "folds", "candidates"),
    [("quick", 3, 3, 5), ("standard", 10, 5, 12), ("full", 10, 5, None)],
)
def test_budgets_cap_a_study(budget, splits, folds, candidates):
    study = Study("dlcl", checked_config(config_with({"budget": budget})))
    assert len(study.splits("arts")) == splits
    assert (study.tuning.folds, study.tuning.candidates) == (folds, candidates)


def test_seeds_follow_dataset_and_split_but_not_the_method():
    plan = Plan(freeze(config_with({})))

    def seed(dataset, method, split):
        ids = {"dataset": dataset, "method": method, "split": split}
        return plan.job("fit", protocol="demo.standard.known70", **ids).settings.seed

    assert seed("digits", "br", "r0") == seed("digits", "dlcl", "r0")
    assert (
        len({seed(dataset, "br", s) for dataset in ("digits", "topics") for s in ("r0", "r1")}) == 4
    )


def test_requests_follow_the_datasets_size_and_grow_on_retry():
    plan = Plan(freeze(config_with({})))
    jobs = []
    for dataset, rows in (("digits", 1_000), ("topics", 100_000)):
        size = {"rows": rows, "labels": 100, "values": 50 * rows}
        Receipt("", {}, {}, "", {}, size).write(receipt_path(plan.job("parse", dataset=dataset)))
        ids = {"protocol": "demo.standard.known70", "method": "br", "split": "r0"}
        jobs.append(plan.job("tune", dataset=dataset, **ids))
    for request in (memory_mb, runtime_minutes):
        assert request(jobs[0], 1) < request(jobs[1], 1) < request(jobs[1], 2)


def test_layers_merge_and_null_takes_back(tmp_path):
    (tmp_path / "config.yaml").write_text(
        "budget: full\nmethods:\ndatasets: {a: {path: a.csv, text: b}, b: {path: b.csv}}\n"
        "studies: {dlcl: {methods: [br], params: {mlknn: null}}}"
    )
    config = checked_config(
        layered_config({"budget": "quick", "datasets": {"a": {"text": None}, "b": None}})
    )
    assert config.budget == "quick"
    assert (list(config.datasets), config.datasets["a"].text) == (["a"], None)
    study = config.studies["dlcl"]
    assert (study.methods, len(study.datasets)) == (["br"], 12)
    assert list(study.params) == ["br", "llsf", "kram", "dlcl"]


def test_the_schema_for_editors_is_current():
    written = yaml.safe_load((WORKFLOW_ROOT / "workflow/schemas/config.schema.yaml").read_text())
    assert written == Config.model_json_schema(), "Run workflow/schemas/generate.py."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budget: full\nrun: [demo\n", "line 2"),
        ("methods: {}\nbudget: full\nmethods: {}\n", "'methods' stands twice.*line 3"),
        ("- demo", "must be a mapping"),
    ],
)
def test_broken_yaml_is_located(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(ConfigError, match=message):
        layered_config({})


def test_tuples_and_numeric_keys_reach_the_constructor():
    scaler = {"class": "sklearn.preprocessing.MinMaxScaler", "params": {"feature_range": [-1, 1]}}
    svm = {"class": "sklearn.svm.SVC", "params": {"class_weight": {"0": 1, "1": 5}}}
    scaler, svm = build([scaler, svm], seed=7)
    assert (scaler.feature_range, svm.class_weight, svm.random_state) == ((-1, 1), {0: 1, 1: 5}, 7)
