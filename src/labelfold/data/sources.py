"""Which files a read opens. Imported while a workflow is planned, so it stays light."""

import glob
import os
import re
from pathlib import Path

from labelfold.data.limits import format_suffix, without_compression
from labelfold.data.options import Files, LabelSpec, as_list
from labelfold.errors import DataError

EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
JSON_LINES = (".jsonl", ".ndjson")
JSON = (".json", *JSON_LINES)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *EXCEL, *PARQUET, *JSON)
# These say nothing of the format. A table needs `labels`; svmlight and fastText take none.
PLAIN_TEXT = ("", ".txt", ".dat", ".data", ".train", ".valid", ".test")
# Mulan's scene-train.arff and Corel5k-sparse.arff go with scene.xml and Corel5k.xml.
_PART_SUFFIX = re.compile(r"[-_.](?:train|test|tra|tst|sparse|dense)\d*$", re.IGNORECASE)


def source_files(
    path: Files,
    *,
    labels: LabelSpec = None,
    test: Files | None = None,
    validation: Files | None = None,
    label_names: LabelSpec = None,
    **_: object,
) -> list[Path]:
    """Every file that ``read_dataset`` opens when it is called with the same arguments."""
    paths = expand(path)
    xml = [label_file(path, labels) for path in paths if format_suffix(path) == ".arff"]
    parts = [path for part in (validation, test) if part is not None for path in expand(part)]
    files = [*paths, *parts, *xml, names_file(label_names)]
    return list(dict.fromkeys(filter(None, files)))


def expand(files: Files) -> list[Path]:
    """The files that are meant by a file, a folder of tables, a pattern, or a list of those."""
    if not isinstance(files, str | os.PathLike):
        if not (paths := [path for each in files for path in expand(each)]):
            raise DataError("The list of files is empty.")
        return list(dict.fromkeys(paths))
    path = Path(files).expanduser()
    if path.is_dir():
        # Names that start with these are hidden files, markers of Spark, and locks of Excel.
        shown = [file for file in path.iterdir() if not file.name.startswith((".", "_", "~$"))]
        found = [file for file in shown if format_suffix(file) in TABLE_SUFFIXES]
        if len(set(map(format_suffix, found))) != 1:
            raise DataError(
                f"{path} is a folder, and does not hold tables of one format. "
                "Name a file, or a pattern such as 'part*.csv'."
            )
    elif path.exists() or not re.search(r"[*?\[]", str(path)):
        return [path]
    elif not (found := list(map(Path, glob.glob(str(path), recursive=True)))):  # noqa: PTH207
        raise DataError(f"{path}: there is no such file, and none fits it as a pattern.")
    return sorted(found, key=lambda file: natural_order(str(file)))


def natural_order(text: str) -> list[str | int]:
    """A key that sorts ``fold2`` before ``fold10``."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d{1,18})", text))]


def dataset_name(paths: list[Path]) -> str:
    """The name of a file without its suffixes, or that of the folder of several."""
    return without_compression(paths[0]).stem if len(paths) == 1 else paths[0].resolve().parent.name


def names_file(label_names: LabelSpec) -> Path | None:
    """The file that the option ``label_names`` names, if it does not list the names itself."""
    names = as_list(label_names)
    is_file = len(names) == 1 and format_suffix(Path(names[0])) in (".txt", ".json", ".csv", ".tsv")
    return Path(names[0]).expanduser() if is_file or isinstance(label_names, Path) else None


def label_file(arff: Path, labels: LabelSpec) -> Path | None:
    """The XML file that ``labels`` names or, without ``labels``, the one beside ``arff``."""
    if labels is None:
        return next((xml for xml in _neighbours(arff) if xml.is_file()), None)
    if isinstance(labels, Path) or (
        isinstance(labels, str) and format_suffix(Path(labels)) == ".xml"
    ):
        return Path(labels).expanduser()
    return None


def _neighbours(arff: Path) -> list[Path]:
    stems = [without_compression(arff).stem]
    while (shorter := _PART_SUFFIX.sub("", stems[-1])) != stems[-1]:
        stems.append(shorter)
    suffixes = (".xml", ".XML", ".xml.gz", ".xml.bz2", ".xml.xz")
    return [arff.with_name(stem + suffix) for stem in stems for suffix in suffixes]
