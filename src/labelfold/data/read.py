"""Reading a user's file with the reader of its format."""

from dataclasses import replace
from functools import reduce
from pathlib import Path
from pkgutil import resolve_name

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix, open_unpacked, within_memory
from labelfold.data.options import Conditions, Files, LabelSpec, Names, ReadOptions
from labelfold.data.parts import join_parts, join_validation
from labelfold.data.sources import PLAIN_TEXT, TABLE_SUFFIXES, dataset_name, expand
from labelfold.errors import DataError

_FORMATS = {
    ".arff": "arff",
    ".mat": "matlab",
    **dict.fromkeys((".rda", ".rdata", ".rds"), "mldr"),
    **dict.fromkeys((".svm", ".svmlight", ".libsvm"), "svmlight"),
    **dict.fromkeys(TABLE_SUFFIXES, "table"),
}
FORMAT_OPTIONS = {
    "arff": ("labels", "text", "id", "features", "ignore", "encoding"),
    "matlab": (),
    "mldr": ("encoding",),
    "svmlight": ("encoding",),
}


def read_dataset(
    path: Files,
    *,
    labels: LabelSpec = None,
    text: Names = None,
    id: str | None = None,  # noqa: A002
    test: Files | None = None,
    features: Names = None,
    categories: Names = None,
    ignore: Names = None,
    sheet: str | None = None,
    tag_separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    columns: Names = None,
    quote: str | None = None,
    where: Conditions = None,
    label_names: Names | Path = None,
    groups: str | None = None,
    folds: str | None = None,
    vectors: Names = None,
    validation: Files | None = None,
) -> Dataset:
    """Read ARFF, MATLAB, mldr, svmlight, fastText lines or a table, plain or compressed.

    The suffix names the format. An option that the format has no use for is refused, except that
    tables only note an unused ``sheet`` or ``encoding``, which may be meant for a second table.

    Parameters
    ----------
    path : str, Path, or a list of those
        A file, a folder of tables, or a pattern such as ``"part*.csv"``. The rows of several
        files are put below one another.
    labels : str, list of str, int or Path, optional
        In a table, a column of tags, columns of 0 and 1, or ``[]``. In ARFF, the attributes'
        names, a Mulan XML file, or a count: ``n`` for the first attributes and ``-n`` for the
        last. There the default is the XML file beside ``path``, or else MEKA's ``-C n``.
    text : str or list of str, optional
        Columns of raw text. Other columns are then features only if an option names them.
    id : str, optional
        The column that identifies rows. It is not a feature. Lines of a table that share an id
        are joined into one row, which has the labels of them all.
    test : str, Path, or a list of those, optional
        Further files of the same format. Their rows are appended, and listed in ``test_rows``.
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
    columns : str or list of str, optional
        The names of the columns, in order, of a table that has no header.
    quote : {'"', "'", "none"}, optional
        What encloses the fields of a CSV or TSV file.
    where : str, list of str or dict, optional
        Conditions on a table's lines: ``"answer=accept"``, ``"state!=spam"`` or
        ``{"answer": "accept"}``. Several values for one column are alternatives.
    label_names : list of str, or a file with one name a line, optional
        The names of labels that a table gives as numbers from 0, or as positions in a vector.
    groups : str, optional
        A table's column whose rows with one value must not be split between training and test.
    folds : str, optional
        A table's column that gives each row's fold. Values "train" and "test" set ``test_rows``,
        and beside them "validation" or "dev" sets ``validation_rows``.
    vectors : str or list of str, optional
        A table's column of ready-made vectors, or its columns of their entries. They stand beside
        the text, and are features if there is none.
    validation : str, Path, or a list of those, optional
        As ``test``, for ``validation_rows``. A study tunes on these.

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
    options = ReadOptions.model_construct(**locals() | {"test": None, "validation": None})
    paths, tests = expand(path), [] if test is None else expand(test)
    held = [] if validation is None else expand(validation)
    kind = file_format(paths[0], options)
    for other in paths[1:] + held + tests:
        if file_format(other, options) != kind:
            raise DataError(f"{other}: all parts must have the same format as {paths[0]}.")
    with within_memory(paths[0]):
        if kind != "table":
            return _read_matrices(kind, paths, held, tests, options)

        from labelfold.data.tables.read import read_tables

        return read_tables(paths, tests, options, validation=held).data


def file_format(path: Path, options: ReadOptions) -> str:
    """Which of "arff", "matlab", "mldr", "svmlight" and "table" a file is read as."""
    suffix = format_suffix(path)
    if suffix in PLAIN_TEXT:
        is_table = options.labels is not None or options.columns or _has_fasttext_labels(path)
        return "table" if is_table else "svmlight"
    if suffix not in _FORMATS:
        known = ", ".join([*_FORMATS, ".txt"])
        raise DataError(f"{path}: the suffix {suffix!r} names no supported format. Use {known}.")
    return _FORMATS[suffix]


def _has_fasttext_labels(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_unpacked(path) as stream:
        # Without its zero bytes, UTF-16 shows the prefix too.
        return b"__label__" in stream.read(2**16).replace(b"\0", b"")


def _read_matrices(
    kind: str, paths: list[Path], held: list[Path], tests: list[Path], options: ReadOptions
) -> Dataset:
    given = options.given()
    if unused := [name for name in given if name not in FORMAT_OPTIONS[kind]]:
        plain = format_suffix(paths[0]) in PLAIN_TEXT
        what = "svmlight. If this is a table, name its `labels`" if plain else "this format"
        raise DataError(f"{paths[0]}: the option `{unused[0]}` does not apply to {what}.")
    # Imported on demand, since each format needs other libraries.
    reader = resolve_name(f"labelfold.data.formats.{kind}:read_{kind}")
    if len(paths) == len(tests) == 1 and not held and kind in ("arff", "svmlight"):
        return reader(paths[0], test=tests[0], **given)

    def append(data: Dataset, path: Path) -> Dataset:
        return replace(join_parts(data, reader(path, **given), path, path.name), test_rows=None)

    def read_all(files: list[Path]) -> Dataset:
        return reduce(append, files[1:], reader(files[0], **given))

    train = replace(read_all(paths), name=dataset_name(paths))
    if held:
        train = join_validation(train, read_all(held), held[0])
    return join_parts(train, read_all(tests), tests[0]) if tests else train
