"""What each step may know of the config. A change in one of these records reruns its job."""

from dataclasses import dataclass
from typing import Any

from labelfold.metrics.metric import Metric
from labelfold.pipeline.config.schema import (
    Estimator,
    LabelRules,
    Method,
    Params,
    Recipe,
    Scheme,
    StudyEntry,
    Tests,
    Tuning,
)
from labelfold.selection.conditions import Condition


@dataclass(frozen=True)
class Source:
    """A function that returns a dataset. From the catalog: its files' checksums and its options."""

    reader: str
    arguments: Params
    download: dict[str, str] | None = None
    catalog_options: Params | None = None


@dataclass(frozen=True)
class Splitting:
    """One split. ``scheme`` has one repeat and ``labels`` one share."""

    scheme: Scheme
    fold: int
    labels: LabelRules
    condition: Condition
    level: float
    seed: int


@dataclass(frozen=True)
class Run:
    """A method on one split, after the transformers that all methods share.

    ``threshold`` is the study's rule, and ``embedder`` what the dataset's texts are embedded with.
    """

    method: Recipe
    preprocess: list[Estimator]
    seed: int
    threshold: float | str | None
    embedder: Estimator | None
    tag_list: str | None = None
    # The method's own environment.
    conda: str | None = None


@dataclass(frozen=True, kw_only=True)
class Search(Run):
    """A run's choice among candidates."""

    tuning: Tuning
    metric: Metric


@dataclass(frozen=True)
class Import:
    """Another program's scores on one split. Only a ``threshold`` that tunes needs the held-out."""

    threshold: float | str
    scores: str
    held_out_scores: str | None = None


@dataclass(frozen=True)
class Export:
    """A study's splits for other programs: the dataset and folder of each, and the tuned rule."""

    splits: list[tuple[str, str]]
    seeds: list[int]
    threshold: str | None


@dataclass(frozen=True)
class Scoring:
    """Measuring on all splits of a dataset. ``ids`` are columns of each stored row."""

    ids: dict[str, Any]
    splits: list[str]
    metrics: list[Metric]


@dataclass(frozen=True)
class References(Scoring):
    """The references of discovery. Each split has a seed, which replaces that of ``ceiling``."""

    ceiling: Run | None
    seeds: list[int]


@dataclass(frozen=True)
class Comparison:
    """The significance tests. The control is one of the methods, or None."""

    tests: Tests
    methods: list[str]
    metrics: list[Metric]


@dataclass(frozen=True)
class Summary:
    """A study for its tables, figures and page: as stated in ``entry``, and as it ran."""

    name: str
    budget: str
    entry: StudyEntry
    methods: dict[str, Method]
    metrics: list[Metric]
    left_out: list[str]
    # By dataset.
    n_splits: dict[str, int]
    tuning: Tuning | None
    control: str | None
    sweep: list[Params]
    # The column that keeps rows together, by dataset.
    groups: dict[str, str]
    warnings: list[str]
