"""Serve the folder "found", and use its page."""

import threading
from contextlib import contextmanager
from pathlib import Path

from werkzeug.serving import make_server

from labelfold.tagging.model.resolution import Resolver
from labelfold.tagging.project import Project
from labelfold.tagging.views.review.forms import seen
from labelfold.tagging.views.review.server import create_app
from labelfold.tagging.views.review.session import Session

FOUND = Path("found")


@contextmanager
def served():
    """The address of the page, from a thread of this process."""
    server = make_server("127.0.0.1", 0, create_app(Session(FOUND), "secret"), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}/secret/"
    finally:
        server.shutdown()
        server.server_close()


def made():
    """The decisions in the file."""
    return [entry.decision for entry in Project.open(FOUND).entries]


def tag(name):
    """The tag with this name or handle, as it is now."""
    project = Project.open(FOUND)
    return Resolver(project.tagset, project.rows).find(name)


def form(decision, label, row=None, **fields):
    """What a page that is up to date would post."""
    project = Project.open(FOUND)
    fields |= {} if row is None else {"row": row}
    return {"decision": decision, "tag": seen(project, tag(label), row), **fields}


def settle(page):
    """Wait until the page has shown the last step, and would not take the next for a double."""
    page.locator("html:not([aria-busy])").wait_for()
    page.evaluate("delete sessionStorage.gesture")


def press(page, key):
    page.keyboard.press(key)
    settle(page)


def click(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).first.click()
    settle(page)
