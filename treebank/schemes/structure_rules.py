"""A scheme's structural rules: the `[structure.NAME]` tables, checked and compiled."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.schemes.conditions import ATTRIBUTES, Condition, Selector
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import Memo

FORBIDDEN = (
    *("word", "on-root", "off-root", "before-head", "second", "apart"),
    *("non-projective", "crossing", "new-lemma"),
)
_CONDITIONS = ("word", "unless", "head", "unless_child", "unless_sibling")
_KEYS = ("says", "forbid", *_CONDITIONS)


class Rule(NamedTuple):
    """Each condition is a bit mask of its alternatives, and 0 if the rule does not have it."""

    name: str
    says: str
    forbid: str
    word: int
    unless: int
    head: int
    unless_child: int
    unless_sibling: int


def reads_tags(table: Mapping[str, Any]) -> bool:
    return any(Condition(table.get(key, [])).reads(("upos", "xpos")) for key in _CONDITIONS)


class Rules:
    """Tests a word against all conditions at once: its mask has a bit for each that it meets."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.selectors: list[Selector] = []
        self.all = [self._compiled(name, table) for name, table in tables.items()]
        self._masks = {column: self._column_masks(column) for column in ATTRIBUTES.values()}
        self.label_masks = self._masks.pop("labels")
        self.matching = Memo(self._matching)
        """For the masks of a word and of its head, the rules that speak of them."""

    def word_masks(self, sentence: Sentence) -> list[int]:
        """By all columns but the label, which an edit may change."""
        columns = (map(self._masks[c].__getitem__, getattr(sentence, c)) for c in self._masks)
        masks = [-1] * len(sentence)
        for column in columns:
            masks = list(map(int.__and__, masks, column))
        return masks

    def _column_masks(self, column: str) -> Memo[str, int]:
        tests = [
            (1 << bit, test.verdicts)
            for bit, selector in enumerate(self.selectors)
            for test in selector.tests
            if test.attribute == column
        ]
        everything = (1 << len(self.selectors)) - 1
        return Memo(
            lambda cell: everything - sum({bit for bit, passes in tests if not passes[cell]})
        )

    def _matching(self, masks: tuple[int, int]) -> list[Rule]:
        word, head = masks
        return [
            rule
            for rule in self.all
            if word & rule.word and not word & rule.unless and (not rule.head or head & rule.head)
        ]

    def _compiled(self, name: str, table: Any) -> Rule:
        if not isinstance(table, Mapping) or "word" not in table:
            raise RehangError(f"structure.{name} must be a table with a condition 'word'.")
        for key in table:
            if key not in _KEYS:
                raise unknown_name(f"key of structure.{name}", key, _KEYS)
        if (forbid := table.get("forbid", "word")) not in FORBIDDEN:
            raise unknown_name(f"value of structure.{name}.forbid", str(forbid), FORBIDDEN)
        masks = (self._mask(name, table.get(key, [])) for key in _CONDITIONS)
        return Rule(name, str(table.get("says", "the scheme forbids this")), forbid, *masks)

    def _mask(self, name: str, condition: Any) -> int:
        alternatives = Condition(condition).alternatives
        if any(selector.head for selector in alternatives):
            raise RehangError(f"structure.{name}: write 'head' beside 'word', not inside it.")
        first = len(self.selectors)
        self.selectors += alternatives
        return (1 << len(self.selectors)) - (1 << first)
