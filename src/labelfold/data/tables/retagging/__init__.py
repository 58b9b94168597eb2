"""Put other tags into a user's table, in the table's own way, and change nothing else.

Reading is lenient, and no rule could foresee what it makes of every name. So each way of writing,
from the table's own to the plainest, is tried until the file reads back right.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from labelfold.data.limits import within_memory
from labelfold.data.tables.cells import clean
from labelfold.data.tables.containers.output import Output, Unwritable
from labelfold.data.tables.read import OwnTable
from labelfold.data.tables.retagging.draft import Draft, Goal
from labelfold.data.tables.retagging.plans import PLANS, mark_model_tags
from labelfold.data.tables.retagging.reading_back import read_back, refuse_lookalikes
from labelfold.data.tables.writing import write_pieces
from labelfold.errors import DataError
from labelfold.files import atomic_path


class Written(NamedTuple):
    """What the user should know, and the keywords of ``read_dataset`` that read the new file."""

    notes: list[str]
    options: dict[str, Any]


def write_tags(
    table: OwnTable,
    out: Path,
    tags: Sequence[Sequence[str]],
    *,
    names: Sequence[str],
    renamed: Mapping[str, str],
    from_model: Sequence[Sequence[str]],
    verbatim: bool = False,
) -> Written:
    """Write ``table`` to ``out``, so that row ``i`` of its dataset has ``tags[i]``.

    ``names`` are all tags that exist now, and ``renamed`` gives the present name of each of the
    table's labels that still exists. ``from_model[i]`` is the part of ``tags[i]`` that a model
    gave. If a name cannot be written so that it comes back, ``DataError`` is raised.
    """
    goal = Goal(
        [list(map(clean, row)) for row in tags],
        list(map(clean, names)),
        {old: clean(new) for old, new in renamed.items()},
        [list(map(clean, row)) for row in from_model],
    )
    tried: list[object] = []
    with within_memory(table.table.path), atomic_path(out) as partial:
        for plan in PLANS:
            draft = Draft(table, goal, out)
            try:
                plan(draft)
                mark_model_tags(draft)
                piece = draft.piece()
                if (attempt := (piece.columns, draft.options)) in tried:
                    continue
                tried.append(attempt)
                write_pieces(iter([piece]), output := Output(partial, verbatim, table.settings))
                options = read_back(draft, output)
            except Unwritable as error:
                cause = str(error).replace(str(partial), str(out))
            else:
                return Written(draft.notes + output.notes, options)
        refuse_lookalikes(goal)
        raise DataError(f"{out} was not written, since it would not be read back right. {cause}")
