"""Resolve the names in a decision, once, against the tags and rows of that moment."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from labelfold.data.tables.cells import spelling_key
from labelfold.errors import LabelfoldError, suggest
from labelfold.tagging.model.decisions import DECISIONS, Decision, Entry, now
from labelfold.tagging.model.matching import is_alike
from labelfold.tagging.model.rows import Rows, shorten
from labelfold.tagging.model.tags import PROPOSAL_HANDLE, Tag, first_name, free_id
from labelfold.tagging.model.tagset import TagSet

_HANDLE_AND_NAME = re.compile(r"(new_\d+): (.+)", re.S)
_NO_ROW = "the row is not in the data, or cannot be told from another."


class UnresolvedError(LabelfoldError):
    """A decision cannot be followed, and the message says why."""


class Replayed(NamedTuple):
    """The tags after the decisions, the decisions with their ids, and what was left out."""

    tagset: TagSet
    entries: list[Entry]
    problems: list[str]


class Resolver:
    """Follows decisions in a ``TagSet``, and first gives those typed by hand their ids and keys."""

    def __init__(self, tagset: TagSet, rows: Rows) -> None:
        self.tagset, self.rows = tagset, rows
        self._added: set[str] = set()

    def replay(self, entries: Sequence[Entry]) -> Replayed:
        """A decision that cannot be followed stays, in case its tag or row returns."""
        self._added = {i for _, d in entries if d.decision == "add" for i in _ids(d)}
        resolved, problems = [], {}
        for number, decision in entries:
            try:
                decision = self.resolve(decision)
                self.tagset.follow(decision)
                if decision.is_answer and not any(map(self.rows.with_key, decision.rows.values())):
                    problems[number] = _NO_ROW
            except UnresolvedError as error:
                problems[number] = str(error)
            resolved.append(Entry(number, decision))
        for number, decision in resolved:
            if number not in problems and decision.decision != "reject":
                tag = self.tagset.by_id[decision.tags[decision.label][0]]
                if not self.tagset.exists(tag) and tag.root.state != "rejected":
                    problems[number] = f"there is no tag {decision.label!r} now."
        notes = [f"{DECISIONS}, line {number}: {text}" for number, text in sorted(problems.items())]
        return Replayed(self.tagset, resolved, notes)

    def resolve(self, decision: Decision) -> Decision:
        """The decision with an id for each name and a key for each row that is there."""
        decision = self._without_leftovers(decision)
        tags = {name: decision.tags[name] for name in decision.names if name in decision.tags}
        fields: dict[str, object] = {}
        if decision.label not in tags:
            tags[decision.label], fields = self._resolve_label(decision)
        for name in [*decision.names, fields.get("into")]:
            if isinstance(name, str) and name not in tags:
                tags[name] = _group_ids(self.find(name))
        if decision.is_answer and decision.row_name not in decision.rows:
            fields["rows"] = self._keys({decision.row_name: self._find_rows(decision)})
        elif decision.is_answer and len(decision.rows) > 1:
            fields["rows"] = {decision.row_name: decision.rows[decision.row_name]}
        if tags == decision.tags and fields in ({}, {"rows": decision.rows}):
            return decision
        return decision.changed(tags=tags, at=decision.at or now(), **fields)

    def find(self, name: str) -> Tag:
        """A tag by its id, its present name or its handle, or else by a name that it had."""
        if name in self.tagset.by_id:
            return self.tagset.by_id[name]
        key, tags = spelling_key(name), self.tagset.by_id.values()
        handle, _, first = name.partition(": ")
        proposals = [tag for tag in tags if tag.proposal and tag.proposal.handle == handle]
        for candidates in (
            (tag for tag in self.tagset.with_state("active") if spelling_key(tag.name) == key),
            (tag for tag in proposals if first in ("", first_name(tag.id))),
            (tag for tag in self.tagset.with_state("proposed") if spelling_key(tag.name) == key),
            (tag for tag in reversed(tags) if spelling_key(tag.name) == key),
            (tag for tag in reversed(tags) if spelling_key(first_name(tag.id)) == key),
        ):
            if tag := next(candidates, None):
                return tag
        if lost := _HANDLE_AND_NAME.fullmatch(name):
            return Tag(f"{lost[1]}:{lost[2]}", lost[2], "proposed")
        names = [tag.name for tag in self.tagset.with_state("active", "proposed")]
        raise UnresolvedError(f"there is no tag or proposal {name!r}. {suggest(name, names)}")

    def _without_leftovers(self, decision: Decision) -> Decision:
        """A line that was edited by hand, without what labelfold had added for its old meaning."""
        if decision.is_answer and decision.rows and decision.row_name not in decision.rows:
            quote = None if decision.id or decision.row else decision.text
            return decision.changed(text=quote, fingerprint=None, rows={})
        if decision.decision != "merge" and (into := decision.tags.get(decision.into or "")):
            joined = self.tagset.wanted_names.get(into[0], first_name(into[0]))
            is_renamed = decision.to and spelling_key(decision.to) != spelling_key(joined)
            if is_renamed or decision.label not in decision.tags:
                return decision.changed(into=None)
        return decision

    def _resolve_label(self, decision: Decision) -> tuple[tuple[str, ...], dict[str, object]]:
        fields: dict[str, object] = {}
        if decision.decision == "add":
            tag = Tag(free_id("added", decision.label, self._added), decision.label, "active")
            self._added.add(tag.id)
            examples = map(shorten, decision.examples or ())
            fields["rows"] = self._keys({text: self._with_text(text) for text in examples})
        else:
            tag = self.find(decision.label)
        name = decision.to or self.tagset.wanted_names.get(tag.id, tag.name)
        if (decision.decision == "add" or decision.to) and PROPOSAL_HANDLE.fullmatch(name):
            raise UnresolvedError(f"{name!r} looks like the id of a proposal. Choose another name.")
        if decision.decision == "rename" and tag.into:
            raise UnresolvedError(f"{decision.label!r} is merged into {tag.root.name!r}.")
        becomes_active = decision.decision in ("add", "accept")
        if (becomes_active or (decision.to and tag.state == "active")) and not decision.into:
            # Who types the name of a tag that is there means that tag.
            for other in self.tagset.with_state("active"):
                if other is not tag.root and spelling_key(other.name) == spelling_key(name):
                    fields["into"] = other.id
                    return _group_ids(tag), fields
        return _group_ids(tag), fields

    def _find_rows(self, named: Decision) -> list[int]:
        """The rows that all of an answer's fields point to."""
        rows = self.rows
        if named.fingerprint and (alike := rows.by_fingerprint.get(named.fingerprint)):
            # The content proves more than a number or an id, which may have moved on.
            if named.id is None or rows.ids is None:
                return alike if rows.ids is None or len(alike) == 1 else []
            by_id = [row for row in alike if rows.handle(row) == named.id]
            return by_id or (alike if len(alike) == 1 and named.id in rows.by_id else [])
        if named.id and rows.ids:
            found = rows.by_id.get(named.id, [])
            if not found or not (named.text or named.fingerprint):
                return found
            # The text may have been edited since, but another text is another row.
            return found if is_alike(named.text or "", rows.content(found[0])) else []
        if named.row and not named.fingerprint:
            found = [named.row - 1] if named.row <= len(rows) else []
            if not named.text or not rows.text_names:
                return found
            if set(found) <= set(rows.by_content.get(shorten(named.text), [])) and found:
                return found
        return self._with_text(shorten(named.text)) if named.text else []

    def _with_text(self, text: str) -> list[int]:
        alike = self.rows.by_content.get(text, [])
        return alike if len({self.rows.keys[row] for row in alike}) == 1 else []

    def _keys(self, found: dict[str, list[int]]) -> dict[str, str]:
        return {name: self.rows.keys[rows[0]] for name, rows in found.items() if rows}


def _group_ids(tag: Tag) -> tuple[str, ...]:
    return tuple(each.id for each in tag.group)


def _ids(decision: Decision) -> tuple[str, ...]:
    return decision.tags.get(decision.label, ())
