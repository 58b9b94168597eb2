"""The tags that remain when resolved decisions are followed in order."""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import count

from labelfold.data.tables.cells import spelling_key
from labelfold.tagging.model.decisions import Decision
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.model.tags import Answer, Definition, State, Tag, first_name


class TagSet:
    """Every tag and proposal, by id.

    A decision acts on the ids that its author saw, and never on a tag that these have since been
    merged into. So lines can be deleted, and two files of decisions joined.

    Parameters
    ----------
    overruled : collection
        As in ``Version``.
    """

    def __init__(
        self,
        definitions: Iterable[Definition],
        rows: Rows,
        overruled: Collection[tuple[int, str, str]] = (),
    ) -> None:
        self._rows, self._overruled = rows, set(overruled)
        self.by_id: dict[str, Tag] = {}
        self.dismissed: set[frozenset[str]] = set()
        parents = {}
        for each in definitions:
            state: State = "proposed" if each.proposal else "active"
            self.by_id[each.id] = Tag(
                each.id, each.name, state, each.scorer, each.proposal, each.title, each.description
            )
            parents[each.id] = each.parent
        for tag_id, parent in parents.items():
            self.by_id[tag_id].parent = self.by_id.get(parent or "")
        # The names asked for, the oldest claim first.
        self.wanted_names = {tag.id: tag.name for tag in self.by_id.values()}
        self._defined = set(self.by_id)

    def with_state(self, *states: State) -> list[Tag]:
        return [tag for tag in self._named if tag.state in states]

    def find(self, tag_id: str) -> Tag | None:
        """The tag with this id, if it exists."""
        tag = self.by_id.get(tag_id)
        return tag if tag in self._named else None

    def exists(self, tag: Tag) -> bool:
        """False for a tag that only decisions still speak of, and for an unlisted proposal."""
        if tag.proposal and not tag.proposal.listed and not tag.decided:
            return False
        return any(
            each.id in self._defined
            or (each.id.startswith("file") and any(a.value for a in each.answers.values()))
            for each in tag.root.group
        )

    def follow(self, decision: Decision) -> None:
        """Let a decision take effect. All its names must be resolved."""
        tag, *others = map(self._mentioned, decision.tags[decision.label])
        seen = [tag, *(other for other in others if other.root is tag.root)]
        target = self._target(decision, decision.into or decision.synonym)
        match decision.decision:
            case "yes" | "no":
                self._answer(seen, decision)
                if tag.id in self._defined:
                    return
            case "add":
                self._add(tag, decision)
            case "accept":
                _unmerge(tag)
                tag.own_state = "active"
            case "reject":
                for unseen in [each for one in seen for each in one.merged if each not in seen]:
                    _unmerge(unseen)
                _unmerge(tag)
                tag.own_state = "rejected"
            case "threshold":
                for each in seen:
                    each.threshold = decision.value
                    each.shaped_by.append(decision.token)
            case "dismiss":
                self.dismissed.add(frozenset(each.id for each in (tag, target) if each))
        if decision.to:
            self._claim(tag, decision.to)
        if decision.description is not None:
            tag.description = decision.description.strip()
            if isinstance(tag.scorer, Description):
                tag.scorer = tag.scorer._replace(text=tag.description)
        if decision.parent or decision.decision == "move":
            tag.parent = self._target(decision, decision.parent)
        if decision.into and target:
            _merge(tag, target)
        vars(self).pop("_named", None)

    @cached_property
    def _named(self) -> dict[Tag, None]:
        """The tags that exist. Where two want one name, the later claim gets a number."""
        tags = {tag: None for tag in self.by_id.values() if self.exists(tag)}
        claims = [(self.by_id[tag_id], name) for tag_id, name in self.wanted_names.items()]
        used: set[str] = set()
        wanted = {spelling_key(name) for _, name in claims}
        for tag, name in sorted(claims, key=lambda claim: claim[0].state != "active"):
            tag.name = name
            if tag in tags and tag.state in ("active", "proposed"):
                if spelling_key(name) in used:
                    numbered = (f"{name} {n}" for n in count(2))
                    tag.name = next(n for n in numbered if spelling_key(n) not in wanted)
                used.add(spelling_key(tag.name))
                wanted.add(spelling_key(tag.name))
        return tags

    def _mentioned(self, tag_id: str) -> Tag:
        if tag_id not in self.by_id:
            state: State = "active" if tag_id.startswith("file") else "proposed"
            self.by_id[tag_id] = tag = Tag(tag_id, first_name(tag_id), state)
            self._claim(tag, tag.name)
            if tag_id.startswith("new_"):
                # A proposal of a model that is lost is rebuilt from its name.
                tag.scorer = Description(tag.name)
                self._defined.add(tag_id)
        tag = self.by_id[tag_id]
        if not tag.decided:
            tag.decided = True
            vars(self).pop("_named", None)
        return tag

    def _target(self, decision: Decision, name: str | None) -> Tag | None:
        return self._mentioned(decision.tags[name][0]) if name else None

    def _claim(self, tag: Tag, name: str) -> None:
        self.wanted_names.pop(tag.id, None)
        self.wanted_names[tag.id] = name

    def _add(self, tag: Tag, decision: Decision) -> None:
        self._defined.add(tag.id)
        tag.own_state = "active"
        tag.scorer = Description(first_name(tag.id), decision.examples or ())
        # An example that is one of the rows is a "yes" for that row.
        self._answer([tag], decision)

    def _answer(self, tags: list[Tag], decision: Decision) -> None:
        answer = Answer(decision.decision != "no", decision.chosen_by or "person", len(tags) > 1)
        rows = [row for key in decision.rows.values() for row in self._rows.with_key(key)]
        for tag in tags:
            if answer.chosen_by != "check":
                tag.shaped_by.append(decision.token)
            for row in rows:
                if (row, tag.id, decision.token) in self._overruled:
                    continue
                tag.answers.pop(row, None)
                tag.answers[row] = answer


def _unmerge(tag: Tag) -> None:
    if tag.into:
        tag.into.merged.remove(tag)
    tag.into = None


def _merge(tag: Tag, target: Tag) -> None:
    if tag is target:
        return
    if target in tag.group:
        # Two people merged these in opposite directions. The later line holds.
        _unmerge(target)
    # The rows of an active tag are never lost by a merge.
    if tag.root.own_state == "active":
        target.root.own_state = "active"
    _unmerge(tag)
    tag.into = target
    target.merged.append(tag)
