"""From a posted form to a decision. A form says which state it saw, and must still be right."""

from typing import Any, cast

from labelfold.errors import LabelfoldError
from labelfold.tagging.model.decisions import Decision, Kind
from labelfold.tagging.model.tags import Tag, checksum
from labelfold.tagging.project import Project
from labelfold.tagging.views.review.query import Query

OUT_OF_DATE = "This page was out of date, and nothing was saved. It now shows the present state."


class RefusedError(LabelfoldError):
    """Nothing was saved, and the message says why."""


def seen(project: Project, tag: Tag, row: int | None = None) -> str:
    """What a form calls a tag as it is now, in this fit or with its answer for a row."""
    if row is None:
        return checksum((tag.id, tag.stamp, project.fit.summary.number))
    answers = [each.answers.get(row) for each in tag.group]
    return checksum((tag.id, tag.stamp, project.rows.keys[row], answers))


def read_decision(project: Project, form: Query) -> Decision:
    """The fields of a form are those of the macros in ``review/parts.html``."""

    def tag_in(field: str, row: int | None = None) -> Tag:
        for tag in project.tagset.with_state("active", "proposed", "rejected"):
            if (row or 0) in range(len(project.rows)) and seen(project, tag, row) == form[field]:
                return tag
        raise RefusedError(OUT_OF_DATE)

    kind, name = cast(Kind, form.get("decision", "accept")), form.get("name", "")
    description = " ".join(form.get("description", "").split())
    if kind == "add":
        typed = [line for line in form.get("examples", "").splitlines() if line.strip()]
        examples = [*form.getlist("picked"), *typed] or None
        return project.decision(kind, name, examples=examples, description=description or None)
    tag = tag_in("tag", row := form.get("row", type=int))
    parent = next((tag_in(field) for field in ("child_of", "parent") if form.get(field)), None)
    fields: dict[str, Any] = {}
    match kind:
        case "accept":
            # What was typed or chosen beside the button is part of this one step.
            if "name" in form and name != tag.name:
                fields["to"] = name
            if "description" in form and description != tag.description:
                fields["description"] = description
            if parent and [parent] != tag.ancestors[:1]:
                fields["parent"] = parent
        case "rename":
            fields["to"] = name
        case "describe":
            fields["description"] = description
        case "move":
            fields["parent"] = parent
        case "merge" | "dismiss":
            if not form.get("other"):
                raise RefusedError("Choose a tag first.")
            fields["into" if kind == "merge" else "synonym"] = tag_in("other")
        case "threshold" if tag.scored:
            # Never that of the model which is learnt from the file.
            return project.decision(kind, tag.scored, value=form.get("threshold"))
        case "yes" | "no":
            fields |= {"row": row, "chosen_by": form.get("chosen_by")}
    return project.decision(kind, tag, **fields)
