"""A study as the config and the budget define it, with every default filled in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from labelfold.pipeline.job import Settings, digest

# What discoverers are measured against, under the ids that they have in results.
REFERENCES = {
    "random_1": "1 random label per row",
    "random_2": "2 random labels per row",
    "random_3": "3 random labels per row",
    "all_positive": "Every label for every row",
    "ceiling": "Trained on the hidden labels",
}

_DEFAULTS: Settings = {
    "description": "",
    "seed": 0,
    "empty_rows": "skip",
    "preprocess": [],
    "preprocess_dataset": {},
    "params": {},
    "figures": [],
    "sweep": [],
    "tuning": None,
    "ceiling": None,
    "published": None,
    "splits": {"kind": "random", "repeats": 1, "test_share": 0.2, "folds": 5},
    "labels": {
        "known_shares": [1.0],
        "hide": "last",
        "min_positives": 0,
        "max_imbalance": None,
        "drop_unlabelled": False,
    },
    "tests": {"kinds": ["nemenyi"], "alpha": 0.05, "control": None},
}


@dataclass(frozen=True)
class Study:
    """One entry of ``studies``. Index it to get a key of the entry, or that key's default."""

    name: str
    config: Settings

    def __getitem__(self, key: str) -> Any:
        entry = self.config["studies"][self.name]
        default = self.name if key == "title" else _DEFAULTS.get(key)
        if isinstance(default, dict):
            return {**default, **entry.get(key, {})}
        return entry.get(key, default)

    @cached_property
    def budget(self) -> Settings:
        """The caps on splits, inner folds and candidates."""
        return self.config["budgets"][self.config["budget"]]

    @cached_property
    def datasets(self) -> list[str]:
        """The datasets that run."""
        return [name for name in self["datasets"] if name not in self.config["leave_out"]]

    @cached_property
    def protocols(self) -> dict[str, float]:
        """The share of known labels, by the name of the folder for its runs.

        Budgets have folders of their own, so that a quick look never overwrites a long run.
        """
        stem = f"{self.name}.{self.config['budget']}"
        return {
            stem if share == 1 else f"{stem}.known{100 * share:g}": float(share)
            for share in self["labels"]["known_shares"]
        }

    @cached_property
    def splits(self) -> dict[str, Settings]:
        """Each split by name, as far as the budget goes."""
        scheme = self["splits"]
        kind, repeats = scheme["kind"], range(scheme["repeats"])
        if kind == "predefined":
            splits = {"predefined": {"kind": kind}}
        elif kind == "random":
            common = {"kind": kind, "test_share": scheme["test_share"]}
            splits = {f"r{repeat}": {**common, "repeat": repeat} for repeat in repeats}
        else:
            common = {"kind": kind, "folds": scheme["folds"]}
            splits = {
                f"r{repeat}f{fold}": {**common, "repeat": repeat, "fold": fold}
                for repeat in repeats
                for fold in range(scheme["folds"])
            }
        return dict(list(splits.items())[: self.budget.get("splits")])

    @cached_property
    def tuning(self) -> Settings | None:
        """The tuning metric, inner folds and most candidates, within the budget."""
        if self["tuning"] is None:
            return None
        tuning = {"folds": 5, "candidates": None, **self["tuning"]}
        for cap in ("folds", "candidates"):
            tuning[cap] = min(filter(None, [tuning[cap], self.budget.get(cap)]), default=None)
        return tuning

    @cached_property
    def tests(self) -> Settings:
        """The significance tests. An overlay may have removed the control from the methods."""
        tests = self["tests"]
        absent = None if tests["control"] in self.methods else tests["control"]
        return {**tests, "control": None if absent else tests["control"], "absent_control": absent}

    @cached_property
    def methods(self) -> dict[str, Settings]:
        """Each method as it runs in this study. In a sweep, each setting is a method."""
        if not self["sweep"]:
            return {name: self._method(name, {}) for name in self["methods"]}
        return {name: method for name, method, _ in self._sweep}

    @property
    def sweep_points(self) -> list[Settings]:
        """Where each setting of a sweep stands in the figures."""
        return [{"method": name, **point} for name, _, point in self._sweep]

    def preprocess(self, dataset: str) -> list[Settings]:
        """The transformers that all methods share on a dataset."""
        return [*self["preprocess_dataset"].get(dataset, []), *self["preprocess"]]

    def _method(self, name: str, swept: Settings) -> Settings:
        entry = self.config["methods"][name]
        fixed = {**self["params"].get(name, {}), **swept}
        grid = entry.get("grid", {}) if self.tuning else {}
        counted = entry.get("hidden_count")
        return {
            "title": _label(entry.get("title", name), swept),
            "class": entry["class"],
            "params": {**entry.get("params", {}), **fixed},
            "grid": {key: values for key, values in grid.items() if key not in fixed},
            "preprocess": entry.get("preprocess", []),
            "hidden_count": None if counted in fixed else counted,
        }

    @cached_property
    def _sweep(self) -> list[tuple[str, Settings, Settings]]:
        points = []
        for index, panel in enumerate(self["sweep"]):
            by = panel.get("by")
            others = [{by["parameter"]: value} for value in by["values"]] if by else [{}]
            for name, other in ((name, other) for name in self["methods"] for other in others):
                title = self._method(name, {})["title"] if len(self["methods"]) > 1 else ""
                for value in panel["values"]:
                    swept = {panel["parameter"]: value, **other}
                    point = {"panel": index, "parameter": panel["parameter"], "value": value}
                    point["series"] = _label(title, other)
                    points.append((f"{name}.{digest(swept)[:8]}", self._method(name, swept), point))
        return points


def _label(title: str, params: Settings) -> str:
    return ", ".join(filter(None, [title, *(f"{key}={params[key]}" for key in sorted(params))]))
