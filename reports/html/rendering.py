"""Filling a template. A page is one file, with its data, styles and scripts inside."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rehang.reports.text.table import Change, cell_text

_FOLDERS = sorted(Path(__file__).with_name("templates").iterdir())
_LOADER = FileSystemLoader(_FOLDERS)
_COMPACT_JSON = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
_TEMPLATES = Environment(
    loader=_LOADER,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = _COMPACT_JSON
_TEMPLATES.filters |= {"cell": cell_text, "change": lambda value: cell_text(Change(value))}
_TEMPLATES.globals["source"] = lambda name: _LOADER.get_source(_TEMPLATES, name)[0]


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
