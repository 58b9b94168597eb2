"""Which files a read opens. Imported while a workflow is planned, so it stays light."""

import re
from pathlib import Path

from labelfold.data.limits import format_suffix, without_compression
from labelfold.data.options import LabelSpec

# Mulan's scene-train.arff and Corel5k-sparse.arff go with scene.xml and Corel5k.xml.
_PART_SUFFIX = re.compile(r"[-_.](?:train|test|tra|tst|sparse|dense)\d*$", re.IGNORECASE)


def source_files(
    path: str | Path, *, labels: LabelSpec = None, test: str | Path | None = None, **_: object
) -> list[Path]:
    """Every file that ``read_dataset`` opens when it is called with the same arguments."""
    path = Path(path).expanduser()
    xml = label_file(path, labels) if format_suffix(path) == ".arff" else None
    return [Path(file).expanduser() for file in (path, test, xml) if file is not None]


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
