"""Rendering the HTML templates."""

from functools import cache
from typing import Any

import jinja2


def render(template_name: str, **context: Any) -> str:
    """Fill a template of ``report/templates``. Every value is escaped."""
    return _environment().get_template(template_name).render(**context)


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("labelfold.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
