"""Filling a template. A page is one file, with its data, styles and scripts inside."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rehang.reports.text.table import Change, cell_text

_FOLDER = Path(__file__).with_name("templates")
_COMPACT_JSON = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = _COMPACT_JSON
_TEMPLATES.filters |= {"cell": cell_text, "change": lambda value: cell_text(Change(value))}
_TEMPLATES.globals["source"] = lambda name: (_FOLDER / name).read_text("utf-8")


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
