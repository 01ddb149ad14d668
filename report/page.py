"""Self-contained HTML pages from the Jinja templates in this folder."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from .plotting import data_uri

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["data_uri"] = data_uri
_templates.globals["version"] = version("ssslms")


def render_page(template: str, *, title: str = "", **context: Any) -> str:
    """Fill `template`, which extends `base.html.j2` and draws on `macros.html.j2`."""
    return _templates.get_template(template).render(title=title, **context)


def write_page(path: Path, template: str, *, title: str, **context: Any) -> None:
    path.write_text(render_page(template, title=title, **context), encoding="utf-8")
