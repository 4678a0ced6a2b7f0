"""Conditions on a word's columns, as schemes and users' rules write them in TOML.

A value is literal text, a `/regular expression/` that matches the whole cell, or a list of
either. `form`, `lemma` and `label` ignore case. A literal label also matches its subtypes
(`obl:tmod`, `Atr_Co`), a literal lemma its Prague suffixes (`pro-1`), and a literal in `feats`
or `misc` any one item. `not_label` and the like say what the column must not be.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, TypeVar

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.sentence import Sentence

Key = TypeVar("Key")
Value = TypeVar("Value")

ATTRIBUTES = {
    "form": "forms",
    "lemma": "lemmas",
    "upos": "upos",
    "xpos": "xpos",
    "feats": "feats",
    "label": "labels",
    "misc": "misc",
}
_ONE_ITEM = r"(?:.*\|)?{}(?:\|.*)?"
_AROUND_LITERAL = {
    "label": "{}(?:[:_@].*)?",
    "lemma": r"{}(?:-\d+)?(?:[_`].*)?",
    "feats": _ONE_ITEM,
    "misc": _ONE_ITEM,
}
_CASELESS = ("form", "lemma", "label")


class Memo(dict[Key, Value]):
    """A function as a dict, so that mapping it over a column runs at C speed."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self.function = function

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self.function(key)
        return value


class ColumnTest:
    """What one column must hold. `verdicts[text]` says whether a cell passes."""

    def __init__(self, key: str, wanted: object) -> None:
        column = key.removeprefix("not_")
        if column not in ATTRIBUTES:
            raise unknown_name("column", column, ATTRIBUTES)
        values = wanted if isinstance(wanted, list) else [wanted]
        if not values or not all(isinstance(value, str) for value in values):
            raise RehangError(f"'{key}' takes text in quotes, or a list of such; got {wanted!r}.")
        source = "|".join(f"(?:{_pattern(column, value)})" for value in values)
        try:
            pattern = re.compile(source, re.IGNORECASE if column in _CASELESS else 0)
        except re.error as error:
            raise RehangError(
                f"'{key}': {wanted!r} is no regular expression: {error.msg}."
            ) from None
        self.attribute = ATTRIBUTES[column]
        self.verdicts = Memo[str, bool](
            lambda text: bool(pattern.fullmatch(text)) == (key == column)
        )


def _pattern(column: str, value: str) -> str:
    value = unicodedata.normalize("NFC", value)
    if len(value) > 2 and value[0] == value[-1] == "/":
        return value[1:-1]
    return _AROUND_LITERAL.get(column, "{}").format(re.escape(value))


class Condition:
    """A table of column tests that must all hold, or a list of tables of which one must."""

    def __init__(self, source: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> None:
        tables = source if isinstance(source, list | tuple) else [source]
        if not all(isinstance(table, Mapping) and table for table in tables):
            raise RehangError(f'A condition looks like {{ label = "obj" }}; got {source!r}.')
        self.source = source
        self.alternatives = [[ColumnTest(*item) for item in table.items()] for table in tables]

    def __reduce__(self) -> tuple[type[Condition], tuple[object]]:
        return Condition, (self.source,)

    def pick(self, sentence: Sentence) -> list[bool]:
        """For each word, whether it meets the condition."""

        def passes(test: ColumnTest) -> Iterable[bool]:
            return map(test.verdicts.__getitem__, getattr(sentence, test.attribute))

        if not self.alternatives:
            return [False] * len(sentence)
        met = (
            reduce(lambda a, b: map(and_, a, b), map(passes, tests)) for tests in self.alternatives
        )
        return list(reduce(lambda a, b: map(or_, a, b), met))


NEVER = Condition([])
