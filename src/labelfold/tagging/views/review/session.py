"""A folder under review: its present state, and the decisions that the page makes."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError
from werkzeug.datastructures import MultiDict

from labelfold.errors import LabelfoldError
from labelfold.report.escaping import one_line
from labelfold.tagging.folder.decisions import Decision, DecisionFile, Entry, first_fault
from labelfold.tagging.folder.opening import open_project
from labelfold.tagging.folder.project import MODEL
from labelfold.tagging.tagset import Tag
from labelfold.tagging.views.findings import Findings

_OUT_OF_DATE = "This page was out of date, and nothing was saved. It now shows the present state."


class RefusedError(LabelfoldError):
    """A decision was not saved, and the message says why."""


class Session:
    """It keeps nothing that is not on disk, so an edit or a new fit shows on the next page."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: list[Entry] = []
        self._file = DecisionFile(folder)
        self._stamp = self._model_stamp()
        self._project = open_project(folder)
        self._findings: Findings | None = None

    def findings(self) -> Findings:
        if (stamp := self._model_stamp()) != self._stamp:
            self._project, self._stamp, self._findings = open_project(self.folder), stamp, None
        entries = self._file.read()
        if self._findings is None or entries != self.entries:
            self._findings = Findings(self._project, self._project.tags_after(entries))
            self.entries = entries
        return self._findings

    def decide(self, form: MultiDict[str, str]) -> Decision:
        """Save the decision in a submitted form."""
        findings, kind = self.findings(), form.get("decision")
        fields: dict[str, object] = {"decision": kind}
        if kind == "add":
            typed = [line for line in form.get("examples", "").splitlines() if line.strip()]
            examples = [*form.getlist("picked"), *typed]
            fields |= {"label": self._free_name(form.get("name", "")), "examples": examples or None}
        else:
            tag = self._shown_tag(form.get("label", ""))
            fields["label"] = tag.reference
            if kind == "rename":
                fields["to"] = self._free_name(form.get("name", ""), tag)
            elif kind == "merge":
                fields["into"] = self._shown_tag(form.get("into", "")).reference
            elif kind == "threshold":
                fields["value"] = form.get("threshold")
            elif kind in ("yes", "no"):
                row, prints = form.get("row", -1, type=int), findings.rows.fingerprints
                if not 0 <= row < len(prints) or prints[row] != form.get("fingerprint"):
                    raise RefusedError(_OUT_OF_DATE)
                fields |= findings.rows.reference(row)
        try:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            decision = Decision.model_validate(fields | {"at": now})
        except ValidationError as error:
            raise RefusedError(f"Nothing was saved: {first_fault(error)}.") from None
        # Tried first, so that a decision that cannot be followed never reaches the file.
        Findings(self._project, self._project.tags_after([*self.entries, Entry(0, decision)]))
        self._file.add([decision])
        return decision

    def undo(self, token: str) -> None:
        if not self._file.remove([token]):
            raise RefusedError("That decision was already undone.")

    def _shown_tag(self, reference: str) -> Tag:
        """If another tab has merged it, a decision would hit the tag that it went into."""
        tag = self.findings().tagset.find(reference)
        if tag is None or tag.reference != reference:
            raise RefusedError(_OUT_OF_DATE)
        return tag

    def _free_name(self, typed: str, tag: Tag | None = None) -> str:
        if not (name := " ".join(one_line(typed).split())):
            raise RefusedError("Type a name first.")
        if owner := self.findings().tagset.owner_of(name, other_than=tag):
            raise RefusedError(
                f"The name “{name}” belongs to the tag “{owner.name}”. "
                f"Choose another{', or merge the two' if tag else ''}."
            )
        return name

    def _model_stamp(self) -> int | None:
        path = self.folder / MODEL
        return path.stat().st_mtime_ns if path.exists() else None
