"""In formats 1 and 2, tags had no ids, and the page called a tag by its first name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from labelfold.data.tables.cells import spelling_key
from labelfold.tagging.model.assignments import Assignments, Source, Statement
from labelfold.tagging.model.decisions import Decision, Entry
from labelfold.tagging.model.resolution import Replayed, Resolver, UnresolvedError
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Definition, Tag, first_name, free_id
from labelfold.tagging.model.tagset import TagSet
from labelfold.tagging.model.versions import Shown, Version
from labelfold.tagging.store.fit import Fit
from labelfold.typing import Integers

# A column that agrees this well with a model of the same name was written by that model.
_EXPORTED_F1 = 0.9


def first_version(rows: Rows, file_tags: Mapping[str, Integers]) -> Version:
    """The version of a table on which no decision has acted."""
    stated = (Statement(free_id("file", n), at, Source.FILE) for n, at in file_tags.items())
    base = Assignments.of(stated, len(rows))
    shown = Shown(rows.keys, list(map(first_name, base.ids)), base.sources.tocsr())
    return Version(shown, {name: [free_id("file", name)] for name in file_tags}, base)


def resolve(fit: Fit, entries: Sequence[Entry]) -> tuple[Fit, list[Entry]]:
    """The decisions with ids, and the fit as it should have been if it had read an export."""
    replayed = _replay(fit, entries)
    active = replayed.tagset.with_state("active", "rejected")
    removed = {spelling_key(tag.name): tag.id for tag in active if tag.state == "rejected"}
    # The file has a removed tag's name, and lacks the tag that was given that name: it is that tag.
    owners = {
        removed[key]: tag.id
        for tag in replayed.tagset.by_id.values()
        if tag.state == "active"
        and tag.id.startswith("file")
        and tag.id not in fit.version.base.ids
        if (key := spelling_key(replayed.tagset.wanted_names[tag.id])) in removed
    }
    stated = [
        s._replace(tag_id=owners.get(s.tag_id, s.tag_id)) for s in fit.version.base.statements
    ]
    for index, (tag_id, rows, _) in enumerate(stated):
        if _is_exported(fit, replayed, tag_id, rows):
            stated[index] = Statement(tag_id, rows, Source.MODEL)
    meanings = {name: [owners.get(i, i) for i in ids] for name, ids in fit.version.meanings.items()}
    base, path = Assignments.of(stated, len(fit.rows)), fit.settings.source or ""
    version = replace(fit.version, meanings=meanings, base=base, path=path)
    definitions = [Definition(owners[d.id]) if d.id in owners else d for d in fit.definitions]
    return fit.changed(version=version, definitions=definitions), replayed.entries


def _is_exported(fit: Fit, replayed: Replayed, tag_id: str, rows: Integers) -> bool:
    """Whether a tag of the file is only what a proposal or an added tag gave to an export."""
    for _, decision in replayed.entries:
        if decision.into == tag_id and decision.decision != "merge":
            tag = replayed.tagset.by_id[decision.tags[decision.label][0]]
            if tag.scorer is not None:
                chosen = fit.teacher.probabilities(tag) > fit.teacher.model(tag).threshold
                return 2 * chosen[rows].sum() >= _EXPORTED_F1 * (len(rows) + np.sum(chosen))
    return False


def _replay(fit: Fit, entries: Sequence[Entry]) -> Replayed:
    return _FirstNames(TagSet(fit.definitions, fit.rows), fit.rows).replay(entries)


class _FirstNames(Resolver):
    def resolve(self, decision: Decision) -> Decision:
        self._by_page = decision.at is not None
        self._is_exported = free_id("file", decision.to or "") in self.tagset.by_id
        return super().resolve(decision)

    def find(self, name: str) -> Tag:
        for tag in reversed(self.tagset.by_id.values()):
            if first_name(tag.id) == name and not tag.proposal:
                is_joined = tag.into and spelling_key(tag.root.name) == spelling_key(tag.name)
                if self._by_page or tag.state != "rejected":
                    return tag.root if is_joined or self._by_page else tag
        try:
            tag = super().find(name)
        except UnresolvedError:
            if not (self._by_page or self._is_exported):
                raise
            # It was there when this was written, and this or a later line gives its new name.
            return Tag(free_id("file", name), name, "active")
        return tag
