"""Fills the Jinja templates in web/. Every value is escaped, unless the template marks it as safe."""

from collections.abc import Iterator
from typing import Any

from kifu.core.languages import current_language
from kifu.core.messages import _, ngettext, pgettext


def render_template(name: str, **values: Any) -> Iterator[str]:
    """Yields a page piece by piece. Templates call `_`, `ngettext` and `pgettext` as Python code does."""
    import jinja2  # imported late, because most runs write no page

    loader = jinja2.PackageLoader("kifu.cli.render.html", "web")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, extensions=["jinja2.ext.i18n"])
    # These return plain strings, so a sentence is escaped together with its arguments.
    environment.globals.update(
        _=_, ngettext=ngettext, pgettext=pgettext, language=current_language().code.replace("_", "-")
    )
    return environment.get_template(name).generate(values)
