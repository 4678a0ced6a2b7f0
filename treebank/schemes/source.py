"""A scheme as a TOML table: its keys, the built-in ones, and how one extends another."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rehang.treebank.disk.files import read_toml
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.sentence import MARK

Source = dict[str, Any]

BUILT_IN = (
    *("prague", "prague-conll", "prague-conll2009", "prague-upos", "padt", "padt-conll"),
    *("perseus", "ud", "ud1", "sud", "talbanken05"),
)
"""Of those that fit a treebank equally well, the earliest is taken."""

_KEYS: dict[str, type] = {
    "name": str,
    "description": str,
    "single_root": bool,
    "positional_tags": bool,
    "relations": list,
    "style": dict,
    "words": dict,
    "labels": dict,
    "tags": dict,
    "fit": dict,
    "structure": dict,
    "untagged": str,
    "extends": str,
    "without": list,
}
_STYLES = {
    "coordination": ("conjunction", "first", "chain", "last"),
    "coordinator": ("next", "first"),
    "adposition": ("head", "dependent"),
    "subordinator": ("head", "dependent"),
    "auxiliary": ("head", "dependent"),
    "copula": ("head", "dependent"),
    "fixed": ("first", "last", "chain"),
}
ROLES = (
    *("noun", "verb", "numeral", "preposition", "foreign", "passive_participle"),
    *("adposition", "fixed", "flat", "subordinator", "auxiliary", "passive_auxiliary"),
    *("copula", "predicative", "conjunct", "coordinator", "punctuation", "content"),
    *("ordinal", "genitive", "adjective", "attribute", "complement", "main_verb", "transparent"),
    *("etc", "separator", "nested_conjunct"),
)
WRITTEN_LABELS = ("attribute", "passive_auxiliary", "predicative", "conjunct", "separator")


@cache
def built_in_source(name: str) -> Source:
    table = read_toml(Path(__file__).with_name("builtin") / f"{name}.toml")
    return resolved({"name": name, **table})


def resolved(source: Mapping[str, Any]) -> Source:
    """The checked table, with all that it takes from the scheme it extends written out."""
    _check(source)
    own = {key: value for key, value in source.items() if key not in ("extends", "without")}
    if "extends" not in source:
        if "without" in source:
            raise RehangError("'without' needs a scheme to take from. Name one with 'extends'.")
        return own
    if (name := source["extends"].lower()) not in BUILT_IN:
        raise unknown_name("built-in scheme", source["extends"], BUILT_IN)
    base = without(built_in_source(name), source.get("without", []))
    merged = {**base, "name": f"{name}-extended"}
    for key, value in own.items():
        merged[key] = base.get(key, {}) | value if isinstance(value, dict) else value
    spellings = {label.lower(): label for label in base["relations"] + own.get("relations", [])}
    return merged | {"relations": list(spellings.values())}


def without(source: Source, settings: list[str]) -> Source:
    """The table less such settings as `words.flat`, `relations.obl` or all of `structure`."""
    rest = dict(source)
    for setting in settings:
        table, _, key = setting.partition(".")
        entries = rest.get(table)
        if setting == "structure":
            rest.pop(setting, None)
            continue
        if not isinstance(entries, dict | list) or key not in entries:
            tables = {name: keys for name, keys in source.items() if isinstance(keys, dict | list)}
            valid = [f"{name}.{one}" for name, keys in tables.items() for one in keys]
            raise unknown_name("setting", setting, valid)
        kept = [one for one in entries if one != key]
        rest[table] = {one: entries[one] for one in kept} if isinstance(entries, dict) else kept
    return rest


def with_default_fit(source: Source) -> Source:
    """A scheme that names no evidence of its own is checked by what holds in any treebank."""
    words = source.get("words", {})
    fit = {"noun": {"form": "/.*/"}} if "noun" in words else {}
    for role, function in (("preposition", "adposition"), ("verb", "auxiliary")):
        if role in words and function in words:
            fit[role] = words[function]
    return {"fit": fit, **source} if fit else source


def _check(source: Mapping[str, Any]) -> None:
    for key, value in source.items():
        if key not in _KEYS:
            raise unknown_name("key", key, _KEYS)
        if not isinstance(value, _KEYS[key]):
            raise RehangError(f"'{key}' must be a {_KEYS[key].__name__}; got {value!r}.")
        if isinstance(value, list) and not all(isinstance(item, str) for item in value):
            raise RehangError(f"'{key}' must be a list of texts in quotes; got {value!r}.")
    for choice, style in source.get("style", {}).items():
        if choice not in _STYLES:
            raise unknown_name("style", choice, _STYLES)
        if style not in _STYLES[choice]:
            raise unknown_name(f"{choice} style", str(style), _STYLES[choice])
    for role in (*source.get("words", {}), *source.get("fit", {})):
        if role not in ROLES:
            raise unknown_name("kind of word", role, ROLES)
    for purpose, label in source.get("labels", {}).items():
        if purpose not in WRITTEN_LABELS:
            raise unknown_name("kind of label", purpose, WRITTEN_LABELS)
        if not is_label(label):
            raise RehangError(
                f"labels.{purpose} must be a label with no space or '{MARK}'; got {label!r}."
            )


def is_label(text: object) -> bool:
    """Whether a transform may write this into the label column."""
    return isinstance(text, str) and text.split() == [text] and MARK not in text
