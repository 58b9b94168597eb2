"""Tables of discovered labels. ``found`` is the output of ``ranked_discoveries``."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from labelfold.report.study.discoveries import (
    N_BEST,
    N_FEATURES,
    as_list,
    matched_name,
    weighted_features,
)
from labelfold.report.study.means import first_settings
from labelfold.report.study.naming import block_title, slug
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import MISSING, Table, cells, number
from labelfold.stats.design import BLOCK


def best_matched_tables(study: StudyResults, found: pd.DataFrame) -> list[Table]:
    """Per dataset, in its first setting, each method's best-matched labels."""
    return [_best_matched(study, *group) for group in first_settings(found)]


def hidden_label_tables(study: StudyResults, found: pd.DataFrame) -> Iterator[Table]:
    """Per dataset on which a method names its labels, every hidden label beside its partners."""
    for block, labels in first_settings(found):
        if labels["name"].isna().all():
            continue
        first_run = study.runs.merge(labels.head(1)[[*BLOCK, "method", "split"]]).iloc[0]
        merits = labels.groupby("partner")["partner_f1"].sum()
        hidden = sorted(first_run["hidden_labels"], key=lambda name: -merits.get(name, -1))
        partners = {(label.partner, label.method): _called(label) for label in labels.itertuples()}
        methods = labels["method"].unique()
        rows = [
            cells(name, *(partners.get((name, m), MISSING) for m in methods)) for name in hidden
        ]
        header = ["Hidden label", *(study.titles[method] for method in methods)]
        note = (
            "Every hidden label of the first split, with the discovered label that is paired with "
            "it one to one on the training rows, and their F1 on the test rows. A label without a "
            "name is shown by its top features."
        )
        title = f"Hidden labels of {block_title(*block)}, and the names found for them"
        yield Table(f"hidden_{slug(block[0])}", title, header, rows, [], note, len(header))


def all_discoveries(found: pd.DataFrame) -> pd.DataFrame:
    """Every discovered label with its top features as text."""
    features = [_features_text(label) for label in found.itertuples()]
    return found.drop(columns=["weights", "image"]).assign(features=features)


def _best_matched(study: StudyResults, block: tuple[Any, ...], found: pd.DataFrame) -> Table:
    best = found.groupby("method", sort=False).head(N_BEST)
    rows = [
        cells(
            study.titles[label.method],
            matched_name(label) or MISSING,
            number(label.f1, f".{study.style.decimals}f"),
            _features_text(label),
        )
        for label in best.itertuples()
    ]
    return Table(
        f"discovered_{slug(block[0])}",
        f"The best-matched discovered labels of {block_title(*block)}",
        ["Method", "Hidden label", "F1", f"Top {N_FEATURES} features (weight)"],
        rows,
        note="From the first split, and picked by their F1 on the test rows: the best cases.",
        n_labels=2,
        ends_in_prose=True,
    )


def _called(label: Any) -> str:
    name = label.name if pd.notna(label.name) else ", ".join(as_list(label.features)[:3])
    return f"{name or f'label {label.latent}'} ({label.partner_f1:.2f})"


def _features_text(label: object) -> str:
    return ", ".join(f"{name} ({weight:.2g})" for name, weight in weighted_features(label))
