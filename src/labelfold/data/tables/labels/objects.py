"""The tags in a list or an object, at any depth."""

from dataclasses import dataclass, field

from labelfold.data.tables.cells import (
    Cell,
    Fields,
    as_code,
    as_text,
    as_truth,
    listed,
    shown,
    to_cell,
)
from labelfold.data.tables.literals import parse_literal

# Each in order of preference. Keys are compared in lower case, without underscores.
_LIST_KEYS = ("choices", "labels", "tags", "taxonomy", "categories", "result", "indices")
_NAME_KEYS = ("name", "label", "tag", "tagname", "labelname", "displayname", "title", "value")
_LAST_NAME_KEYS = ("text", "term", "category", "slug")
_SCORE_KEYS = ("score", "scores", "confidence", "conf", "probability", "proba", "prob", "p")
_FLAG_KEYS = (
    "value",
    "selected",
    "checked",
    "applies",
    "applied",
    "present",
    "answer",
    "status",
    "active",
    "enabled",
)
_ANSWERS: dict[Cell, int] = {"accept": 1, "reject": 0, "ignore": 0, "rejected": 0, "discarded": 0}
_USE_A_PATH = "name the key of the tags with a dotted path, as in 'labels.name'."


@dataclass
class Tags:
    """The tags that a cell gives, those that it names only to deny, and remarks for the notes.

    A cell ``is_plain`` if it holds nothing but tags, and so can be written again without loss.
    """

    given: list[str] = field(default_factory=list)
    denied: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    is_plain: bool = True


def gather_tags(cell: Cell, tags: Tags) -> Tags:
    """Add what ``cell`` holds to ``tags``. ``ValueError`` is raised if its meaning is unclear."""
    if isinstance(cell, tuple) and any(isinstance(item, tuple) for item in cell):
        tags.is_plain = False
    if isinstance(cell, Fields):
        _gather_object(cell, tags)
    elif isinstance(cell, tuple):
        _gather_list(cell, tags)
    elif cell != "":
        tags.given.append(as_text(cell))
    return tags


def _gather_list(items: tuple[Cell, ...], tags: Tags) -> None:
    match items:
        case (int(), tuple() as positions, tuple() as ones) if len(positions) == len(ones):
            # A sparse vector of Spark.
            _gather_flags(dict(zip(map(as_text, positions), ones, strict=True)), tags)
            return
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
            case (str() as name, flag) if as_code(name) is None and (
                _is_number(flag) or flag in ("true", "false")
            ):
                _gather_flags({name: flag}, tags)
            case str() if item.startswith(('["', "['", '{"', "{'")) and (
                inner := parse_literal(item)
            ):
                gather_tags(to_cell(inner), tags)
            case _:
                if isinstance(item, tuple):
                    tags.remarks.append("Lists within lists are read as one list.")
                gather_tags(item, tags)


def _gather_object(record: Fields, tags: Tags) -> None:
    values = dict(record)
    keys = {key.casefold().replace("_", ""): key for key, value in record if value != ""}
    chosen = _choose_key(values, keys)
    if chosen is not None:
        _gather_named(values, keys, chosen, tags)
    elif all(map(_is_flag, values.values())) and list(keys) != ["id"]:
        _gather_flags(values, tags)
    elif all(type(values[key]) is tuple for key in keys.values()) and "text" not in keys:
        tags.remarks.append(f"Tags are combined from the keys {listed(map(repr, values))}.")
        gather_tags(tuple(tag for key in keys.values() for tag in values[key]), tags)  # type: ignore[union-attr]
    else:
        found = listed(map(repr, values))
        raise ValueError(f"no key of {found} clearly holds an object's tags, so {_USE_A_PATH}")


