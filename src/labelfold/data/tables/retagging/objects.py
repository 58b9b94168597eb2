"""Write tags as objects, in the two shapes where nothing has to be made up."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from labelfold.data.tables.containers.output import Unwritable, without_entities
from labelfold.data.tables.labels.tags import SEPARATOR
from labelfold.data.tables.retagging.draft import Draft
from labelfold.data.tables.table import Column

Speller: TypeAlias = Callable[[list[str]], Any]


def object_speller(draft: Draft, column: Column) -> Speller:
    """A function from tags to a value like the column's own. Others raise ``Unwritable``."""
    values = list(map(_parsed, column.values))
    spell = None if column.parent else _choices(values) or _catalogued(draft, column, values)
    if spell is None:
        raise Unwritable(f"{column} holds more than tags.")
    if any(isinstance(value, list | dict) for value in column.values):
        return spell

    def printed(tags: list[str]) -> Any:
        if isinstance(value := spell(tags), list | dict):
            return without_entities(json.dumps(value, ensure_ascii=False))
        return value

    return printed


def _choices(values: list[Any]) -> Speller | None:
    """Label Studio's ``{"choices": ["a", "b"]}``, beside which one tag may stand bare."""
    objects = [value for value in values if not isinstance(value, str | None)]
    if not all(isinstance(value, dict) for value in objects):
        return None
    keys = {key for value in objects for key in value}
    lists = [inner for value in objects for inner in value.values()]
    if len(keys) != 1 or not all(_is_list_of(str, inner) for inner in lists):
        return None
    key, has_bare = keys.pop(), any(isinstance(value, str) and value for value in values)

    def spell(tags: list[str]) -> Any:
        if has_bare and len(tags) == 1 and tags[0][0].isalpha() and not SEPARATOR.search(tags[0]):
            return tags[0]
        return {key: tags} if tags else None

    return spell


def _catalogued(draft: Draft, column: Column, values: list[Any]) -> Speller | None:
    """GitHub's ``[{"name": "a", "color": "red"}]``, where a tag always has the same object."""
    objects: dict[str, dict[str, Any]] = {}
    for value, tags in zip(values, draft.own.labels.by_line[column], strict=True):
        if value and not (_is_list_of(dict, value) and len(value) == len(tags.given)):
            return None
        for tag, item in zip(tags.given, value or (), strict=True):
            if objects.setdefault(tag, item) != item:
                return None
    keys = [{key for key, value in item.items() if value == tag} for tag, item in objects.items()]
    has_spans = any({"start", "end"} & item.keys() for item in objects.values())
    if has_spans or not keys or not (name_keys := sorted(set.intersection(*keys))):
        return None
    now = {tag: draft.goal.renamed.get(draft.label_of(tag)) for tag in objects}
    # After a merge, the object of the tag that kept its name.
    by_name = {now[tag]: objects[tag] for tag in sorted(objects, key=lambda tag: now[tag] == tag)}
    return lambda tags: [by_name.get(tag, {}) | dict.fromkeys(name_keys, tag) for tag in tags]


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
