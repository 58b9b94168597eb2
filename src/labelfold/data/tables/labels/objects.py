"""The tags in a list or an object, at any depth."""

from dataclasses import dataclass, field

from labelfold.data.tables.cells import Cell, Fields, as_code, as_text, as_truth, listed, shown

# Each in order of preference. Keys are compared in lower case, without underscores.
_LIST_KEYS = ("choices", "labels", "tags", "taxonomy", "categories", "result", "nodes", "edges")
_NAME_KEYS = ("name", "label", "tag", "tagname", "labelname", "displayname", "title", "value")
_LAST_NAME_KEYS = ("text", "term", "category", "slug")
_FLAG_KEYS = ("value", "selected", "checked", "applies", "present", "answer")
_ANSWERS: dict[Cell, int] = {"accept": 1, "reject": 0, "ignore": 0}


@dataclass
class Tags:
    """The tags that a cell gives, those that it names only to deny, and remarks for the notes."""

    given: list[str] = field(default_factory=list)
    denied: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def gather_tags(cell: Cell, tags: Tags) -> Tags:
    """Add what ``cell`` holds to ``tags``. ``ValueError`` is raised if its meaning is unclear."""
    if isinstance(cell, Fields):
        _gather_object(cell, tags)
    elif isinstance(cell, tuple):
        _gather_list(cell, tags)
    elif cell != "":
        tags.given.append(as_text(cell))
    return tags


def _gather_list(items: tuple[Cell, ...], tags: Tags) -> None:
    lists = [item for item in items if type(item) is tuple and len(item) > 1]
    if len(lists) > 1 and all(as_code(value) is not None for inner in lists for value in inner):
        raise ValueError("it holds several vectors. Pick one by its number, as in 'labels.0'.")
    for item in items:
        match item:
            case Fields():
                _gather_object(item, tags)
            case (int(), str() as name) | (int(), int(), str() as name):
                # An id with its name, or a span of the text with its tag.
                gather_tags(name, tags)
            case (str() as name, flag) if as_code(name) is None and _is_number(flag):
                _gather_flags({name: flag}, tags)
            case _:
                if isinstance(item, tuple):
                    tags.remarks.append("Lists within lists are read as one list.")
                gather_tags(item, tags)


def _gather_object(record: Fields, tags: Tags) -> None:
    values = dict(record)
    keys = {key.casefold().replace("_", ""): key for key, value in record if value != ""}
    chosen = _choose_key(values, keys)
    if chosen is None and all(_is_flag(value) for value in values.values()):
        _gather_flags(values, tags)
        return
    if chosen is None:
        raise ValueError(
            f"an object has the keys {listed(map(repr, values))}, and none is clearly the tag. "
            "Name one with a dotted path, as in 'labels.key'."
        )
    flags = [keys[key] for key in _FLAG_KEYS if keys.get(key, chosen) != chosen]
    verdicts = {key: _verdict(key, values[key]) for key in flags}
    if others := [repr(key) for key in values if key != chosen and verdicts.get(key) is None]:
        tags.remarks.append(f"Objects give their {chosen!r}, and not {listed(others, limit=6)}.")
    if 0 in verdicts.values():
        tags.denied += gather_tags(values[chosen], Tags()).given
    else:
        gather_tags(values[chosen], tags)


def _choose_key(values: dict[str, Cell], keys: dict[str, str]) -> str | None:
    """The key that holds the tag or the tags. A map from tags to yes or no has none."""
    lists = [key for key, value in values.items() if isinstance(value, tuple)]
    names = [keys[key] for key in _NAME_KEYS if key in keys]
    names += [keys[key] for key in _LAST_NAME_KEYS if key in keys and keys[key] not in lists]
    if keys.keys() - {"id", *_NAME_KEYS}:
        names = [key for key in names if not _is_flag(values[key]) or _is_word(values[key])]
    filled = [key for key in keys.values() if key in lists or not _is_flag(values[key])]
    only = [key for key in filled if len(keys) == 1 and isinstance(values[key], str | tuple)]
    choices = [keys[key] for key in _LIST_KEYS if keys.get(key) in lists] + names
    return next(iter(choices + [key for key in only if key != "text"]), None)


def _gather_flags(flags: dict[str, Cell], tags: Tags) -> None:
    codes = {name: as_code(value) for name, value in flags.items() if value != ""}
    for name, code in codes.items():
        if code is None or (code == -1 and 0 in codes.values()):
            raise ValueError(
                f"{name!r} has the value {shown(flags[name])}, which is neither yes nor no. "
                "Turn scores into 0 and 1 first."
            )
    for name in flags:
        (tags.given if codes.get(name) == 1 else tags.denied).append(name)


def _verdict(key: str, value: Cell) -> int | None:
    if key.casefold() != "value" or as_truth(value) is not None:
        return _ANSWERS.get(value, as_code(value))
    if as_code(value) == 0:
        raise ValueError(
            f"an object's {key!r} is 0, which may be a number for its tag or may deny it. "
            "If it is a number, name the key of the tags with a dotted path, as in 'labels.name'."
        )
    return None


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float) or (as_code(cell) is not None and not _is_word(cell))


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.isalpha() and cell.casefold() not in ("true", "false")


def _is_flag(cell: Cell) -> bool:
    return cell == "" or as_code(cell) is not None or isinstance(cell, float)
