"""The files under ``results/``: what each step writes, and where. The rules spell out the same."""

from dataclasses import dataclass
from pathlib import Path

RESULTS = Path("results")
# The workflow's own bookkeeping. Deleting it between runs loses nothing.
STATE = RESULTS / ".state"
# One more output of `fit`, if the config says `store_models`.
MODEL = "model.joblib"


@dataclass(frozen=True)
class Layout:
    """Where a step writes. An output whose name has no suffix is a directory."""

    folder: str
    outputs: tuple[str, ...]
    # Whether the outputs may be deleted once the next step has used them.
    disposable: bool = False


_RUN = "runs/{protocol}/{dataset}/{method}/{split}"
_STUDY = "studies/{study}"
_SCORES = ("metrics.parquet", "omissions.parquet", "labels.parquet", "discoveries.parquet")

LAYOUTS = {
    "download": Layout("downloads/{dataset}", (), disposable=True),
    "parse": Layout("datasets/{dataset}", ("dataset.npz", "features.parquet")),
    "embed": Layout("embeddings/{dataset}", ("vectors.npz",)),
    "split": Layout("splits/{protocol}/{dataset}/{split}", ("split.npz",)),
    "export": Layout(_STUDY, ("splits",)),
    "tune": Layout(_RUN, ("search.parquet", "best.json")),
    "fit": Layout(_RUN, ("predictions.npz",)),
    "score": Layout("runs/{protocol}/{dataset}/{method}", (*_SCORES, "runs.parquet")),
    "references": Layout("references/{protocol}/{dataset}", ("metrics.parquet",)),
    "collect": Layout(_STUDY, (*_SCORES, "runs.parquet", "datasets.parquet")),
    "compare": Layout(_STUDY, ("tests.json",)),
    "tables": Layout(_STUDY, ("tables", "summary.txt")),
    "figures": Layout(_STUDY, ("figures",)),
    "report": Layout(_STUDY, ("report.html",)),
}


def folder_pattern(step: str) -> str:
    """The folder of a step's jobs, with wildcards."""
    return f"{RESULTS}/{LAYOUTS[step].folder}"
