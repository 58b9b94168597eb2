"""Open a page in headless Chromium, and see what it logs and requests."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    # No name or address resolves, so that neither the page nor the browser reaches any host.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-logging=stderr",
]


class Visit(NamedTuple):
    """The page after loading, its console messages, and the addresses that it asked for."""

    dom: str
    console: list[str]
    requests: list[str]


def find_chromium() -> str:
    """The browser's path. The calling test is skipped if there is none."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    return chromium or pytest.skip("chromium is not on PATH")


@contextmanager
def driven_page():
    """A Playwright page that can reach only 127.0.0.1. A script error or another request fails."""
    flags = [flag.replace("~NOTFOUND", "~NOTFOUND, EXCLUDE 127.0.0.1") for flag in FLAGS[1:-1]]
    chromium = find_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        tabs, faults = browser.new_context(viewport={"width": 1280, "height": 860}), []
        tabs.on("weberror", lambda fault: faults.append(fault.error))
        tabs.on("dialog", faults.append)
        tabs.on("console", lambda note: "Content Security" in note.text and faults.append(note))
        tabs.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r))
        yield tabs.new_page()
        browser.close()
    assert faults == []


def visit(page: Path) -> Visit:
    """Load a file."""
    chromium = find_chromium()
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        net_log = Path(scratch, "net.json")
        command = [chromium, *FLAGS, *(["--no-sandbox"] if as_root else [])]
        command += [f"--user-data-dir={scratch}/profile", f"--log-net-log={net_log}"]
        command += ["--dump-dom", page.resolve().as_uri()]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=120, check=True
        )
        events = json.loads(net_log.read_text(encoding="utf-8"))["events"]
    console = re.findall(r":CONSOLE[:(][^\]]*\] (.*)", done.stderr)
    return Visit(done.stdout, console, _requests_of_page(events))


def assert_opens_cleanly(page: Path) -> str:
    """Fail on any console message or request, and return the loaded page's HTML."""
    result = visit(page)
    assert result.console == []
    assert result.requests == []
    return result.dom


def _requests_of_page(events):
    """The browser's own requests have no origin, and a local page's have the origin "null"."""
    details = (event.get("params", {}) for event in events)
    return sorted(
        {d["url"] for d in details if d.get("initiator") in ("null", "file://") and "url" in d}
    )