def _gather_named(values: dict[str, Cell], keys: dict[str, str], chosen: str, tags: Tags) -> None:
    """The tags under one key, unless a key beside it denies them."""
    names = as_paths(values[chosen]) if chosen.casefold() == "taxonomy" else values[chosen]
    flags = [
        key
        for plain, key in keys.items()
        if key != chosen and plain.removeprefix("is") in _FLAG_KEYS + _SCORE_KEYS
    ]
    for key in flags:
        if type(names) is tuple is type(each := values[key]) and len(names) == len(each):
            for name, flag in zip(names, each, strict=True):
                _gather_named(
                    {chosen: name, key: flag}, keys={key.casefold(): key}, chosen=chosen, tags=tags
                )
            return
    verdicts = {key: _verdict(key, values[key]) for key in flags}
    if others := [repr(key) for key in values if key != chosen and verdicts.get(key) is None]:
        tags.remarks.append(f"Objects give their {chosen!r}, and not {listed(others, limit=6)}.")
    if 0 in verdicts.values():
        tags.denied += gather_tags(names, Tags()).given
    else:
        gather_tags(names, tags)


def as_paths(taxonomy: Cell) -> Cell:
    """Label Studio lists the way to each chosen leaf, and two leaves may share a name."""
    if type(taxonomy) is not tuple:
        return taxonomy
    return tuple(
        "/".join(map(as_text, item))
        if type(item) is tuple and not any(isinstance(step, tuple) for step in item)
        else as_paths(item)
        for item in taxonomy
    )


def _choose_key(values: dict[str, Cell], keys: dict[str, str]) -> str | None:
    """The key that holds the tag or the tags. A map from tags to yes or no has none."""
    answers = [as_text(values[key]) for plain, key in keys.items() if plain != "id"]
    if len(answers) > 1 and all(len(word) > 1 and as_truth(word) is not None for word in answers):
        return None
    lists = [key for key, value in values.items() if isinstance(value, tuple)]
    names = [keys[key] for key in _NAME_KEYS if key in keys]
    names += [keys[key] for key in _LAST_NAME_KEYS if key in keys and keys[key] not in lists]
    if keys.keys() - {"id", *_NAME_KEYS}:
        names = [key for key in names if not _is_flag(values[key]) or _is_word(values[key])]
    if usual := [keys[key] for key in _LIST_KEYS if keys.get(key) in lists]:
        return usual[0]
    if names:
        # A question's name may stand beside the list of its answers.
        rivals = [key for key in lists if key != names[0] and _holds_objects(values[key])]
        return None if rivals else names[0]
    words = [
        key for key in keys.values() if isinstance(values[key], str) and not _is_flag(values[key])
    ]
    only = lists or (words if len(keys) == 1 else [])
    return only[0] if len(only) == 1 and only != ["text"] else None


def _holds_objects(cell: Cell) -> bool:
    return type(cell) is tuple and any(isinstance(item, Fields) for item in cell)


def _gather_flags(flags: dict[str, Cell], tags: Tags) -> None:
    codes = {name: as_code(value) for name, value in flags.items() if value != ""}
    for name, code in codes.items():
        if code is None or (code == -1 and 0 in codes.values()):
            raise ValueError(
                f"{name!r} has the value {shown(flags[name])}, which is neither yes nor no. "
                "Turn scores into 0 and 1 first."
            )
    for name in filter(None, flags):
        (tags.given if codes.get(name) == 1 else tags.denied).append(name)


def _verdict(key: str, value: Cell) -> int | None:
    """1 or 0 if the value of a key beside a tag affirms or denies it."""
    code = _ANSWERS.get(value, as_code(value))
    if key.casefold() in _SCORE_KEYS and isinstance(value, float) and 0 < value < 0.5:
        raise ValueError(
            f"a tag has the low score {value}. If it counts all the same, {_USE_A_PATH}"
        )
    if key.casefold() in ("value", "status") and code is not None and _is_number(value):
        if code == 0:
            raise ValueError(f"an object's {key!r} is 0, which may deny it. If not, {_USE_A_PATH}")
        return None
    return code


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float) or (
        as_code(cell) is not None and as_text(cell)[-1] in "01."
    )


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.isalpha() and cell.casefold() not in ("true", "false")


def _is_flag(cell: Cell) -> bool:
    return cell == "" or as_code(cell) is not None or isinstance(cell, float)
