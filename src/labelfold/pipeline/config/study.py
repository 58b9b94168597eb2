"""A study as the config and the budget define it."""

from dataclasses import dataclass
from functools import cached_property

from labelfold.metrics.metric import Metric
from labelfold.metrics.registry import find_metric
from labelfold.pipeline.config.schema import Config, Estimator, Method, Params, StudyEntry, Tuning
from labelfold.pipeline.job import digest

# What discoverers are measured against, under the ids that they have in results.
REFERENCES = {
    "random_1": "1 random label per row",
    "random_2": "2 random labels per row",
    "random_3": "3 random labels per row",
    "all_positive": "Every label for every row",
    "ceiling": "Trained on the hidden labels",
}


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
    def protocols(self) -> dict[str, float]:
        """The share of known labels, by the name of the folder for its runs.

        Budgets have folders of their own, so that a quick look never overwrites a long run.
        """
        stem = f"{self.name}.{self.config.budget}"
        return {
            stem if share == 1 else f"{stem}.known{100 * share:g}": share
            for share in self.entry.labels.known_shares
        }

    @cached_property
    def splits(self) -> dict[str, tuple[int, int]]:
        """The repeat and the fold of each split by name, as far as the budget goes."""
        scheme = self.entry.splits
        if scheme.kind == "predefined":
            return {"predefined": (0, 0)}
        in_folds = scheme.kind != "random"
        splits = [
            (f"r{repeat}f{fold}" if in_folds else f"r{repeat}", (repeat, fold))
            for repeat in range(scheme.repeats)
            for fold in range(scheme.folds if in_folds else 1)
        ]
        return dict(splits[: self.config.budgets[self.config.budget].splits])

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
                title = self._method(name, {}).title if len(names) > 1 else ""
                for value in panel.values:
                    swept = {panel.parameter: value, **other}
                    point = {"method": f"{name}.{digest(swept)[:8]}", "panel": index}
                    point |= {"parameter": panel.parameter, "value": value}
                    point["series"] = _label(title, other)
                    points.append((self._method(name, swept), point))
        return points

    def preprocess(self, dataset: str) -> list[Estimator]:
        """The transformers that all methods share on a dataset."""
        return [*self.entry.preprocess_dataset.get(dataset, []), *self.entry.preprocess]

    def _metric(self, name: str, key: str) -> Metric:
        place = f"studies.{self.name}.{key}"
        return find_metric(name, empty_rows=self.entry.empty_rows, place=place)

    def _method(self, name: str, swept: Params) -> Method:
        method = self.config.methods[name]
        fixed = {**self.entry.params.get(name, {}), **swept}
        changes = {
            "title": _label(method.title or name, swept),
            "params": {**method.params, **fixed},
            "grid": {key: v for key, v in method.grid.items() if self.tuning and key not in fixed},
            "hidden_count": None if method.hidden_count in fixed else method.hidden_count,
        }
        return method.model_copy(update=changes)


def _label(title: str | None, params: Params) -> str:
    return ", ".join(filter(None, [title, *(f"{key}={params[key]}" for key in sorted(params))]))
