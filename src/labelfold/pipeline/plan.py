"""The jobs that a snapshot implies. Each gets the settings that it needs and no others."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from labelfold.errors import ConfigError
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.config.estimators import entries_in
from labelfold.pipeline.config.study import REFERENCES, Study
from labelfold.pipeline.job import Job, Settings
from labelfold.pipeline.store.layout import folder_pattern
from labelfold.selection.seeds import derive_seed

TEMPLATES = "file:templates"


def step_module(step: str) -> str:
    """The module whose ``run`` function does a step."""
    return f"labelfold.pipeline.steps.{step}"


def dataset_files(dataset: str) -> str:
    """The name of the fingerprint of a local dataset's files."""
    return f"file:dataset:{dataset}"


def published_files(study: str) -> str:
    """The name of the fingerprint of a study's published figures."""
    return f"file:published:{study}"


class Draft:
    """What a step's method returns: settings, the names of code beyond the step's, and needs."""

    def __init__(self, settings: Settings, code: Iterable[str] = (), **needs: list[Job]) -> None:
        self.settings = settings
        self.code = [*code, *(entry["class"] for entry in entries_in(settings))]
        self.needs = needs
        self.options: Settings = {}

    def with_options(self, **options: object) -> Self:
        """Add what the step needs to know but cannot change its result."""
        self.options |= options
        return self


