"""Conditions on a word's columns, as schemes and users' rules write them in TOML.

A value is literal text, a `/regular expression/` that matches the whole cell, or a list of
either. `form`, `lemma` and `label` ignore case. A literal label also matches its subtypes
(`obl:tmod`, `Atr_Co`), a literal lemma its Prague suffixes (`pro-1`), and a literal in `feats`
or `misc` any one item. `not_label` and the like say what the column must not be, and
`head = { ... }` what the word's head must be.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import and_, or_
from typing import Any

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import Memo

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
_IN_SLASHES = re.compile("/.+/", re.DOTALL)
_CASELESS = ("form", "lemma", "label")


class ColumnTest:
    """What one column must hold. `verdicts[text]` says whether a cell passes."""

    def __init__(self, key: str, wanted: object) -> None:
        column = key.removeprefix("not_")
        if column not in ATTRIBUTES:
            raise unknown_name("column", column, (*ATTRIBUTES, "head"))
        values: list[Any] = wanted if isinstance(wanted, list) else [wanted]
        if not values or not all(isinstance(value, str) for value in values):
            raise RehangError(f"'{key}' takes text in quotes, or a list of such; got {wanted!r}.")
        alternatives = expressions(values, _AROUND_LITERAL.get(column, "{}"))
        source = "|".join(f"(?:{alternative})" for alternative in alternatives)
        try:
            pattern = re.compile(source, re.IGNORECASE if column in _CASELESS else 0)
        except re.error as error:
            raise RehangError(
                f"'{key}': {wanted!r} is no regular expression: {error.msg}."
            ) from None
        self.attribute = ATTRIBUTES[column]
        self.is_positive = key == column
        self.verdicts = Memo[str, bool](
            lambda text: bool(pattern.fullmatch(text)) == self.is_positive
        )


def expressions(wanted: str | Sequence[str], around_literal: str = "{}") -> list[str]:
    """The values of a condition as regular expressions. Literal text has no groups."""
    values = [wanted] if isinstance(wanted, str) else wanted
    return [
        value[1:-1] if _IN_SLASHES.fullmatch(value) else around_literal.format(re.escape(value))
        for value in (unicodedata.normalize("NFC", value) for value in values)
    ]


class Selector:
    """One table of column tests that must all hold. Its `head` is a condition on the word's head.

    A word on the root, or with no head yet, meets no condition on its head.
    """

    def __init__(self, table: Mapping[str, Any]) -> None:
        if not isinstance(table, Mapping) or not table:
            raise RehangError(f'A condition looks like {{ label = "obj" }}; got {table!r}.')
        self.source = table
        self.tests = [ColumnTest(key, wanted) for key, wanted in table.items() if key != "head"]
        self.head = Condition(table["head"]) if "head" in table else None

    def __reduce__(self) -> tuple[type[Selector], tuple[object]]:
        return Selector, (self.source,)

    def __repr__(self) -> str:
        return f"Selector({dict(self.source)!r})"

    def pick(self, sentence: Sentence) -> list[bool]:
        """For each word, whether it meets the conditions."""
        met: Iterable[bool] | None = None
        for test in self.tests:
            passed = map(test.verdicts.__getitem__, getattr(sentence, test.attribute))
            met = passed if met is None else map(and_, met, passed)
        picked = [True] * len(sentence) if met is None else list(met)
        if self.head is None or True not in picked:
            return picked
        by_number = [False, *self.head.pick(sentence), False]  # NO_HEAD reads the last one.
        return list(map(and_, picked, map(by_number.__getitem__, sentence.heads)))


class Condition:
    """A table of column tests that must all hold, or a list of tables of which one must."""

    def __init__(self, source: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> None:
        self.source = source
        tables: Iterable[Any] = source if isinstance(source, list | tuple) else [source]
        self.alternatives = [Selector(table) for table in tables]

    def __reduce__(self) -> tuple[type[Condition], tuple[object]]:
        return Condition, (self.source,)

    def tests(self) -> Iterator[ColumnTest]:
        """All its tests, of the word and of its head."""
        for selector in self.alternatives:
            yield from selector.tests
            if selector.head:
                yield from selector.head.tests()

    def reads(self, attributes: Collection[str]) -> bool:
        """Whether it asks for some value in one of these columns."""
        return any(test.is_positive and test.attribute in attributes for test in self.tests())

    def pick(self, sentence: Sentence) -> list[bool]:
        """For each word, whether it meets the condition."""
        picked = None
        for alternative in self.alternatives:
            met = alternative.pick(sentence)
            picked = met if picked is None else list(map(or_, picked, met))
        return [False] * len(sentence) if picked is None else picked


NEVER = Condition([])
