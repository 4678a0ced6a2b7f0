"""Parsers by name: the built-in ones, and those of installed packages."""

import json
from collections.abc import Callable, Mapping
from importlib.metadata import EntryPoint, entry_points
from inspect import Parameter, getdoc, signature
from pkgutil import resolve_name
from typing import NamedTuple

from rehang.parsers.protocol import Parser
from rehang.treebank.errors import RehangError, unknown_name

ENTRY_POINTS = "rehang.parsers"


class Entry(NamedTuple):
    target: str
    """`module:Class`. Imported only when used, because numba is slow to load."""
    description: str


PARSERS = {
    "beam": Entry(
        "rehang.parsers.beam.parser:BeamParser",
        "Fast labelled beam-search parser; the default",
    ),
    "counts": Entry(
        "rehang.parsers.counts:CountsParser",
        "Counts of tag pairs, after Zeman's parser; takes weighted tags",
    ),
    "neural": Entry(
        "rehang.parsers.neural.parser:NeuralParser",
        "Graph-based parser on a pretrained encoder; the most accurate; needs the neural extra",
    ),
    "udpipe": Entry(
        "rehang.parsers.external.udpipe:UDPipeParser",
        "UDPipe 1; needs the udpipe extra",
    ),
}


def descriptions() -> dict[str, str]:
    """One line about each parser. A broken plug-in is listed with its fault."""
    found = {name: entry.description for name, entry in PARSERS.items()}
    for name, plugin in _plugins().items():
        try:
            found[name] = (getdoc(_load(plugin)) or plugin.value).splitlines()[0]
        except RehangError as error:
            found[name] = str(error)
    return found


def make_parser(name: str, options: Mapping[str, object] = {}) -> Parser:
    """The parser of that name, with the settings of a study file's `[options.NAME]` table."""
    factory = _factory(name)
    settings = {
        key: parameter
        for key, parameter in signature(factory, eval_str=True).parameters.items()
        if parameter.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    }
    for key in options:
        if not settings:
            raise RehangError(f"The parser {name} has no options. Remove [options.{name}].")
        if key not in settings:
            raise unknown_name(f"{name} option", key, settings)
    for key, parameter in settings.items():
        if parameter.default is Parameter.empty and key not in options:
            raise RehangError(f"The parser {name} needs '{key}'. Set it under [options.{name}].")
    return factory(**{key: _typed(name, settings[key], value) for key, value in options.items()})


def _factory(name: str) -> Callable[..., Parser]:
    if name in PARSERS:
        factory: Callable[..., Parser] = resolve_name(PARSERS[name].target)
        return factory
    plugins = _plugins()
    if name not in plugins:
        raise unknown_name("parser", name, [*PARSERS, *plugins])
    return _load(plugins[name])


def _plugins() -> dict[str, EntryPoint]:
    found = sorted(entry_points(group=ENTRY_POINTS), key=lambda plugin: plugin.name)
    return {plugin.name: plugin for plugin in found if plugin.name not in PARSERS}


def _load(plugin: EntryPoint) -> Callable[..., Parser]:
    try:
        factory: Callable[..., Parser] = plugin.load()
    except Exception as error:
        raise RehangError(
            f"The parser {plugin.name} ({plugin.value}) cannot be loaded: {error}. "
            "Mend or reinstall its package."
        ) from error
    return factory


def _typed(parser: str, setting: Parameter, value: object) -> object:
    from pydantic import TypeAdapter, ValidationError

    if setting.annotation is Parameter.empty:
        return value
    try:
        # By way of JSON, where strict mode takes a list for a tuple but not "8" for 8.
        text = json.dumps(value, default=str)
        return TypeAdapter(setting.annotation).validate_json(text, strict=True)
    except ValidationError as error:
        raise RehangError(
            f"The {parser} option '{setting.name}' cannot be {value!r}. {error.errors()[0]['msg']}."
        ) from None
