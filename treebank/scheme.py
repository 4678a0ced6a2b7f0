"""Annotation schemes: the one place that knows what a label or a tag means."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from rehang.treebank.conditions import NEVER, Condition
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.files import read_toml
from rehang.treebank.sentence import MARK, Reading, Sentence

log = logging.getLogger("rehang")

BUILT_IN = ("prague", "ud", "sud", "talbanken05")
DETECTION_SHARE = 0.95
CASE_POSITION = 4

_KEYS: dict[str, type] = {
    "name": str,
    "description": str,
    "single_root": bool,
    "positional_tags": bool,
    "relations": list,
    "style": dict,
    "words": dict,
    "labels": dict,
}
_STYLES = {
    "coordination": ("conjunction", "first", "chain", "last"),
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
    *("etc", "separator"),
)
WRITTEN_LABELS = ("attribute", "passive_auxiliary", "predicative", "conjunct", "separator")
FOREIGN_TAG = "FOREIGN"
POSITIONAL_FOREIGN_TAG = "F%-------------"
_HOW_TO_WRITE_ONE = """\
No built-in scheme fits the labels of %s, so only what needs none is available.
For the rest, describe your labels in a file like this, and pass --scheme my-scheme.toml:
    name = "mine"
    [style]
    adposition = "head"
    [words]
    adposition = { label = "PREP" }
    punctuation = { label = "PUNC" }"""
_CASE_FEATURE = re.compile(r"(?:^|\|)Case=([^|]+)")
_SUBTYPE = re.compile(rf"(?<=.)[:@_{MARK}].*")


class Scheme:
    """Built from a TOML table, which it keeps as `source` so that models and runs can store it."""

    def __init__(self, source: Mapping[str, Any]) -> None:
        _check(source)
        self.source = dict(source)
        self.name: str = source["name"]
        self.description: str = source.get("description", "")
        self.single_root: bool = source.get("single_root", False)
        self.positional_tags: bool = source.get("positional_tags", False)
        self.style: dict[str, str] = source.get("style", {})
        self.words = {role: Condition(table) for role, table in source.get("words", {}).items()}
        self.labels: dict[str, str] = source.get("labels", {})
        relations: list[str] = source.get("relations", [])
        self._relations = {name.lower(): name for name in relations}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scheme) and self.source == other.source

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<Scheme {self.name}>"

    def __reduce__(self) -> tuple[type[Scheme], tuple[object]]:
        return Scheme, (self.source,)

    def knows(self, *roles: str) -> bool:
        return all(role in self.words for role in roles)

    def lacks(self, *settings: str) -> list[str]:
        """Those of the settings, such as `words.noun` or `style.copula`, that it leaves out."""
        named = (setting.split(".") for setting in settings)
        return [f"{table}.{key}" for table, key in named if key not in self.source.get(table, ())]

    def pick(self, role: str, sentence: Sentence) -> list[bool]:
        """For each word, whether it plays the role. None does if the scheme lacks the role."""
        return self.words.get(role, NEVER).pick(sentence)

    def relation(self, label: str) -> str:
        """A label without subtype or suffix, if the scheme lists it: `ATR_CO` gives `Atr`."""
        return self._relations.get(_SUBTYPE.sub("", label).lower(), label)

    def canonical(self, label: str) -> str:
        """A label as the scheme spells it: `ATR_CO` gives `Atr_Co`."""
        relation = self.relation(label)
        rest, mark, marks = label[len(relation) :].partition(MARK)
        return relation + (rest.title() if rest.startswith("_") else rest) + mark + marks

    def coverage(self, labels: Counter[str]) -> float:
        """The share of these labels that the scheme lists."""
        known = (
            n for label, n in labels.items() if self.relation(label).lower() in self._relations
        )
        return sum(known) / labels.total()

    def case(self, reading: Reading) -> str | None:
        if self.positional_tags:
            digit = reading.xpos[CASE_POSITION : CASE_POSITION + 1]
            return digit if digit.isdigit() else None
        match = _CASE_FEATURE.search(reading.feats)
        return match[1] if match else None

    def with_case(self, reading: Reading, case: str) -> Reading:
        """A reading that has a case, with another one."""
        if not self.positional_tags:
            feats = _CASE_FEATURE.sub(lambda match: match[0].replace(match[1], case), reading.feats)
            return reading._replace(feats=feats)
        tag = reading.xpos[:CASE_POSITION] + case + reading.xpos[CASE_POSITION + 1 :]
        return reading._replace(
            xpos=tag, upos=tag if reading.upos == reading.xpos else reading.upos
        )

    def as_foreign(self, reading: Reading) -> Reading:
        """A reading whose tags say only that the word is foreign."""
        tag = POSITIONAL_FOREIGN_TAG if self.positional_tags else FOREIGN_TAG
        return reading._replace(upos="_" if reading.upos == "_" else tag, xpos=tag)

    def reduced_tag(self, reading: Reading) -> str:
        """Part of speech, plus case where there is one, or else its subtype."""
        case = self.case(reading)
        if self.positional_tags:
            return reading.xpos[0] + case if case else reading.xpos[:2]
        part_of_speech = reading.xpos if reading.upos == "_" else reading.upos
        return f"{part_of_speech}.{case}" if case else part_of_speech


def _check(source: Mapping[str, Any]) -> None:
    for key, value in source.items():
        if key not in _KEYS:
            raise unknown_name("key", key, _KEYS)
        if not isinstance(value, _KEYS[key]):
            raise RehangError(f"'{key}' must be a {_KEYS[key].__name__}; got {value!r}.")
    for choice, style in source.get("style", {}).items():
        if choice not in _STYLES:
            raise unknown_name("style", choice, _STYLES)
        if style not in _STYLES[choice]:
            raise unknown_name(f"{choice} style", str(style), _STYLES[choice])
    for role in source.get("words", {}):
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


NO_SCHEME = Scheme({"name": "none", "description": "Labels and tags have no known meaning"})


def load_scheme(name: str | Path | Scheme) -> Scheme:
    """A built-in scheme by name, `none`, or the scheme in a TOML file."""
    if isinstance(name, Scheme):
        return name
    if str(name).lower() == NO_SCHEME.name:
        return NO_SCHEME
    if str(name).lower() in BUILT_IN:
        return _built_in(str(name).lower())
    path = Path(name)
    if not path.suffix and not path.is_file():
        raise unknown_name("scheme", str(name), (*BUILT_IN, NO_SCHEME.name, "FILE.toml"))
    source = read_toml(path)
    try:
        return Scheme({"name": path.stem, **source})
    except RehangError as error:
        raise RehangError(f"{path}: {error}") from None


@cache
def _built_in(name: str) -> Scheme:
    return Scheme(_built_in_source(name))


@cache
def _built_in_source(name: str) -> dict[str, Any]:
    return {"name": name, **read_toml(Path(__file__).with_name("schemes") / f"{name}.toml")}


def _count_labels(sentences: Iterable[Sentence]) -> Counter[str]:
    labels = Counter(chain.from_iterable(sentence.labels for sentence in sentences))
    del labels["_"]
    return labels


def warn_if_foreign(scheme: Scheme, sentences: Iterable[Sentence], name: str) -> None:
    labels = _count_labels(sentences)
    if labels and "relations" in scheme.source and scheme.coverage(labels) < 0.5:
        log.warning(
            "Most labels of %s are not of the scheme %s. Is it the right file?", name, scheme.name
        )


def detect_scheme(sentences: Iterable[Sentence], name: str) -> Scheme:
    """The built-in scheme that lists nearly all of the labels, or `NO_SCHEME`. Says which."""
    if not (labels := _count_labels(sentences)):
        return NO_SCHEME
    # Only their relations: compiling every scheme's conditions would slow each command's start.
    outlines = (
        Scheme({"name": n, "relations": _built_in_source(n)["relations"]}) for n in BUILT_IN
    )
    best = _built_in(max(outlines, key=lambda outline: outline.coverage(labels)).name)
    if best.coverage(labels) < DETECTION_SHARE:
        log.warning(_HOW_TO_WRITE_ONE, name)
        return NO_SCHEME
    log.info("%s: scheme %s, from its labels (--scheme overrides).", name, best.name)
    return best
