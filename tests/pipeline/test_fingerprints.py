import uuid
from pathlib import Path

import pytest

from labelfold.pipeline.cache.fingerprints import fingerprint
from labelfold.pipeline.locations import PACKAGE_ROOT


def modules_of(dotted_path):
    return {Path(path).stem for path in fingerprint(dotted_path).files}


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / f"own_{uuid.uuid4().hex}"
    folder.mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    (folder / "__init__.py").write_text("from .model import Model\n")
    (folder / "model.py").write_text("class Model:\n    def fit(self):\n        from . import util")
    (folder / "util.py").write_text("RATE = 1\n")
    (folder / "unused.py").write_text("")
    return folder


def test_own_code_is_followed_through_exports_and_local_imports(package):
    name = f"{package.name}.Model"
    assert modules_of(name) == {"__init__", "model", "util"}
    before = fingerprint(name).digest
    (package / "util.py").write_text('"""Docs."""\n\nRATE = (1)  # the same\n')
    assert fingerprint(name).digest == before
    (package / "util.py").write_text("RATE = 2\n")
    assert fingerprint(name).digest != before


@pytest.mark.parametrize(
    "source",
    [
        "from labelfold.methods import MLkNN",
        "from labelfold import methods\nmethods.MLkNN()",
        "import labelfold.methods as m\nm.MLkNN()",
        "import labelfold.methods\nlabelfold.methods.MLkNN()",
    ],
)
def test_a_lazy_export_leads_to_its_module_alone(package, source):
    (package / "util.py").write_text(source)
    modules = modules_of(f"{package.name}.Model")
    assert {"mlknn", "neighbors", "base"} <= modules
    assert "dlcl" not in modules


def test_an_installed_class_counts_by_its_version():
    forest = fingerprint("sklearn.ensemble.RandomForestClassifier")
    assert forest.files == {}
    assert forest.digest != fingerprint("imblearn.over_sampling.SMOTE").digest


@pytest.mark.parametrize("step", ["tune", "fit"])
def test_training_steps_depend_on_no_method_metric_or_report(step):
    files = fingerprint(f"labelfold.pipeline.steps.{step}").files
    modules = {Path(path).relative_to(PACKAGE_ROOT) for path in files} - {Path("metrics/metric.py")}
    assert not {"methods", "metrics", "report"} & {module.parts[0] for module in modules}
