"""MkDocs hooks, which let the same pages be read in the repository and on the site."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parent


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """List the commands or a package's exports, and unlink files that the site lacks."""

    def unlink(link: re.Match[str]) -> str:
        target = (Path(page.file.abs_src_path).parent / link[2]).resolve()
        return link[0] if target.is_relative_to(DOCS) else link[1]

    markdown = re.sub("<!-- commands -->", lambda _: commands(), markdown)
    markdown = re.sub(r"<!-- exports: ([\w.]+) -->", lambda found: exports(found[1]), markdown)
    return re.sub(r"\[([^\]]+)\]\((\.\./[^)#]+)[^)]*\)", unlink, markdown)


def commands() -> str:
    """Typer's own reference of the commands."""
    arguments = ["labelfold.cli", "utils", "docs", "--name", "labelfold", "--title", "Commands"]
    return subprocess.check_output([sys.executable, "-m", "typer", *arguments], text=True)


def exports(package: str) -> str:
    """A mkdocstrings entry for each name, which the package imports only on first use."""
    module = import_module(package)
    paths = [f"{getattr(module, name).__module__}.{name}" for name in module.__all__]
    options = "options: {show_root_heading: true, show_root_full_path: false}"
    return "\n\n".join(f"::: {path}\n    {options}" for path in paths)
