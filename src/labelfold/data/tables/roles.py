"""Which column of a table plays which part."""

from itertools import combinations

from labelfold.data.options import ReadOptions, as_list
from labelfold.data.tables.labels.added import added_columns
from labelfold.data.tables.labels.read import stem
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError

# A pattern takes the columns that the patterns of earlier roles have left.
_ROLES = ("labels", "id", "groups", "folds", "vectors", "text", "categories", "features")
# These say something about a row, and another option may use the same column.
_KEYS = ("id", "groups", "folds")


def wanted_names(options: ReadOptions) -> list[str]:
    """The names by which a table's header can be found."""
    return [name for role in _ROLES for name in as_list(getattr(options, role))]


def assign_roles(table: Table, options: ReadOptions) -> dict[str, list[Column]]:
    """The columns of each role. A column named in full is left out of every pattern."""
    named = {role: as_list(getattr(options, role)) for role in (*_ROLES, "ignore")}
    in_full = {
        role: table.find_all(name for name in names if "*" not in name)
        for role, names in named.items()
    }
    for (role, columns), (other, others) in combinations(in_full.items(), 2):
        may_share = role in _KEYS or (other == "features" and role in ("text", "categories"))
        if (shared := set(columns) & set(others)) and not may_share:
            column = min(shared, key=lambda column: column.position)
            raise DataError(f"{table.path}: {column} is named under both {role!r} and {other!r}.")
    taken = {column for columns in in_full.values() for column in columns}
    roles, added = {}, set(added_columns(table.columns))
    for role in ("ignore", *_ROLES):
        own = set(in_full[role])
        found = [c for c in table.find_all(named[role]) if c in own or c not in taken]
        # 'tag*' does not mean 'tags_from_model'.
        roles[role] = [c for c in found if c in own or c not in added] or found
        taken.update(roles[role])
        if named[role] and not roles[role]:
            raise DataError(f"{table.path}: other options take all columns that {role!r} names.")
    if len(roles["labels"]) == 1:
        name = roles["labels"][0].name
        roles["labels"] += [
            c for c in table.columns if c not in taken and stem(c.name, name) == name
        ]
    return roles


def unnamed_columns(table: Table, named: list[Column]) -> list[Column]:
    """The columns that share nothing with the ``named`` ones."""
    at: dict[int, list[Column]] = {}
    for column in named:
        at.setdefault(column.position, []).append(column)
    return [leaf for leaf in table.leaves if not any(map(leaf.overlaps, at.get(leaf.position, ())))]
