"""Tables of discovered labels. ``found`` is the output of ``ranked_discoveries``."""

import pandas as pd

from labelfold.report.study.discoveries import N_BEST, N_FEATURES, matched_name, weighted_features
from labelfold.report.study.naming import block_title, slug
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import MISSING, Table, cells, number


def best_matched_tables(study: StudyResults, found: pd.DataFrame) -> list[Table]:
    """Per dataset, at its lowest known share, each method's best-matched labels."""
    return [_best_matched(study, *group) for group in found.groupby("dataset", sort=False)]


def all_discoveries(found: pd.DataFrame) -> pd.DataFrame:
    """Every discovered label with its top features as text."""
    features = [_features_text(label) for label in found.itertuples()]
    return found.drop(columns=["weights", "image"]).assign(features=features)


def _best_matched(study: StudyResults, dataset: str, found: pd.DataFrame) -> Table:
    share = found["known_share"].min()
    best = found[found["known_share"] == share].groupby("method", sort=False).head(N_BEST)
    rows = [
        cells(
            study.titles[label.method],
            matched_name(label) or MISSING,
            number(label.f1),
            _features_text(label),
        )
        for label in best.itertuples()
    ]
    return Table(
        f"discovered_{slug(dataset)}",
        f"The best-matched discovered labels of {block_title(dataset, share)}",
        ["Method", "Hidden label", "F1", f"Top {N_FEATURES} features (weight)"],
        rows,
        note="From the first split, and picked by their F1 on the test rows: the best cases.",
        n_labels=2,
        ends_in_prose=True,
    )


def _features_text(label: object) -> str:
    return ", ".join(f"{name} ({weight:.2g})" for name, weight in weighted_features(label))
