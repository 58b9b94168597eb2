"""From one file to a folder of proposals."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.errors import ConfigError, DataError
from labelfold.features.encoder import FeatureEncoder
from labelfold.files import write_text
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.tagging.discoverers import make_discoverer, rate_labels
from labelfold.tagging.inputs import read_input, read_new_rows
from labelfold.tagging.missing import MissingLabels, find_missing_labels
from labelfold.tagging.proposals import propose_labels
from labelfold.tagging.rows import Rows
from labelfold.tagging.views.page import MissingTag, ProposedLabel, TaggingReport, render_tagging
from labelfold.tagging.views.sheets import assignments_csv, missing_labels_csv, new_labels_csv
from labelfold.typing import Labels, Matrix

REPORT = "report.html"
_APPLIED = "applied.csv"
_SHEETS = {
    "new_labels.csv": "The proposed labels.",
    "assignments.csv": "The proposed labels of each row.",
    "missing_labels.csv": "Known tags that a row may lack, the most likely first.",
    _APPLIED: "The predicted known tags and the proposed labels of each new row.",
}
_MIN_ROWS = 4
# Several float arrays of rows by tags are alive at once.
_MAX_LABEL_CELLS = 200_000_000
_FEW_ROWS = 200
_MISSING_ON_PAGE = 25
_LABELS_TO_REVIEW = 20


def discover_labels(
    path: Path,
    out: Path,
    options: Mapping[str, Any],
    *,
    method: str = "guided",
    n_latent: int | None = None,
    apply: Path | None = None,
    seed: int = 0,
    progress: Callable[[str], None] = lambda step: None,
) -> TaggingReport:
    """Write the page and the CSV files into ``out``. ``options`` are those of ``read_dataset``."""
    model = make_discoverer(method, n_latent, seed)
    files = {name: content for name, content in _SHEETS.items() if apply or name != _APPLIED}
    inputs = [path] if apply is None else [path, apply]
    _check_outputs([out / name for name in (REPORT, *files)], inputs)

    progress(f"Reading {path}")
    data = read_input(path, options)
    _check_size(path, data, n_latent)
    new = None if apply is None else read_new_rows(apply, data, path, options)
    _check_writable(out)
    for note in (notes := _notes(data, new)):
        progress(f"  {note}")

    progress(f"Encoding {len(data.Y):,} rows")
    encoder = FeatureEncoder(data.raw_names)
    X = encoder.fit_transform(data.raw)
    # Discoverers set a constant label aside, so one stands in when no label is known.
    Y = data.Y if data.label_names else np.zeros((len(data.Y), 1), np.int8)
    progress(f"Discovering labels with {type(model).__name__} from {X.shape[1]:,} features")
    confidence, confidence_meaning = rate_labels(model.fit(X, Y), X, Y, seed)
    proposed = propose_labels(model, X, encoder.get_feature_names_out(), data, confidence)
    missing = find_missing_labels(X, data.Y, seed, progress)

    progress(f"Writing {out}")
    rows = Rows(data)
    sheets = {
        "new_labels.csv": new_labels_csv(proposed.values()),
        "assignments.csv": _assign(rows, model, X, proposed, "known_tags", data.Y, data),
        "missing_labels.csv": missing_labels_csv(rows, data.label_names, missing),
    }
    if new is not None:
        X_new = encoder.transform(new.raw)
        predicted = model.predict(X_new)
        sheets[_APPLIED] = _assign(
            Rows(new), model, X_new, proposed, "predicted_tags", predicted, data
        )
    advice = _advise(data, model, len(proposed)) + _advise_on_count(model, n_latent, len(data.Y))
    if new is None and (out / _APPLIED).exists():
        advice.append(f"{_APPLIED} in this folder is from an earlier run, whose labels may differ.")
    report = TaggingReport(
        source=path.name,
        n_rows=len(data.Y),
        n_tags=len(data.label_names),
        key_name=rows.key_name,
        method=type(model).__name__,
        confidence_meaning=confidence_meaning,
        proposed=list(proposed.values()),
        missing=_first_missing(rows, data, missing),
        n_missing=len(missing.rows),
        notes=notes,
        advice=advice,
        files=files,
    )
    for name, text in (sheets | {REPORT: render_tagging(report)}).items():
        write_text(out / name, text)
    return report


def _check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    # Resolved, since "new/../a.csv" exists only once "new" has been made.
    for output in filter(Path.exists, map(Path.resolve, outputs)):
        if any(path.exists() and output.samefile(path) for path in inputs):
            raise ConfigError(
                f"{output} is an input and would be overwritten. Choose another --out."
            )


def _check_writable(out: Path) -> None:
    """Fail before the work rather than after it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise ConfigError(f"--out {out} is not a folder to write in: {error.strerror}.") from error


