"""A folder under review: its present state, and the steps that each tab takes and takes back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from labelfold.tagging.fitting.fit import propose_more
from labelfold.tagging.model.decisions import Decision, Entry
from labelfold.tagging.model.tags import checksum
from labelfold.tagging.project import Project
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.forms import OUT_OF_DATE, RefusedError, read_decision
from labelfold.tagging.views.review.query import Query


class UnconfirmedError(RefusedError):
    """A step does more than its button says. ``confirmed`` in the form must be ``checksum``."""

    def __init__(self, effects: list[str]) -> None:
        super().__init__(" ".join(["Nothing is saved yet.", *effects]))
        self.checksum = checksum(effects)


class Undone(NamedTuple):
    """A decision that can be redone, and the tokens of those that stood before it."""

    decision: Decision
    earlier: set[str]


@dataclass
class Tab:
    """What one tab of the browser has done and undone, the latest last."""

    done: list[Decision] = field(default_factory=list)
    undone: list[Undone] = field(default_factory=list)


class Session:
    """It reads the folder at each request, so an edit or a new fit shows on the next page."""

    def __init__(self, folder: Path, embed_model: str | None = None) -> None:
        self.folder = folder
        self._findings = Findings(Project.open(folder, embed_model=embed_model))
        self._tabs: dict[str, Tab] = {}

    def findings(self) -> Findings:
        if (project := self._findings.project.refreshed()) is not self._findings.project:
            self._findings = Findings(project)
        return self._findings

    def tab(self, name: str) -> Tab:
        """A tab's steps, without those that another tab or an editor has reversed."""
        tab = self._tabs.setdefault(name, Tab())
        saved = {decision.token for _, decision in self.findings().project.entries}
        tab.done = [each for each in tab.done if each.token in saved]
        tab.undone = [each for each in tab.undone if each.decision.token not in saved]
        return tab

    def follow(self, form: Query, tab: Tab) -> Decision | None:
        """Do what a posted form asks. Return the decision that it saves, if any."""
        project = self.findings().project
        if "more" in form:
            if form.get("more", type=int) != project.fit.summary.number:
                raise RefusedError(OUT_OF_DATE)
            self._findings = Findings(propose_more(project))
            if self._findings.project.fit is project.fit:
                raise RefusedError("No further subject was found.")
            return None
        with project.folder.decisions.lock:
            project = self.findings().project
            if "undo" in form:
                tab.undone.append(_undo(project, form))
                return None
            if "redo" in form:
                return _redo(project, form, tab)
            return _decide(project, form, tab)


def _decide(project: Project, form: Query, tab: Tab) -> Decision | None:
    decision = read_decision(project, form)
    if _state(after := project.after(decision)) == _state(project):
        return None
    _confirm(form, _side_effects(project, after, decision))
    project.decide(decision)
    tab.done.append(decision)
    tab.undone.clear()
    return decision


def _undo(project: Project, form: Query) -> Undone:
    entry = {each.decision.token: each for each in project.entries}.get(form["undo"])
    if entry is None:
        raise RefusedError("That decision was already undone.")
    _confirm_replay(project, [each for each in project.entries if each is not entry], entry, form)
    project.folder.decisions.remove(entry.decision.token)
    earlier = {decision.token for number, decision in project.entries if number < entry.number}
    return Undone(entry.decision, earlier)


def _redo(project: Project, form: Query, tab: Tab) -> Decision:
    """It returns to its place, so that what was decided later still holds."""
    if not tab.undone or tab.undone[-1].decision.token != form["redo"]:
        raise RefusedError(OUT_OF_DATE)
    decision, earlier = tab.undone[-1]
    line = next((n for n, other in project.entries if other.token not in earlier), None)
    entry = Entry(line or 1 + max([0, *(n for n, _ in project.entries)]), decision)
    entries = sorted([entry, *project.entries], key=lambda each: each.number)
    _confirm_replay(project, entries, entry, form)
    project.decide(decision, line)
    tab.done.append(decision)
    return decision


def _confirm_replay(project: Project, entries: list[Entry], entry: Entry, form: Query) -> None:
    after = Project(project.folder, project.fit, entries)
    effects = _side_effects(project, after, entry.decision)
    if _state(after) == _state(project) and len(after.problems) == len(project.problems):
        effects.append("This changes nothing, since another decision or your file overrules it.")
    _confirm(form, effects)


def _confirm(form: Query, effects: list[str]) -> None:
    if effects and form.get("confirmed") != checksum(effects):
        raise UnconfirmedError(effects)


def _side_effects(before: Project, after: Project, decision: Decision) -> list[str]:
    """What changes besides that which the decision is about."""
    effects, about = [], decision.tags.get(decision.label, ())
    for tag in after.tagset.with_state("active", "proposed", "merged", "rejected"):
        old, wanted = before.tagset.find(tag.id), after.tagset.wanted_names[tag.id]
        if old is None:
            continue
        if tag.state == "active" and tag.name not in (old.name, wanted):
            effects.append(f"“{old.name}” will be called “{tag.name}”, since “{wanted}” is taken.")
        elif tag.id not in about and tag.state == "active" and tag.name != old.name:
            effects.append(f"“{old.name}” will be called “{tag.name}”.")
        if tag.id not in about and (tag.state == "active") != (old.state == "active"):
            effects.append(f"“{old.name}” will {'not ' * (tag.state != 'active')}be a tag.")
        elif tag.into and tag.id not in about and old.root.state == "active" != tag.root.state:
            effects.append(f"“{old.name}”, which is merged into it, goes too.")
    if (n_lost := len(after.problems) - len(before.problems)) > 0:
        effects.append(f"Other decisions that depend on it, and will have no effect: {n_lost:,}.")
    return effects


def _state(project: Project) -> object:
    tags = project.tagset.with_state("active", "proposed", "merged", "rejected")
    return {tag.id: (tag.stamp, tag.answers) for tag in tags}, project.tagset.dismissed
