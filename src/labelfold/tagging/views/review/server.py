"""Serve the review of one folder to the browser of its owner, and to nobody else."""

import logging
import secrets
import socket
import threading
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from flask import Flask, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import Forbidden, HTTPException
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

from labelfold.errors import ConfigError, LabelfoldError
from labelfold.report.html import environment
from labelfold.tagging.model.resolution import UnresolvedError
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.forms import RefusedError, seen
from labelfold.tagging.views.review.pages import PAGES
from labelfold.tagging.views.review.query import ROWS_PER_PAGE, Context, Query
from labelfold.tagging.views.review.session import Session, Tab
from labelfold.tagging.views.sheets import write_tag_list

_HOST = "127.0.0.1"
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'self' 'unsafe-inline'; script-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_TOKEN = "Open the whole address that 'labelfold review' printed. It changes at each start."


def serve(
    folder: Path, port: int, announce: Callable[[str], None], embed_model: str | None = None
) -> None:
    """Serve until interrupted. ``announce`` gets the address once the page is ready."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise ConfigError(f"Port {port} cannot be used ({error}). Choose another --port.") from None
    with listener:
        session, token = Session(folder, embed_model), secrets.token_urlsafe(24)
        # Now, and not at the first answer.
        session.findings().project.teacher.warm_up()
        # The log would print the token with every request.
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        app = create_app(session, token)
        server = make_server(_HOST, port, app, threaded=True, fd=listener.fileno())
        announce(f"http://{_HOST}:{listener.getsockname()[1]}/{token}/")
        server.serve_forever()


def create_app(session: Session, token: str) -> Flask:
    """The pages, under ``/token/``. A form is posted to the page that it is on."""
    app = Flask(__name__, static_folder="../static", template_folder=None)
    app.config.update(TRUSTED_HOSTS=[_HOST, "localhost"], MAX_CONTENT_LENGTH=2**20)
    app.wsgi_app = DispatcherMiddleware(Forbidden(_NO_TOKEN), {f"/{token}": app.wsgi_app})  # type: ignore[method-assign]
    templates = environment("labelfold.tagging.views")
    templates.globals.update(
        session=session,
        seen=lambda *what: seen(g.project, *what),
        url_for=url_for,
        here=_here,
        request=request,
        policy=_POLICY,
        page_size=ROWS_PER_PAGE,
    )
    # The session's caches are not made for several threads.
    lock = threading.Lock()

    def render(template: str, **context: object) -> str:
        return templates.get_template(f"review/{template}.html").render(context)

    def tab() -> Tab:
        return session.tab(request.headers.get("Tab", ""))

    def page(context: Callable[[Findings, Query], Context], template: str) -> ResponseReturnValue:
        error: Exception | str | None = None
        status = 200
        with lock:
            if request.method == "POST":
                try:
                    return redirect(_follow(session, tab()), 303)
                except (RefusedError, UnresolvedError) as refusal:
                    error, status = refusal, 409
                except OSError as failure:
                    error = f"Nothing was saved: {failure}. Mend that, and try again."
                    status = 507
            findings = session.findings()
            g.project, values = findings.project, context(findings, request.values)
            return render(template, findings=findings, tab=tab(), error=error, **values), status

    @app.get("/footer")
    def footer() -> str:
        with lock:
            return render("footer", findings=session.findings(), tab=tab())

    @app.get("/tag-list.csv")
    def tag_list() -> Response:
        with lock, TemporaryDirectory() as folder:
            write_tag_list(path := Path(folder, "tag-list.csv"), session.findings())
            content = BytesIO(path.read_bytes())
        return send_file(content, as_attachment=True, download_name=path.name)

    for address, (context, template) in PAGES.items():
        view = partial(page, context, template)
        app.add_url_rule(address, context.__name__, view, methods=["GET", "POST"])

    @app.before_request
    def refuse_other_origins() -> None:
        if request.origin not in (None, request.host_url.rstrip("/")):
            raise Forbidden("The request comes from another site.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(LabelfoldError)
    @app.errorhandler(404)
    @app.errorhandler(500)
    def explain(error: Exception) -> ResponseReturnValue:
        if isinstance(error, HTTPException):
            return render("error", message=error.description, status=error.code), error.code or 500
        return render("error", message=str(error), status=409), 409

    return app


def _follow(session: Session, tab: Tab) -> str:
    """Do what the posted form asks, and return the address to show next."""
    decision = session.follow(request.form, tab)
    if decision and decision.decision == "add" and request.endpoint == "add":
        return url_for("label", label=decision.tags[decision.label][0])
    if "label" in request.args and not session.findings().project.tagset.find(
        request.args["label"]
    ):
        # The step that added this page's tag was undone.
        return url_for("add")
    return _here(threshold=None)


def _here(**changes: object) -> str:
    """The present address, with some of its query changed. None removes a key."""
    query = request.args.to_dict(flat=False) | changes
    pairs = {key: value for key, value in query.items() if value is not None}
    return f"{request.script_root}{request.path}?{urlencode(pairs, doseq=True)}".removesuffix("?")
