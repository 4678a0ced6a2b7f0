"""Annotation schemes: the one place that knows what a label or a tag means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import category

from rehang.treebank.disk.files import read_toml
from rehang.treebank.errors import errors_in, unknown_name
from rehang.treebank.schemes.conditions import NEVER, Condition
from rehang.treebank.schemes.source import BUILT_IN as BUILT_IN
from rehang.treebank.schemes.source import built_in_source, resolved, with_default_fit
from rehang.treebank.schemes.structure_rules import Rules
from rehang.treebank.schemes.tag_layout import tag_layout
from rehang.treebank.sentence import MARK, Reading, Sentence

_SUBTYPE = re.compile(rf"(?<=.)[:@_{MARK}].*")


class Scheme:
    """Built from a TOML table, which it keeps as `source` so that models and runs can store it."""

    def __init__(self, source: Mapping[str, Any]) -> None:
        self.source = source = resolved(source)
        self.name: str = source["name"]
        self.description: str = source.get("description", "")
        self.single_root: bool = source.get("single_root", False)
        self.positional_tags: bool = source.get("positional_tags", False)
        self.tags = tag_layout(self.positional_tags, source.get("tags", {}))
        self.untagged: str = source.get("untagged", "")
        """Why the roles that tags tell were taken out of it, if they were."""
        self.style: dict[str, str] = source.get("style", {})
        self.words = {role: Condition(table) for role, table in source.get("words", {}).items()}
        self.fit = {role: Condition(table) for role, table in source.get("fit", {}).items()}
        self.labels: dict[str, str] = source.get("labels", {})
        self.structure: dict[str, Any] = source.get("structure", {})
        """Its structural rules as tables, for `schemes.structure.Structure`."""
        self.relations: list[str] = source.get("relations", [])
        """Empty if it allows any label."""
        self._relations: dict[str, str] = {name.lower(): name for name in self.relations}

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

    def unchecked(self) -> Scheme:
        """The same with no `[fit]`, for files whose tags and labels need not make sense."""
        return Scheme({**self.source, "fit": {}})

    def roles_reading(self, columns: Collection[str]) -> list[str]:
        """The roles that it finds, at least in part, by these columns."""
        return [role for role, words in self.words.items() if words.reads(columns)]

    def pick(self, role: str, sentence: Sentence) -> list[bool]:
        """For each word, whether it plays the role. None does if the scheme lacks the role."""
        return self.words.get(role, NEVER).pick(sentence)

    def is_punctuation(self, sentence: Sentence) -> list[bool]:
        """For each word, by the role or, if the scheme lacks that, by Unicode."""
        if self.knows("punctuation"):
            return self.pick("punctuation", sentence)
        return list(map(is_punctuation_form, sentence.forms))

    def relation(self, label: str) -> str:
        """A label without subtype or suffix, if the scheme lists it: `ATR_CO` gives `Atr`."""
        return self._relations.get(_SUBTYPE.sub("", label).lower(), label)

    def canonical(self, label: str) -> str:
        """A label as the scheme spells it: `ATR_CO` gives `Atr_Co`."""
        relation = self.relation(label)
        rest, mark, marks = label[len(relation) :].partition(MARK)
        if rest.startswith("_"):
            rest = rest.upper() if relation.isupper() else rest.title()
        return relation + rest + mark + marks

    def lists(self, label: str) -> bool:
        return self.relation(label).lower() in self._relations

    def coverage(self, labels: Counter[str]) -> float:
        """The share of these labels that the scheme lists."""
        return sum(n for label, n in labels.items() if self.lists(label)) / labels.total()

    def part_of_speech(self, reading: Reading) -> str:
        return self.tags.part_of_speech(reading)

    def case(self, reading: Reading) -> str | None:
        return self.tags.case(reading)

    def with_case(self, reading: Reading, case: str) -> Reading:
        """A reading that has a case, with another one."""
        return self.tags.with_case(reading, case)

    def as_foreign(self, reading: Reading) -> Reading:
        """A reading whose tags say only that the word is foreign."""
        return self.tags.as_foreign(reading)

    def reduced_tag(self, reading: Reading) -> str:
        """Part of speech, plus case where there is one, or else its subtype."""
        return self.tags.reduced_tag(reading)


def is_punctuation_form(form: str) -> bool:
    """Whether Unicode calls every character punctuation, as in the CoNLL-X shared task."""
    return all(category(character).startswith("P") for character in form)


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
    with errors_in(path):
        scheme = Scheme(with_default_fit(resolved({"name": path.stem, **source})))
        Rules(scheme.structure)  # A mistake in them is told now, with the name of the file.
        return scheme


@cache
def _built_in(name: str) -> Scheme:
    return Scheme(built_in_source(name))
