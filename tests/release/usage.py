"""A user's program. It runs on a release to leave pickles and answers, and today to compare."""

import inspect
import pickle
import sys
from importlib import import_module
from operator import methodcaller
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import typer
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from labelfold import cli, methods
from labelfold.data import read_dataset
from labelfold.methods.logistic import CompiledLogistic

PACKAGES = ["data", "errors", "features", "methods", "metrics", "preprocessing", "tagging"]
# The manual names these, though no package exports them.
OTHER_NAMES = [
    "data.catalog.CATALOG",
    "methods.logistic.CompiledLogistic",
    "stats.compare.compare_methods",
]
OUTPUTS = [
    "predict",
    "predict_scores",
    "predict_proba",
    "decision_function",
    "predict_latent",
    "predict_latent_scores",
]
WORDS = "card stolen parcel late refund why the password reset invoices wrong thanks".split()  # noqa: SIM905


def public_names():
    yield from OTHER_NAMES
    for package in PACKAGES:
        try:
            module = import_module(f"labelfold.{package}")
        except ModuleNotFoundError:
            continue
        defined = [n for n, v in vars(module).items() if inspect.getmodule(v) is module]
        for name in getattr(module, "__all__", [n for n in defined if n[0].isupper()]):
            yield f"{package}.{name}"


def parameters(names):
    """The names of the parameters of these functions and classes, and of the public methods."""
    found = {}
    for name in names:
        value = resolve_name(f"labelfold.{name}")
        found[name] = _parameters(value)
        if hasattr(value, "fit") or name.endswith("Tagger"):
            for member, function in inspect.getmembers(value, inspect.isroutine):
                is_ours = (getattr(function, "__module__", None) or "").startswith("labelfold")
                if is_ours and not member.startswith(("_", "set_")):
                    found[f"{name}.{member}"] = _parameters(function)
    return found


def _parameters(value):
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return []
    return list(inspect.signature(value).parameters)


def flags():
    commands = typer.main.get_command(cli.app).commands
    return {
        (name, option if option.startswith("-") else position)
        for name, command in commands.items()
        for position, parameter in enumerate(command.params)
        for option in parameter.opts
    }


def write_tickets(path):
    rng = np.random.default_rng(0)
    lines = ["body,plan,price,tags"]
    for _ in range(60):
        words = rng.choice(WORDS, 5)
        tags = ";".join(tag for tag in ("card", "parcel", "refund") if tag in words)
        lines.append(f"{' '.join(words)},{rng.choice(['free', 'paid'])},{rng.integers(99)},{tags}")
    path.write_text("\n".join(lines))


def inputs(folder):
    X, Y = make_multilabel_classification(60, 10, n_classes=4, length=12, random_state=0)
    # A label that never occurs, and one on a single row, take paths of their own.
    Y = np.column_stack([Y, np.zeros(60, int), np.arange(60) == 0])
    tickets = read_dataset(folder / "tickets.csv", labels="tags", text="body", features="plan")
    texts = [line.split(",")[0] for line in (folder / "tickets.csv").read_text().split("\n")[1:]]
    return {
        "dense": (X - 1, Y),
        "sparse": (sparse.csr_array(X), Y),
        "table": (tickets.X, tickets.Y),
        "text": (texts, tickets.Y),
    }


def answers(model, X):
    return {name: getattr(model, name)(X) for name in OUTPUTS if hasattr(model, name)}


def estimators(kind):
    if kind == "table":
        return [methods.RidgeRelevance()]
    if kind == "text":
        # test_text_models.py has the other models of text.
        dense = FunctionTransformer(methodcaller("toarray"))
        embedder = make_pipeline(HashingVectorizer(n_features=16), dense)
        clusters = getattr(methods, "KMeansDiscovery", None)
        return [clusters(n_latent=2, embedder=embedder)] if clusters else []
    classes = [getattr(methods, name) for name in methods.__all__ if name[0].isupper()]
    models = [cls() for cls in classes if not inspect.isabstract(cls)]
    models = [model for model in models if get_tags(model).input_tags.two_d_array]
    return [*models, methods.BinaryRelevance(CompiledLogistic())]


def record(folder):
    write_tickets(folder / "tickets.csv")
    models, given = [], inputs(folder)
    for kind, (X, Y) in given.items():
        for model in estimators(kind):
            if "random_state" in model.get_params():
                model.set_params(random_state=0)
            models.append((kind, pickle.dumps(model.fit(X, Y)), answers(model, X)))
    recorded = {"inputs": given, "models": models, "flags": flags()}
    recorded["parameters"] = parameters(public_names())
    (folder / "recorded.pickle").write_bytes(pickle.dumps(recorded))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
