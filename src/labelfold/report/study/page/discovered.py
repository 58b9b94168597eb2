"""Discovered labels, arranged for the page."""

from typing import Any

import pandas as pd

from labelfold.report.study.discoveries import (
    N_BEST,
    as_list,
    matched_name,
    ranked_discoveries,
    weighted_features,
)
from labelfold.report.study.naming import block_title, counted, setting_heading
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import MISSING, Table, cells, number
from labelfold.stats.design import BLOCK

_N_FEATURES_IN_LIST = 8


def discovered_datasets(study: StudyResults) -> dict[str, list[dict[str, Any]]]:
    """Per dataset, its settings, each with what every method found."""
    datasets: dict[str, list[dict[str, Any]]] = {}
    for (dataset, *setting), found in ranked_discoveries(study).groupby(BLOCK, sort=False):
        groups = found.groupby("method", sort=False)
        methods = [_method(study.titles[name], rows) for name, rows in groups]
        titles = {"title": block_title(dataset, *setting), "setting": setting_heading(*setting)}
        datasets.setdefault(dataset, []).append({**titles, "methods": methods})
    return datasets


def _method(title: str, found: pd.DataFrame) -> dict[str, Any]:
    labels = list(found.itertuples())
    # The figure shows a picture's label better than the names of its pixels do.
    pictured = any(as_list(label.image) for label in labels)
    n_cards = 0 if pictured else N_BEST
    return {
        "title": title,
        "count": counted(len(labels), "label"),
        "cards": [_card(label) for label in labels[:n_cards]],
        "others": _list(labels[n_cards:]),
    }


def _name(label: Any) -> str:
    return f"label {label.latent}" if pd.isna(label.name) else f"“{label.name}”"


def _card(label: Any) -> dict[str, Any]:
    facts = [_name(label), counted(int(label.size), "training row")]
    if pd.notna(label.confidence):
        facts.append(f"confidence {label.confidence:.2f}")
    features = weighted_features(label)
    heaviest = max((weight for _, weight in features), default=0)
    return {
        "match": matched_name(label),
        "f1": number(label.f1, ".2f"),
        "facts": ", ".join(facts),
        "features": [(name, f"{weight:.3g}", weight >= heaviest / 2) for name, weight in features],
    }


def _list(labels: list[Any]) -> Table:
    rows = [
        cells(
            _name(label),
            matched_name(label) or MISSING,
            number(label.f1, ".2f"),
            number(label.size, ",.0f"),
            ", ".join(as_list(label.features)[:_N_FEATURES_IN_LIST]),
        )
        for label in labels
    ]
    header = ["Label", "Best match", "F1", "Training rows", "Top features"]
    return Table("others", "", header, rows, n_labels=2, ends_in_prose=True)
