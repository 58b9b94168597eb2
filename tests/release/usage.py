"""A user's program. It runs on a release to leave pickles and answers, and today to compare."""

import inspect
import pickle
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import typer
from scipy import sparse
from sklearn.datasets import make_multilabel_classification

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


def signatures(names):
    """The parameters of these names and of their public methods, as (name, kind, default)."""
    found = {}
    for name in names:
        module, _, last = f"labelfold.{name}".rpartition(".")
        value = getattr(import_module(module), last)
        members = {name: value}
        if inspect.isclass(value):
            own = [cls for cls in value.__mro__ if cls.__module__.startswith("labelfold")]
            public = {n for cls in own for n in vars(cls) if not n.startswith(("_", "set_"))}
            members |= {f"{name}.{n}": inspect.getattr_static(value, n) for n in public}
        for key, member in members.items():
            is_error = inspect.isclass(member) and issubclass(member, Exception)
            described = callable(member) and not is_error
            parameters = inspect.signature(member).parameters.values() if described else []
            found[key] = [(p.name, p.kind.name, repr(p.default)) for p in parameters]
    return found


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
    return {"dense": (X - 1, Y), "sparse": (sparse.csr_array(X), Y), "text": (tickets.X, tickets.Y)}


def answers(model, X):
    return {name: getattr(model, name)(X) for name in OUTPUTS if hasattr(model, name)}


def estimators(kind):
    if kind == "text":
        return [methods.RidgeRelevance()]
    classes = [getattr(methods, name) for name in methods.__all__ if name[0].isupper()]
    models = [cls() for cls in classes if not inspect.isabstract(cls)]
    return [*models, methods.BinaryRelevance(CompiledLogistic())]


def record(folder):
    write_tickets(folder / "tickets.csv")
    models = []
    for kind, (X, Y) in inputs(folder).items():
        for model in estimators(kind):
            if "random_state" in model.get_params():
                model.set_params(random_state=0)
            models.append((kind, pickle.dumps(model.fit(X, Y)), answers(model, X)))
    names = list(public_names())
    recorded = {"models": models, "names": names, "signatures": signatures(names), "flags": flags()}
    (folder / "recorded.pickle").write_bytes(pickle.dumps(recorded))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
