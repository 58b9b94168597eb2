"""A study as the config and the budget define it."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import product
from typing import NamedTuple, cast

from labelfold.errors import ConfigError, suggest
from labelfold.metrics.metric import Metric
from labelfold.metrics.registry import METRICS, find_metric
from labelfold.pipeline.config.schema import (
    Config,
    Estimator,
    Method,
    Params,
    Recipe,
    Scheme,
    StudyEntry,
    Tuning,
    Variant,
)
from labelfold.pipeline.job import digest
from labelfold.selection.conditions import Condition
from labelfold.stats.design import CONDITIONS

# What discoverers are measured against, under the ids that they have in results.
REFERENCES = {
    "random_1": "1 random label per row",
    "random_2": "2 random labels per row",
    "random_3": "3 random labels per row",
    "all_positive": "Every label for every row",
    "ceiling": "Trained on the hidden labels",
}


class Protocol(NamedTuple):
    """The share of the labels that are known, and the damage done to the training rows."""

    known_share: float
    condition: Condition
    level: float


@dataclass(frozen=True)
class Study:
    """What follows from one entry of ``studies``."""

    name: str
    config: Config

    @cached_property
    def entry(self) -> StudyEntry:
        """The study as the config states it."""
        return self.config.studies[self.name]

    @cached_property
    def datasets(self) -> list[str]:
        """The datasets that run."""
        return [name for name in self.entry.datasets if name not in self.config.leave_out]

    @cached_property
    def protocols(self) -> dict[str, Protocol]:
        """Each protocol, by the name of the folder for its runs.

        Budgets have folders of their own, so that a quick look never overwrites a long run.
        """
        levels = [(kind, level) for kind, values in self.entry.training for level in values]
        damages = [(kind, level) for kind, level in levels if level != CONDITIONS[kind]]
        # Intact data is run once, however many curves start from it.
        intact = [("none", 0.0)] if len(damages) < len(levels) or not levels else []
        protocols = {}
        for share in self.entry.labels.known_shares:
            for kind, level in (*intact, *damages):
                name = f"{self.name}.{self.config.budget}"
                name += f".known{100 * share:g}" if share < 1 else ""
                name += f".{kind.removesuffix('_labels')}{100 * level:g}" if level else ""
                protocols[name] = Protocol(share, cast(Condition, kind), level)
        return protocols

    @property
    def hides_labels(self) -> bool:
        """Whether any protocol hides labels."""
        return min(self.entry.labels.known_shares) < 1

    def splits(self, dataset: str) -> dict[str, tuple[int, int]]:
        """The repeat and the fold of a dataset's splits by name, as far as the budget goes."""
        return self._splits[dataset]

    @cached_property
    def _splits(self) -> dict[str, dict[str, tuple[int, int]]]:
        most = self.config.budgets[self.config.budget].splits
        return {
            name: dict(_named_splits(self.entry.splits.of(name))[:most]) for name in self.datasets
        }

    def runs(self) -> Iterator[dict[str, str]]:
        """The protocol, dataset and name of every split."""
        for dataset in self.datasets:
            for protocol, split in product(self.protocols, self.splits(dataset)):
                yield {"protocol": protocol, "dataset": dataset, "split": split}

    def placeholders(self, protocol: str, dataset: str, split: str) -> dict[str, str]:
        """What the path of another program's scores may name. None depends on the budget."""
        setting = ".".join(protocol.split(".")[2:]) or "complete"
        return {"study": self.name, "setting": setting, "dataset": dataset, "split": split}

    def score_files(self, name: str, **run: str) -> dict[str, str]:
        """The files that the scores of a method from elsewhere are read from, by config key."""
        method, names = self.methods[name], self.placeholders(**run)
        patterns = {"scores": method.scores}
        if self.tuned_threshold:
            patterns["held_out_scores"] = method.held_out_scores
        return {key: pattern.format(**names) for key, pattern in patterns.items() if pattern}

    @property
    def measures_label_sets(self) -> bool:
        """Whether any reported metric depends on a threshold."""
        return any(metric.takes == "predictions" for metric in self.metrics)

    @property
    def tuned_threshold(self) -> str | None:
        """The study's threshold rule, if that tunes and some metric depends on it."""
        rule = self.entry.threshold
        return rule if isinstance(rule, str) and self.measures_label_sets else None

    @cached_property
    def tuning(self) -> Tuning | None:
        """The tuning metric, inner folds and most candidates, within the budget."""
        if (asked := self.entry.tuning) is None:
            return None
        budget = self.config.budgets[self.config.budget]
        folds = min(asked.folds, budget.folds or asked.folds)
        candidates = min(filter(None, [asked.candidates, budget.candidates]), default=None)
        return Tuning(metric=asked.metric, folds=folds, candidates=candidates)

    @cached_property
    def metrics(self) -> list[Metric]:
        """The metrics to report."""
        return [self._metric(name, "metrics") for name in self.entry.metrics]

    @cached_property
    def tuning_metric(self) -> Metric | None:
        """The metric that chooses among candidates."""
        return self._metric(self.tuning.metric, "tuning.metric") if self.tuning else None

    @cached_property
    def methods(self) -> dict[str, Method]:
        """Each method as it runs in this study. In a sweep, each setting is a method."""
        if not self.entry.sweep:
            return {name: self._method(name, {}) for name in self.entry.methods}
        return {point["method"]: method for method, point in self.sweep}

    @property
    def control(self) -> str | None:
        """The control of the tests, unless an overlay has removed it from the methods."""
        return self.entry.tests.control if self.entry.tests.control in self.methods else None

    @cached_property
    def sweep(self) -> list[tuple[Method, Params]]:
        """Each setting of a sweep, and where it stands in the figures."""
        points, names = [], self.entry.methods
        for index, panel in enumerate(self.entry.sweep):
            others = [{panel.by.parameter: each} for each in panel.by.values] if panel.by else [{}]
            for name, other in ((name, other) for name in names for other in others):
                base = self._method(name, {}).title
                by, by_value = next(iter(other.items()), ("", None))
                for value in panel.values:
                    swept = {panel.parameter: value, **other}
                    point = {"method": f"{name}.{digest(swept)[:8]}", "panel": index}
                    point |= {"parameter": panel.parameter, "value": value}
                    point |= {"by": by, "by_value": by_value, "base": base}
                    point["series"] = _label(base if len(names) > 1 else "", other)
                    points.append((self._method(name, swept), point))
        return points

    def preprocess(self, dataset: str) -> list[Estimator]:
        """The transformers that all methods share on a dataset."""
        return [*self.entry.preprocess_dataset.get(dataset, []), *self.entry.preprocess]

    def recipe(self, name: str, dataset: str) -> Recipe:
        """What a method computes on a dataset."""
        method = self.methods[name]
        own = method.per_dataset.get(dataset, Variant())
        fields = {key: getattr(method, key) for key in Recipe.model_fields}
        fields["params"] = _without(method.params, own.grid) | own.params
        fields["grid"] = _without(method.grid, own.params) | own.grid
        if method.hidden_count in {*own.params, *own.grid}:
            fields["hidden_count"] = None
        return Recipe.model_construct(**fields)

    def embeds(self, recipe: Recipe, dataset: str) -> bool:
        """Whether a method may use the embeddings of a dataset's texts."""
        local = self.config.datasets.get(dataset)
        if recipe.input != "auto":
            return recipe.input == "embeddings"
        offered = self.entry.embed or bool(local and local.embed)
        return offered and recipe.params.get("embedder", True) is not None

    def depends(self, metrics: Iterable[Metric]) -> list[str]:
        """The further files that these metrics read."""
        own = self.config.metrics
        return [path for each in metrics if each.name in own for path in own[each.name].depends]

    def _metric(self, name: str, key: str) -> Metric:
        if own := self.config.metrics.get(name):
            about = name, own.title or name, own.function, own.takes, own.better == "higher"
            return Metric(*about, params=own.params, latex_title=own.latex_title)
        place = f"studies.{self.name}.{key}"
        rules = {"empty_rows": self.entry.empty_rows, "absent_labels": self.entry.absent_labels}
        try:
            return find_metric(name, **rules, place=place)
        except ConfigError:
            if not get_close_matches(name, self.config.metrics):
                raise
        advice = suggest(name, [*self.config.metrics, *METRICS])
        raise ConfigError(f"Unknown metric {name!r} in {place}. {advice}")

    def _method(self, name: str, swept: Params) -> Method:
        method = self.config.methods[name]
        fixed = {**self.entry.params.get(name, {}), **swept}
        ruled = [] if self.entry.threshold is None else ["threshold"]

        def grid(values: Params) -> Params:
            return _without(values, [*fixed, *ruled]) if self.tuning else {}

        changes = {
            "title": _label(method.title or name, swept),
            "latex_title": "" if swept else method.latex_title,
            "params": {**method.params, **fixed},
            "grid": grid(method.grid),
            "hidden_count": None if method.hidden_count in fixed else method.hidden_count,
            "per_dataset": {
                dataset: Variant(params=_without(own.params, fixed), grid=grid(own.grid))
                for dataset, own in method.per_dataset.items()
                if dataset in self.datasets
            },
        }
        return method.model_copy(update=changes)


def _named_splits(scheme: Scheme) -> list[tuple[str, tuple[int, int]]]:
    repeats = range(1 if scheme.kind == "column" else scheme.repeats)
    if scheme.kind == "predefined":
        return [(f"predefined_r{r}" if r else "predefined", (r, 0)) for r in repeats]
    if scheme.kind == "random":
        return [(f"r{r}", (r, 0)) for r in repeats]
    return [(f"r{r}f{fold}", (r, fold)) for r in repeats for fold in range(scheme.folds)]


def _without(values: Params, keys: Container[str]) -> Params:
    return {key: value for key, value in values.items() if key not in keys}


def _label(title: str | None, params: Params) -> str:
    return ", ".join(filter(None, [title, *(f"{key}={params[key]}" for key in sorted(params))]))
