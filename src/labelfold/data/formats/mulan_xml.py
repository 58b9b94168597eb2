"""The XML file in which Mulan names a dataset's labels."""

from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from labelfold.data.limits import read_bytes
from labelfold.errors import DataError


def read_label_names(path: Path) -> list[str]:
    """The name of every ``<label>``, at any depth of a hierarchy."""
    raw = read_bytes(path)
    try:
        root = ElementTree.fromstring(raw)
    except DefusedXmlException:
        raise DataError(f"{path}: XML entities and external references are not allowed.") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise DataError(f"{path}: not valid XML: {error}.") from None
    names = [node.get("name") for node in root.iter() if node.tag.rpartition("}")[2] == "label"]
    if not names or None in names:
        raise DataError(f'{path}: expected one <label name="..."> element for each label.')
    return names