class Plan:
    """Makes jobs on demand. There is one method per step, whose arguments are its wildcards."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.studies = {name: Study(name, snapshot.config) for name in snapshot.config["studies"]}
        self._jobs: dict[tuple[str, str], Job] = {}

    def job(self, step: str, **wildcards: str) -> Job:
        """The job of a step for these wildcards."""
        folder = folder_pattern(step).format(**wildcards)
        if (step, folder) not in self._jobs:
            draft = getattr(self, f"_{step}")(**wildcards)
            names = [step_module(step), *draft.code]
            code = {name: self.snapshot.fingerprints[name] for name in names}
            job = Job(step, Path(folder), draft.settings, code, draft.needs, draft.options)
            self._jobs[step, folder] = job
        return self._jobs[step, folder]

    def planned(self) -> list[Job]:
        """The jobs that have been asked for."""
        return list(self._jobs.values())

    def _download(self, dataset: str) -> Draft:
        draft = Draft({"dataset": dataset, "files": self.snapshot.datasets[dataset]["download"]})
        return draft.with_options(mirror=self.snapshot.config.get("mirror"))

    def _parse(self, dataset: str) -> Draft:
        source = self.snapshot.datasets[dataset]
        return Draft(
            {key: source[key] for key in ("reader", "arguments")},
            [source["reader"], dataset_files(dataset)],
            download=[self.job("download", dataset=dataset)] if "download" in source else [],
        )

    def _split(self, protocol: str, dataset: str, split: str) -> Draft:
        study = self._study_of(protocol)
        scheme = study.splits[split]
        labels = {key: value for key, value in study["labels"].items() if key != "known_shares"}
        settings = {
            "scheme": scheme,
            "labels": {**labels, "known_share": study.protocols[protocol]},
            # The folds of one repeat share their seed, or they would not divide the rows.
            "seed": derive_seed(study["seed"], dataset, scheme.get("repeat", 0)),
        }
        return Draft(settings, dataset=[self.job("parse", dataset=dataset)])

    def _tune(self, protocol: str, dataset: str, method: str, split: str) -> Draft:
        study = self._study_of(protocol)
        assert study.tuning is not None
        metric = self._metric(study, study.tuning["metric"])
        settings = self._training(study, dataset, method, split)
        settings |= {**study.tuning, "metric": metric, "grid": study.methods[method]["grid"]}
        return Draft(settings, [metric["function"]], **self._data(protocol, dataset, [split]))

    def _fit(self, protocol: str, dataset: str, method: str, split: str) -> Draft:
        study = self._study_of(protocol)
        settings = self._training(study, dataset, method, split)
        settings["store_model"] = self.snapshot.config["store_models"]
        needs = self._data(protocol, dataset, [split])
        needs["tune"] = []
        if study.methods[method]["grid"]:
            wildcards = {"protocol": protocol, "dataset": dataset, "method": method}
            needs["tune"] = [self.job("tune", **wildcards, split=split)]
        return Draft(settings, [], **needs)

    def _score(self, protocol: str, dataset: str, method: str) -> Draft:
        study = self._study_of(protocol)
        wildcards = {"protocol": protocol, "dataset": dataset, "method": method}
        settings = {**self._scoring(protocol, dataset), "method": method}
        return Draft(
            settings,
            [metric["function"] for metric in settings["metrics"]],
            **self._data(protocol, dataset, study.splits),
            fit=[self.job("fit", **wildcards, split=split) for split in study.splits],
        )

    def _references(self, protocol: str, dataset: str) -> Draft:
        study = self._study_of(protocol)
        settings = self._scoring(protocol, dataset)
        metrics = [each for each in settings["metrics"] if each["takes"].startswith("latent")]
        settings |= {
            "metrics": metrics,
            "ceiling": study["ceiling"],
            "preprocess": study.preprocess(dataset),
            "seeds": [derive_seed(study["seed"], dataset, split) for split in study.splits],
        }
        code = [metric["function"] for metric in metrics]
        return Draft(settings, code, **self._data(protocol, dataset, study.splits))

    def _collect(self, study: str) -> Draft:
        entry = self.studies[study]
        if not entry.datasets:
            raise ConfigError(f"leave_out names every dataset of the study {study}.")
        first = {"protocol": next(iter(entry.protocols)), "split": next(iter(entry.splits))}
        descriptions = [
            [name, self.snapshot.datasets[name]["description"]] for name in entry.datasets
        ]
        return Draft(
            {"datasets": descriptions},
            dataset=[self.job("parse", dataset=name) for name in entry.datasets],
            split=[self.job("split", dataset=name, **first) for name in entry.datasets],
            score=[
                self.job("score", protocol=protocol, dataset=dataset, method=method)
                for dataset in entry.datasets
                for protocol in entry.protocols
                for method in entry.methods
            ],
            references=list(self._reference_jobs(entry)),
        )

    def _compare(self, study: str) -> Draft:
        entry = self.studies[study]
        settings = {**entry.tests, "methods": list(entry.methods)}
        if entry["sweep"]:
            settings["kinds"] = []
        return Draft(settings, collect=[self.job("collect", study=study)])

    def _tables(self, study: str, code: Iterable[str] = (), **needs: list[Job]) -> Draft:
        entry = self.studies[study]
        settings = {
            "study": study,
            "budget": self.snapshot.config["budget"],
            "methods": [[name, method] for name, method in entry.methods.items()],
            "left_out": [name for name in entry["datasets"] if name not in entry.datasets],
            "n_splits": len(entry.splits),
            "tuning": entry.tuning,
            "tests": entry.tests,
            "references": list(REFERENCES.items()),
            "sweep": entry.sweep_points,
        }
        shown = ["title", "description", "seed", "splits", "labels", "metrics", "empty_rows"]
        shown += ["preprocess", "preprocess_dataset", "figures", "published"]
        settings |= {key: entry[key] for key in shown}
        return Draft(
            settings,
            [published_files(study), *code],
            collect=[self.job("collect", study=study)],
            compare=[self.job("compare", study=study)],
            **needs,
        ).with_options(published_files=self.snapshot.published[study])

    def _figures(self, study: str) -> Draft:
        return self._tables(study)

    def _report(self, study: str) -> Draft:
        return self._tables(study, [TEMPLATES], figures=[self.job("figures", study=study)])

    def _study_of(self, protocol: str) -> Study:
        study = self.studies.get(protocol.partition(".")[0])
        if study is None or protocol not in study.protocols:
            raise ConfigError(f"No study has the protocol {protocol} at this budget.")
        return study

    def _data(self, protocol: str, dataset: str, splits: Iterable[str]) -> dict[str, list[Job]]:
        return {
            "dataset": [self.job("parse", dataset=dataset)],
            "split": [
                self.job("split", protocol=protocol, dataset=dataset, split=s) for s in splits
            ],
        }

    def _training(self, study: Study, dataset: str, method: str, split: str) -> Settings:
        entry = study.methods[method]
        return {
            "estimator": {key: entry[key] for key in ("class", "params")},
            "hidden_count": entry["hidden_count"],
            "preprocess": study.preprocess(dataset),
            "method_preprocess": entry["preprocess"],
            "seed": derive_seed(study["seed"], dataset, split),
        }

    def _scoring(self, protocol: str, dataset: str) -> Settings:
        study = self._study_of(protocol)
        return {
            "dataset": dataset,
            "known_share": study.protocols[protocol],
            "splits": list(study.splits),
            "metrics": [self._metric(study, name) for name in study["metrics"]],
        }

    def _metric(self, study: Study, name: str) -> Settings:
        metric = self.snapshot.metrics[name]
        settings = {key: metric[key] for key in ("name", "function", "takes", "higher_is_better")}
        settings["options"] = (
            {"empty_rows": study["empty_rows"]} if metric["has_empty_rows"] else {}
        )
        return settings

    def _reference_jobs(self, study: Study) -> Iterator[Job]:
        kinds = [self.snapshot.metrics[name]["takes"] for name in study["metrics"]]
        if any(kind.startswith("latent") for kind in kinds):
            for dataset in study.datasets:
                for protocol, share in study.protocols.items():
                    if share < 1:
                        yield self.job("references", protocol=protocol, dataset=dataset)