def _check_size(path: Path, data: Dataset, n_latent: int | None) -> None:
    n_rows = len(data.Y)
    if n_rows < _MIN_ROWS:
        raise DataError(f"{path}: discovery needs at least {_MIN_ROWS} rows, and found {n_rows}.")
    if data.Y.size > _MAX_LABEL_CELLS:
        raise DataError(
            f"{path}: {n_rows:,} rows by {data.Y.shape[1]:,} tags are more than the limit of "
            f"{_MAX_LABEL_CELLS:,} pairs. Check the tags with 'labelfold describe'."
        )
    if n_latent is not None and n_latent > n_rows:
        raise ConfigError(f"--n-latent {n_latent} is more than the {n_rows:,} rows of {path}.")


def _notes(data: Dataset, new: Dataset | None) -> list[str]:
    return [*data.notes, *(f"New rows: {note}" for note in (new.notes if new else ()))]


def _assign(
    rows: Rows,
    model: LabelDiscoverer,
    X: Matrix,
    proposed: Mapping[int, ProposedLabel],
    heading: str,
    Y: Labels,
    known: Dataset,
) -> str:
    members = model.predict_latent(X)[:, list(proposed)]
    tags = [[known.label_names[label] for label in np.flatnonzero(row)] for row in Y]
    names = [label.name for label in proposed.values()]
    return assignments_csv(rows, names, members, {heading: tags})


def _first_missing(rows: Rows, data: Dataset, missing: MissingLabels) -> list[MissingTag]:
    first = zip(*(part[:_MISSING_ON_PAGE] for part in missing), strict=True)
    return [MissingTag(rows.example(i), data.label_names[j], float(score)) for i, j, score in first]


def _advise(data: Dataset, model: LabelDiscoverer, n_proposed: int) -> list[str]:
    advice = []
    if not data.label_names:
        advice.append("No known tags were given (--labels), so the proposals are plain topics.")
    if not n_proposed:
        advice.append(
            "No new label was found: no group of rows stands out beyond what the known tags "
            "explain. Check that the right columns were read as features, or try --method nmf "
            "for plain topics."
        )
    elif dropped := model.n_latent_ - n_proposed:
        advice.append(
            f"{dropped} of {model.n_latent_} labels held no row or all, and are left out."
        )
    if len(data.Y) < _FEW_ROWS:
        advice.append(f"With only {len(data.Y)} rows, much of what is found may be chance.")
    return advice


def _advise_on_count(model: LabelDiscoverer, n_latent: int | None, n_rows: int) -> list[str]:
    """What ``--n-latent auto`` has meant for this method."""
    if n_latent is not None:
        return []
    if (default := model.get_params()["n_latent"]) != "auto":
        name = type(model).__name__
        return [f"{name} cannot choose how many labels to seek, so --n-latent auto is {default}."]
    more = min(_LABELS_TO_REVIEW * (1 + model.n_latent_ // _LABELS_TO_REVIEW), n_rows)
    return [f"--n-latent auto is cautious on real data. To see more, try --n-latent {more}."]
