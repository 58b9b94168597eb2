"""How to read a file. Imported while a workflow is planned, so it stays light."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

Names: TypeAlias = str | Sequence[str] | None
# A count, a column's name, several names, or the path of a Mulan XML file.
LabelSpec: TypeAlias = int | str | Path | Sequence[str] | None
Files: TypeAlias = str | Path | Sequence[str | Path]
Conditions: TypeAlias = str | Sequence[str] | Mapping[str, Any] | None
# YAML reads a name such as 2024 as a number.
_Columns: TypeAlias = str | list[Any] | None


def _about(description: str, metavar: str = "COLUMN") -> Any:
    return Field(description=description, title=metavar)


class ReadOptions(BaseModel):
    """The options of ``read_dataset``, from which those of the config and the commands are made."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    labels: Annotated[
        _Columns | int, _about("The column of tags. For 0/1 columns, name each or use 'tag_*'.")
    ] = None
    text: Annotated[_Columns, _about("A column of text.")] = None
    id: Annotated[
        str | None, _about("The column that identifies rows. Lines that share an id are joined.")
    ] = None
    test: Annotated[str | None, _about("A second file that holds the test part.", "FILE")] = None
    validation: Annotated[
        str | None, _about("A further file that holds the validation part.", "FILE")
    ] = None
    features: Annotated[
        _Columns, _about("A further feature. Without it and text, all columns are.")
    ] = None
    categories: Annotated[_Columns, _about("A feature to read as categories.")] = None
    ignore: Annotated[_Columns, _about("A column to leave out.")] = None
    sheet: Annotated[str | None, _about("The sheet of a workbook.", "NAME")] = None
    tag_separator: Annotated[
        str | None, _about("What separates tags, if not , ; or |.", "TEXT")
    ] = None
    decimal: Annotated[str | None, _about("The decimal mark: . or ,", "MARK")] = None
    encoding: Annotated[
        str | None, _about("The encoding, if not Unicode or Windows-1252.", "NAME")
    ] = None
    columns: Annotated[
        _Columns, _about("The columns' names, in order, if there is no header.", "NAMES")
    ] = None
    quote: Annotated[str | None, _about("What encloses fields: \", ' or none.", "MARK")] = None
    where: Annotated[
        _Columns | dict[str, Any],
        _about("Keep the lines that meet a condition: answer=accept, state!=spam.", "CONDITION"),
    ] = None
    label_names: Annotated[
        _Columns, _about("Names for numbered labels, or a file with one name a line.", "NAMES")
    ] = None
    groups: Annotated[
        str | None, _about("The column whose rows with one value are never split up.")
    ] = None
    folds: Annotated[
        str | None, _about("The column that gives each row's fold, or 'train' and 'test'.")
    ] = None
    vectors: Annotated[
        _Columns, _about("The column of ready-made vectors, or a pattern such as 'dim_*'.")
    ] = None

    def given(self) -> dict[str, Any]:
        """The options that are set, as keywords for ``read_dataset``."""
        values = {name: getattr(self, name) for name in ReadOptions.model_fields}
        return {name: value for name, value in values.items() if value is not None}


def as_list(names: LabelSpec) -> list[str]:
    """An option's names, given as none, one or several."""
    if names is None:
        return []
    return [str(names)] if isinstance(names, str | int | Path) else list(map(str, names))


def split_names(names: LabelSpec) -> list[str]:
    """As ``as_list``, for an option whose one text may list several names between commas."""
    given = as_list(names)
    return given[0].split(",") if len(given) == 1 else given
