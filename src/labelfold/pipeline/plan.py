"""The jobs that a snapshot implies. Each gets the settings that it needs and no others."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from labelfold.errors import ConfigError
from labelfold.metrics.metric import Metric
from labelfold.pipeline import settings
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.config.estimators import entries_in
from labelfold.pipeline.config.idle import idle_settings
from labelfold.pipeline.config.schema import Estimator, Method, Recipe
from labelfold.pipeline.config.study import Study
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import folder_pattern
from labelfold.selection.seeds import derive_seed

TEMPLATES = "file:templates"
EMBEDDER = "labelfold.features.SentenceEmbedder"


def step_module(step: str) -> str:
    """The module whose ``run`` function does a step."""
    return f"labelfold.pipeline.steps.{step}"


def dataset_files(dataset: str) -> str:
    """The name of the fingerprint of a local dataset's files."""
    return f"file:dataset:{dataset}"


def published_files(study: str) -> str:
    """The name of the fingerprint of a study's published figures."""
    return f"file:published:{study}"


def depended_file(path: str) -> str:
    """The name of the fingerprint of a file or folder that ``depends`` lists."""
    return f"file:{path}"


def conda_file(method: Method) -> list[str]:
    """The file that defines a method's environment, unless that is given by name or folder."""
    return [method.conda] if method.conda and method.conda.endswith((".yaml", ".yml")) else []


def imported_files(study: Study) -> Iterator[tuple[str, str]]:
    """Each file of another program's scores that the study reads, and what it is for."""
    hint = f"`labelfold run results/studies/{study.name}/splits` writes the splits to score"
    for name, method in study.methods.items():
        for run in study.runs() if method.scores else ():
            for key, path in study.score_files(name, **run).items():
                yield path, f"methods.{name}.{key} ({hint})"


class Draft:
    """What a step's method returns: settings, the names of code beyond the step's, and needs."""

    def __init__(self, record: Any, code: Iterable[str] = (), **needs: list[Job]) -> None:
        self.settings = record
        self.code = [*code, *(entry["class"] for entry in entries_in(record))]
        self.needs = needs
        self.options: dict[str, Any] = {}

    def with_options(self, **options: object) -> Self:
        """Add what the step needs to know but cannot change its result."""
        self.options |= options
        return self


