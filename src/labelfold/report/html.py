"""Rendering the HTML templates."""

import jinja2


def environment(package: str) -> jinja2.Environment:
    """The files of ``package/templates``, which may extend "base.html". Every value is escaped."""
    loaders = [jinja2.PackageLoader(name) for name in (package, "labelfold.report")]
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, package: str = "labelfold.report", /, **context: object) -> str:
    """Fill one of them."""
    return environment(package).get_template(template).render(**context)
