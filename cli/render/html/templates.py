"""The HTML files beside this module. Every value that goes into one is escaped, unless it is marked safe."""

from collections.abc import Iterator
from typing import Any


def rendered(name: str, **values: Any) -> Iterator[str]:
    import jinja2

    loader = jinja2.PackageLoader("kifu.cli.render.html", "web")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(name).generate(values)
