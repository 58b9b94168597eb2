"""Check a written table by reading it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.data.tables.cells import listed, spelling_key
from labelfold.data.tables.containers.output import Output, Unwritable
from labelfold.data.tables.items import parse_conditions
from labelfold.data.tables.own import read_own_table
from labelfold.data.tables.retagging.draft import Draft, Goal
from labelfold.errors import DataError
from labelfold.typing import Labels


def read_back(draft: Draft, output: Output) -> dict[str, Any]:
    """The options with which the file gives the tags that are due, or else ``Unwritable``."""
    own = draft.own
    options = {name: value for name, value in draft.options.items() if name not in output.stale}
    filtered = own.table.find_all(each.column for each in parse_conditions(own.settings.where))
    if any(column.overlaps(label) for column in filtered for label in own.label_columns):
        output.remarks.append(
            "'where' goes by the tags, so it may keep other rows of the new file."
        )
        return options
    failures, fitting = [], []
    # In another format, a number such as 1.234 may need its decimal mark named, or no longer.
    for decimal in dict.fromkeys([own.settings.decimal, *([",", None] if output.stale else [])]):
        tried = {k: v for k, v in (options | {"decimal": decimal}).items() if v is not None}
        try:
            data = read_own_table(output.path, tried).data
        except DataError as error:
            failures.append(str(error))
            continue
        _check_tags(draft.goal, data)
        if not (changed := _changed_columns(own.data, data)):
            return tried
        fitting.append((tried, changed))
    if not fitting:
        raise Unwritable(failures[0])
    output.remarks.append(
        f"In this format, {listed(fitting[0][1])} will be read otherwise, so a new fit will not "
        "recognise all rows. To go on working with the file, keep its format."
    )
    return fitting[0][0]


def refuse_lookalikes(goal: Goal) -> None:
    """Raise if two tags in use differ only in their spelling."""
    alike = defaultdict(list)
    for name in dict.fromkeys(tag for tags in goal.tags for tag in tags):
        alike[spelling_key(name)].append(name)
    for first, second, *_ in (names for names in alike.values() if len(names) > 1):
        raise DataError(
            f"The tags {first!r} and {second!r} would be read back as one. "
            "Rename one of them, or merge them."
        )


def _check_tags(goal: Goal, data: Dataset) -> None:
    if len(data.Y) != len(goal.tags):
        raise Unwritable(f"It would have {len(data.Y):,} rows, and not {len(goal.tags):,}.")
    by_model = 0 * data.Y if data.from_model is None else data.from_model
    for due, Y in ((goal.tags, data.Y), (goal.from_model, by_model)):
        for tags, found in zip(due, _names(Y, data.label_names), strict=True):
            if odd := set(tags) - found or found - set(tags):
                raise Unwritable(f"The tag {min(odd)!r} would not come back as itself. Rename it.")


def _names(Y: Labels, names: Sequence[str]) -> Iterable[set[str]]:
    return ({names[j] for j in row.nonzero()[0]} for row in Y)


def _changed_columns(before: Dataset, after: Dataset) -> list[str]:
    old, new = (pd.DataFrame(data.raw, columns=data.raw_names) for data in (before, after))
    names = dict.fromkeys(before.raw_names + after.raw_names)
    changed = [repr(n) for n in names if n not in old or n not in new or not old[n].equals(new[n])]
    return changed + ["the ids"] * (before.row_ids != after.row_ids)