class Plan:
    """Makes jobs on demand. There is one method per step, whose arguments are its wildcards."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.studies = {name: Study(name, snapshot.config) for name in snapshot.config.studies}
        self._jobs: dict[tuple[str, str], Job] = {}

    def job(self, step: str, **wildcards: str) -> Job:
        """The job of a step for these wildcards."""
        folder = folder_pattern(step).format(**wildcards)
        if (step, folder) not in self._jobs:
            draft = getattr(self, f"_{step}")(**wildcards)
            names = [step_module(step), *draft.code]
            code = {name: self.snapshot.fingerprint(name) for name in names}
            # Absolute, since an estimator may change the current folder.
            job = Job(
                step, Path(folder).absolute(), draft.settings, code, draft.needs, draft.options
            )
            self._jobs[step, folder] = job
        return self._jobs[step, folder]

    def planned(self) -> list[Job]:
        """The jobs that have been asked for."""
        return list(self._jobs.values())

    def _download(self, dataset: str) -> Draft:
        draft = Draft(self.snapshot.datasets[dataset])
        return draft.with_options(mirror=self.snapshot.config.mirror)

    def _parse(self, dataset: str) -> Draft:
        source = self.snapshot.datasets[dataset]
        download = [self.job("download", dataset=dataset)] if source.download else []
        return Draft(source, [source.reader, dataset_files(dataset)], download=download)

    def _embed(self, dataset: str) -> Draft:
        embedder = self._embedder(dataset)
        # A model in a folder counts by its files.
        folder = {depended_file(embedder.params.get("model", ""))} & self.snapshot.files.keys()
        return Draft(embedder, folder, dataset=[self.job("parse", dataset=dataset)])

    def _split(self, protocol: str, dataset: str, split: str) -> Draft:
        study = self._study_of(protocol)
        repeat, fold = study.splits(dataset)[split]
        scheme = study.entry.splits.of(dataset).model_copy(update={"repeats": 1})
        share, condition, level = study.protocols[protocol]
        labels = study.entry.labels.model_copy(update={"known_shares": [share]})
        # The folds of one repeat share their seed, or they would not divide the rows.
        seed = derive_seed(study.entry.seed, dataset, repeat)
        record = settings.Splitting(scheme, fold, labels, condition, level, seed)
        return Draft(record, dataset=[self.job("parse", dataset=dataset)])

    def _export(self, study: str) -> Draft:
        found = self.studies[study]
        runs = list(found.runs())
        folder = "{dataset}/{setting}/{split}" if len(found.protocols) > 1 else "{dataset}/{split}"
        record = settings.Export(
            [(run["dataset"], folder.format(**found.placeholders(**run))) for run in runs],
            [derive_seed(found.entry.seed, run["dataset"], run["split"]) for run in runs],
            found.tuned_threshold,
        )
        return Draft(
            record,
            dataset=[self.job("parse", dataset=name) for name in found.datasets],
            split=[self.job("split", **run) for run in runs],
        )

    def _tune(self, protocol: str, dataset: str, method: str, split: str) -> Draft:
        study = self._study_of(protocol)
        assert study.tuning is not None
        assert study.tuning_metric is not None
        run = self._run(study, dataset, method, split)
        if study.tuning_metric.takes != "predictions":
            # Thresholds leave scores as they are.
            run = replace(run, threshold=None)
        record = settings.Search(
            **vars(run), tuning=study.tuning, metric=study.tuning_metric.untitled()
        )
        draft = self._training(record, protocol, dataset, method, split)
        draft.code += _code(study, [record.metric])
        return draft

    def _fit(self, protocol: str, dataset: str, method: str, split: str) -> Draft:
        study = self._study_of(protocol)
        if study.methods[method].scores:
            return self._import(protocol, dataset, method, split)
        run = self._run(study, dataset, method, split)
        wildcards = {"protocol": protocol, "dataset": dataset, "method": method, "split": split}
        draft = self._training(run, **wildcards)
        draft.needs["tune"] = [self.job("tune", **wildcards)] if run.method.grid else []
        return draft.with_options(store_model=self.snapshot.config.store_models)

    def _import(self, protocol: str, dataset: str, method: str, split: str) -> Draft:
        study = self._study_of(protocol)
        entry = study.methods[method]
        files = study.score_files(method, protocol=protocol, dataset=dataset, split=split)
        rule = study.entry.threshold if study.measures_label_sets else None
        return Draft(
            settings.Import(entry.params.get("threshold", 0.5) if rule is None else rule, **files),
            map(depended_file, [*files.values(), *entry.depends]),
            **self._data(protocol, dataset, [split]),
        ).with_options(**_job_options(study, entry), store_model=study.config.store_models)

    def _score(self, protocol: str, dataset: str, method: str) -> Draft:
        study = self._study_of(protocol)
        wildcards = {"protocol": protocol, "dataset": dataset, "method": method}
        ids = {"dataset": dataset, **study.protocols[protocol]._asdict(), "method": method}
        splits = list(study.splits(dataset))
        return Draft(
            settings.Scoring(ids, splits, [each.untitled() for each in study.metrics]),
            _code(study, study.metrics),
            **self._data(protocol, dataset, splits),
            fit=[self.job("fit", **wildcards, split=split) for split in splits],
        )

    def _references(self, protocol: str, dataset: str) -> Draft:
        study = self._study_of(protocol)
        ceiling = None
        if entry := study.entry.ceiling:
            recipe = Recipe.model_validate(entry.model_dump(by_alias=True))
            embedder = self._embedder(dataset) if study.embeds(recipe, dataset) else None
            ceiling = settings.Run(recipe, study.preprocess(dataset), 0, None, embedder)
        record = settings.References(
            {"dataset": dataset, **study.protocols[protocol]._asdict()},
            list(study.splits(dataset)),
            [metric.untitled() for metric in study.metrics if metric.is_latent],
            ceiling,
            [derive_seed(study.entry.seed, dataset, split) for split in study.splits(dataset)],
        )
        needs = self._data(protocol, dataset, study.splits(dataset))
        needs["embed"] = (
            [self.job("embed", dataset=dataset)] if ceiling and ceiling.embedder else []
        )
        return Draft(record, _code(study, record.metrics), **needs)

    def _collect(self, study: str) -> Draft:
        found = self.studies[study]
        if not found.datasets:
            raise ConfigError(f"leave_out names every dataset of the study {study}.")
        first = {run["dataset"]: run for run in reversed(list(found.runs()))}
        cells = [
            {"protocol": p, "dataset": name} for name in found.datasets for p in found.protocols
        ]
        discovers = any(metric.is_latent for metric in found.metrics)
        hiding = [
            cell
            for cell in cells
            if discovers and found.protocols[cell["protocol"]].known_share < 1
        ]
        return Draft(
            [(name, self.snapshot.descriptions[name]) for name in found.datasets],
            dataset=[self.job("parse", dataset=name) for name in found.datasets],
            split=[self.job("split", **first[name]) for name in found.datasets],
            score=[self.job("score", **cell, method=m) for cell in cells for m in found.methods],
            references=[self.job("references", **cell) for cell in hiding],
        )

    def _compare(self, study: str) -> Draft:
        found = self.studies[study]
        kinds = [] if found.sweep else found.entry.tests.kinds
        tests = found.entry.tests.model_copy(update={"control": found.control, "kinds": kinds})
        record = settings.Comparison(tests, list(found.methods), found.metrics)
        return Draft(record, collect=[self.job("collect", study=study)])

    def _tables(self, study: str, code: Iterable[str] = (), **needs: list[Job]) -> Draft:
        found = self.studies[study]
        local = found.config.datasets
        columns = {name: getattr(local.get(name), "groups", None) for name in found.datasets}
        record = settings.Summary(
            study,
            found.config.budget,
            found.entry,
            found.methods,
            found.metrics,
            left_out=[name for name in found.entry.datasets if name not in found.datasets],
            n_splits={name: len(found.splits(name)) for name in found.datasets},
            tuning=found.tuning,
            control=found.control,
            sweep=[point for _, point in found.sweep],
            groups={name: column for name, column in columns.items() if column},
            warnings=idle_settings(found),
        )
        return Draft(
            record,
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

    def _embedder(self, dataset: str) -> Estimator:
        model = getattr(self.snapshot.config.datasets.get(dataset), "embed", None)
        params = {"model": model} if isinstance(model, str) else {}
        return Estimator.model_validate({"class": EMBEDDER, "params": params})

    def _run(self, study: Study, dataset: str, method: str, split: str) -> settings.Run:
        recipe = study.recipe(method, dataset)
        return settings.Run(
            recipe,
            study.preprocess(dataset),
            derive_seed(study.entry.seed, dataset, split),
            study.entry.threshold,
            self._embedder(dataset) if study.embeds(recipe, dataset) else None,
            getattr(study.config.datasets.get(dataset), "tag_list", None),
            study.methods[method].conda,
        )

    def _training(
        self, run: settings.Run, protocol: str, dataset: str, method: str, split: str
    ) -> Draft:
        study = self._study_of(protocol)
        entry = study.methods[method]
        return Draft(
            run,
            map(depended_file, filter(None, [*entry.depends, *conda_file(entry), run.tag_list])),
            **self._data(protocol, dataset, [split]),
            embed=[self.job("embed", dataset=dataset)] if run.embedder else [],
        ).with_options(**_job_options(study, entry))


def _job_options(study: Study, method: Method) -> dict[str, Any]:
    return {
        "threads": method.threads,
        "resources": method.resources,
        "max_memory_mb": method.resources.get("mem_mb", study.config.max_request.memory_mb),
        "timeout_minutes": method.timeout_minutes,
        "on_failure": study.entry.on_failure,
    }


def _code(study: Study, metrics: list[Metric]) -> list[str]:
    functions = [path for metric in metrics for path in metric.code]
    return [*functions, *map(depended_file, study.depends(metrics))]
