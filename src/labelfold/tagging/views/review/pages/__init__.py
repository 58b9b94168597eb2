"""The pages. Each is a function from the findings and the query to its template's context."""

from labelfold.tagging.views.review.pages import (
    add,
    check,
    history,
    label,
    proposals,
    queues,
    tags,
    teach,
)

# By address, with the template of each. ``url_for`` takes the function's name.
PAGES = {
    "/": (proposals.proposals, "proposals"),
    "/label": (label.label, "label"),
    "/teach": (teach.teach, "teach"),
    "/changes": (teach.changes, "changes"),
    "/check": (check.check, "check"),
    "/tags": (tags.tags, "tags"),
    "/missing": (queues.missing, "queue"),
    "/wrong": (queues.wrong, "queue"),
    "/add": (add.add, "add"),
    "/history": (history.history, "history"),
}
