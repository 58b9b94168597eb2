"""Reading a user's file with the reader of its format."""

from collections.abc import Callable
from pathlib import Path

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix
from labelfold.data.options import LabelSpec, Names, ReadOptions
from labelfold.data.parts import join_parts
from labelfold.errors import DataError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", ".pq", ".jsonl", ".ndjson")
# These say nothing of the format. A table needs `labels`, and svmlight takes none.
_PLAIN_TEXT = ("", ".txt", ".dat", ".data")
_FORMATS = {
    ".arff": "arff",
    ".mat": "matlab",
    **dict.fromkeys((".rda", ".rdata", ".rds"), "mldr"),
    **dict.fromkeys((".svm", ".svmlight", ".libsvm"), "svmlight"),
    **dict.fromkeys(TABLE_SUFFIXES, "table"),
}
_OPTIONS = {
    "arff": ("labels", "text", "id", "features", "ignore", "encoding"),
    "matlab": (),
    "mldr": ("encoding",),
    "svmlight": ("encoding",),
}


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
    # Unchecked, since a program may pass any sequence of names, or a NumPy integer.
    options = ReadOptions.model_construct(**locals() | {"test": None})
    path, test = Path(path).expanduser(), None if test is None else Path(test).expanduser()
    kind = file_format(path, options)
    if test is not None and file_format(test, options) != kind:
        raise DataError(f"{test}: the test part must have the same format as {path}.")
    if kind == "table":
        from labelfold.data.tables.read import read_tables

        return read_tables(path, test, options)
    given = options.given()
    if unused := [name for name in given if name not in _OPTIONS[kind]]:
        plain = format_suffix(path) in _PLAIN_TEXT
        what = "svmlight. If this is a table, name its `labels`" if plain else "this format"
        raise DataError(f"{path}: the option `{unused[0]}` does not apply to {what}.")
    reader = _reader(kind)
    if test is None:
        return reader(path, **given)
    if kind in ("arff", "svmlight"):
        return reader(path, test=test, **given)
    return join_parts(reader(path, **given), reader(test, **given), test)


def file_format(path: Path, options: ReadOptions) -> str:
    """Which of "arff", "matlab", "mldr", "svmlight" and "table" a file is read as."""
    suffix = format_suffix(path)
    if suffix in _PLAIN_TEXT:
        return "svmlight" if options.labels is None else "table"
    if suffix not in _FORMATS:
        known = ", ".join([*_FORMATS, ".txt"])
        raise DataError(f"{path}: the suffix {suffix!r} names no supported format. Use {known}.")
    return _FORMATS[suffix]


def _reader(kind: str) -> Callable[..., Dataset]:
    # Imported on demand, since each format needs other libraries.
    reader: Callable[..., Dataset]
    if kind == "arff":
        from labelfold.data.formats.arff import read_arff as reader
    elif kind == "matlab":
        from labelfold.data.formats.matlab import read_matlab as reader
    elif kind == "mldr":
        from labelfold.data.formats.mldr import read_mldr as reader
    else:
        from labelfold.data.formats.svmlight import read_svmlight as reader
    return reader
