"""Made-up studies, with values simple enough to check by hand."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from labelfold.metrics.registry import find_metric
from labelfold.report.study.results import StudyResults
from labelfold.stats.compare import TESTS, compare_methods

AWKWARD = ["=1+1", "<b>x</b>", "50%_a&b", "$x$", "_a|b", "Ελληνικά", r"$\frac$", "[x]* λ₂≤é"]
REASON = "LinAlgError: <b>singular</b> matrix_50%"


def grid(**levels):
    return pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)


def make_study(
    methods=("a", "b", "c"),
    datasets=("d0", "d1", "d2", "d3"),
    shares=(0.7,),
    training=(("none", 0.0),),
    failing=(),
    splits=3,
    metrics=("average_precision", "ranking_loss", "f_novel"),
    tests=("nemenyi", "paired_t"),
    words=("cat", "dog"),
):
    """A value is 0.1 per method + 0.01 per dataset + 0.001 per split, counting each from 0.

    Only the last method and the reference, which beats it, have the latent metrics. Damage
    costs a tenth of its level. Each (method, dataset) of ``failing`` fails on the first split.
    """
    methods, datasets = list(methods), list(datasets)
    blocks = grid(dataset=datasets, known_share=shares).merge(
        pd.DataFrame(training, columns=["condition", "level"]), how="cross"
    )
    everyone = [*methods, "ceiling"]
    rows = blocks.merge(grid(method=everyone, split=range(splits), metric=metrics), how="cross")
    rows["value"] = (
        rows["method"].map(everyone.index) / 10
        + rows["dataset"].map(datasets.index) / 100
        + rows["split"] / 1000
        - rows["level"] / 10
    )
    latent = rows["metric"].map(lambda name: find_metric(name).is_latent)
    rows = rows[np.where(latent, rows["method"].isin(everyone[-2:]), rows["method"].isin(methods))]
    runs = blocks.merge(grid(method=methods, split=range(splits)), how="cross")

    def failed(frame):
        places = frame[["method", "dataset"]].apply(tuple, axis=1)
        return places.isin(failing) & (frame["split"] == 0)

    rows = rows[~failed(rows)].assign(train_rows=160, test_rows=40)
    found = blocks.merge(grid(method=methods[-1:], latent=range(7)), how="cross")
    return StudyResults(
        name="made_up",
        title=f"A study of {words[0]}",
        description=" ".join(words),
        budget="quick",
        protocol={"Splits": f"Random, with {words[-1]}."},
        methods={
            name: {"title": name.upper(), "class": "a.B", "params": {"x": words[0]}, "grid": {}}
            for name in methods
        },
        references={"ceiling": "Ceiling"},
        measures={name: find_metric(name) for name in metrics},
        left_out=["mediamill"],
        metrics=rows,
        omissions=runs.assign(metric=metrics[0], unit="rows", count=5, total=40),
        datasets=_datasets(datasets, words),
        runs=_runs(runs, methods, words).assign(failure=np.where(failed(runs), REASON, None)),
        labels=_labels(runs, methods).loc[lambda labels: ~failed(labels)],
        discoveries=_discoveries(found, words),
        tests=compare_methods(
            rows,
            methods=methods,
            tests=list(tests),
            alpha=0.05,
            control=methods[-1],
            failures=runs[failed(runs)],
        ),
        control=methods[-1],
        figures=["imbalance_gain", "convergence"],
    )


def awkward_study():
    """Every name that a user can choose is one that some format would act on."""
    names = {"methods": AWKWARD[:5], "datasets": AWKWARD[1:], "words": AWKWARD}
    names["failing"] = [(AWKWARD[0], AWKWARD[1])]
    study = make_study(**names, metrics=("average_precision", "f_novel"), tests=sorted(TESTS))
    for name, method in study.methods.items():
        method["title"] = name
    return with_published(study)


def damaged_study(**changes):
    training = [("none", 0.0), ("missing_labels", 0.3), ("missing_labels", 0.6), ("rows", 0.5)]
    settings = {"shares": [1.0], "training": training, "metrics": ["precision_at_1"]}
    return replace(make_study(**settings | changes), figures=[])


def with_published(study, shifts=(0.0, 0.02, 0.05, -0.05)):
    """Ours, moved by one of ``shifts`` per dataset."""
    keys = ["dataset", "known_share", "method", "metric"]
    means = study.metrics.groupby(keys, sort=False)["value"].mean().reset_index(name="mean")
    shift = np.take(shifts, pd.factorize(means["dataset"])[0], mode="wrap")
    published = means.assign(mean=means["mean"] + shift, certain=means.index > 0)
    return replace(study, published=published, published_credit="Somebody, Table 2.")


def sweep_study():
    study = make_study(methods="abcdef", datasets=["d0"])
    sweep = pd.DataFrame(
        {
            "method": list("abcdef"),
            "panel": [0, 0, 0, 0, 1, 1],
            "parameter": ["penalty"] * 4 + ["start"] * 2,
            "value": [100, 0.1, 1, 0.1, "ridge", None],
            "series": ["k=1", "k=1", "k=1", "k=2", "", ""],
            "base": "A",
            "by": ["k"] * 4 + [""] * 2,
            "by_value": [1, 1, 1, 2, None, None],
        }
    )
    return replace(study, sweep=sweep, tests={"alpha": 0.05, "metrics": {}}, figures=[])


def bare_study(**changes):
    """One method, dataset and split, and none of the optional results."""
    study = make_study(["a"], ["d0"], shares=[1.0], splits=1, metrics=["macro_f1"])
    frames = ["omissions", "runs", "labels", "discoveries"]
    return replace(study, **{name: getattr(study, name).head(0) for name in frames} | changes)


def _datasets(names, words):
    sizes = {"instances": 1200, "features": 64, "labels": 10, "distinct_label_sets": 175}
    imbalance = {"imbalance_min": 1.5, "imbalance_max": 40.0, "imbalance_mean": 4.25}
    about = {"dataset": names, "description": words[-1], "cardinality": 2.0, "density": 0.2}
    return pd.DataFrame(about | sizes | imbalance | {"test_rows": 40, "near_duplicates": np.nan})


def _runs(runs, methods, words):
    """The last method iterates and is tuned. A fit takes 10 times as long as the one before."""
    iterates, place = runs["method"] == methods[-1], runs["method"].map(methods.index)
    return runs.assign(
        params=[json.dumps({"tol": 0.001, "penalty": 10**split}) for split in runs["split"]],
        tuned=[json.dumps({"penalty": 10**split}) for split in runs["split"]],
        seed=4_000_000_000 + runs["split"],
        code="c0ffee0123456789",
        versions=json.dumps({"numpy": "2.0.1"}),
        caveat=None,
        tune_seconds=2.0,
        fit_seconds=0.5,
        predict_seconds=0.01,
        tune_cpu_seconds=iterates * 300.0,
        fit_cpu_seconds=0.09 * 10.0**place,
        predict_cpu_seconds=0.01 * 10.0**place,
        peak_memory_mb=50.0 * place + runs["split"] / 10,
        threshold=np.where(iterates, "global_f1", "0.5"),
        candidates=iterates * 3,
        grid_size=iterates * 25,
        failed_candidates=iterates * runs["split"],
        hidden_labels=[[*words, "unfound"]] * len(runs),
        n_iter=[4 if yes else None for yes in iterates],
        converged=(runs["split"] > 0).astype(object).where(iterates, None),
        objective=[np.array([9.0, 5, 4, 3.9] if yes else []) for yes in iterates],
    )


def _labels(runs, methods):
    labels = runs.merge(pd.DataFrame({"label": range(10)}), how="cross")
    f1 = labels["method"].map(methods.index) * labels["label"] / 100
    return labels.assign(
        label="tag " + labels["label"].astype(str),
        imbalance_ratio=1.0 + 3 * labels["label"],
        positives=100 - 10 * labels["label"],
        support=9 - labels["label"],
        precision=f1 / 2,
        recall=f1 * 2,
        f1=f1,
        auc=0.5 + f1,
    )


def _discoveries(found, words):
    picture = np.eye(8).tolist()
    return found.assign(
        split=0,
        size=30,
        name=[f"{words[index % len(words)]} {index}" for index in found["latent"]],
        partner=[
            words[index - 1] if 0 < index <= len(words) else None for index in found["latent"]
        ],
        partner_f1=found["latent"] / 10,
        hidden_label=[words[index % len(words)] if index else None for index in found["latent"]],
        f1=(found["latent"] / 10).where(found["latent"] > 0),
        confidence=None,
        features=[np.array(words, dtype=object)] * len(found),
        weights=[1 / np.arange(1, len(words) + 1) ** 2] * len(found),
        image=[picture if name == found["dataset"][0] else [] for name in found["dataset"]],
    )
