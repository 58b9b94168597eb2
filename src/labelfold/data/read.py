"""Reading a user's file with the reader of its format."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix
from labelfold.data.parts import join_parts, share_labels
from labelfold.data.sources import LabelSpec, Names
from labelfold.errors import DataError

_SVMLIGHT = (".svm", ".svmlight", ".libsvm")
# These say nothing of the format. A table needs `labels`, and svmlight takes none.
_PLAIN_TEXT = ("", ".txt", ".dat", ".data")


def read_dataset(
    path: str | Path,
    *,
    labels: LabelSpec = None,
    text: Names = None,
    id: str | None = None,  # noqa: A002
    test: str | Path | None = None,
    features: Names = None,
    categories: Names = None,
    ignore: Names = None,
    sheet: str | None = None,
    tag_separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read ARFF, MATLAB, mldr, svmlight or a table, plain or compressed.

    The suffix names the format. An option that the format has no use for is refused, except that
    tables only note an unused ``sheet`` or ``encoding``, which may be meant for a second table.

    Parameters
    ----------
    path : str or Path
    labels : str, list of str, int or Path, optional
        In a table, a column of tags, columns of 0 and 1, or ``[]``. In ARFF, the attributes'
        names, a Mulan XML file, or a count: ``n`` for the first attributes and ``-n`` for the
        last. There the default is the XML file beside ``path``, or else MEKA's ``-C n``.
    text : str or list of str, optional
        Columns of raw text. Other columns are then features only if an option names them.
    id : str, optional
        The column that identifies rows. It is not a feature.
    test : str or Path, optional
        A second file of the same format. Its rows are appended, and listed in ``test_rows``.
    features : str or list of str, optional
        The columns to use as features, if not all.
    categories : str or list of str, optional
        Columns of a table to use as categories, whatever they look like.
    ignore : str or list of str, optional
        Columns to leave out.
    sheet : str, optional
        The sheet of a workbook.
    tag_separator : str, optional
        What separates tags, if not a comma, semicolon, vertical bar or line break.
    decimal : {".", ","}, optional
        A table's decimal mark, if its numbers do not show it.
    encoding : str, optional
        The encoding of text, if not Unicode or Windows-1252.

    Returns
    -------
    Dataset
        Its ``notes`` tell how the file was read.

    Raises
    ------
    DataError
        If the file is broken, ambiguous or too large.
    """
    given = {
        "labels": labels,
        "text": text,
        "id": id,
        "features": features,
        "categories": categories,
        "ignore": ignore,
        "sheet": sheet,
        "tag_separator": tag_separator,
        "decimal": decimal,
        "encoding": encoding,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    path = Path(path).expanduser()
    reader = _choose_reader(path, has_labels=labels is not None)
    accepted = signature(reader).parameters
    if reader is not _read_tables and (
        unused := [name for name in options if name not in accepted]
    ):
        plain = format_suffix(path) in _PLAIN_TEXT
        what = "svmlight. If this is a table, name its `labels`" if plain else "this format"
        raise DataError(f"{path}: the option `{unused[0]}` does not apply to {what}.")
    if test is None:
        return reader(path, **options)
    test = Path(test).expanduser()
    if _choose_reader(test, has_labels=labels is not None) is not reader:
        raise DataError(f"{test}: the test part must have the same format as {path}.")
    if "test" in accepted:
        return reader(path, test=test, **options)
    return join_parts(reader(path, **options), reader(test, **options), test)


def _choose_reader(path: Path, *, has_labels: bool) -> Callable[..., Dataset]:
    # Imported on demand, since each format needs other libraries.
    suffix = format_suffix(path)
    if suffix == ".arff":
        from labelfold.data.formats.arff import read_arff

        return read_arff
    if suffix == ".mat":
        from labelfold.data.formats.matlab import read_matlab

        return read_matlab
    if suffix in (".rda", ".rdata", ".rds"):
        from labelfold.data.formats.mldr import read_mldr

        return read_mldr
    if suffix in _SVMLIGHT or (suffix in _PLAIN_TEXT and not has_labels):
        from labelfold.data.formats.svmlight import read_svmlight

        return read_svmlight

    from labelfold.data.tables.containers import TABLE_SUFFIXES

    if suffix not in TABLE_SUFFIXES + _PLAIN_TEXT:
        known = ", ".join((".arff", ".mat", ".rda", ".rds", *_SVMLIGHT, *TABLE_SUFFIXES, ".txt"))
        raise DataError(f"{path}: the suffix {suffix!r} names no supported format. Use {known}.")
    return _read_tables


def _read_tables(path: Path, *, test: Path | None = None, **options: Any) -> Dataset:
    from labelfold.data.tables.read import read_table, read_table_like

    if "labels" not in options:
        raise DataError(
            f"{path}: set `labels` to the column of tags, or to the columns of 0 and 1."
        )
    train = read_table(path, **options)
    if test is None:
        return train
    # The training part decides which columns are features, and of which kind.
    parsing = {name: options.get(name) for name in ("sheet", "decimal", "encoding")}
    raw = read_table_like(test, train, **parsing).raw
    held_out = replace(read_table(test, **options), raw=raw, raw_names=train.raw_names)
    return join_parts(*share_labels(train, held_out), test)
