"""A scheme's structural rules: the `[structure.NAME]` tables, checked and compiled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from operator import and_
from typing import Any, NamedTuple

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.patterns.word_tests import ATTRIBUTES
from rehang.treebank.schemes.conditions import Condition
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import Memo

FORBIDDEN = (
    *("word", "on-root", "off-root", "before-head", "second", "apart"),
    *("non-projective", "crossing", "new-lemma"),
)
_CONDITIONS = ("word", "unless", "head", "unless_child", "unless_sibling")
_KEYS = ("says", "forbid", *_CONDITIONS)
_BLANK_WORD = Sentence.of(["_"])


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


def alternatives(condition: Any) -> list[Any]:
    return condition if isinstance(condition, list) else [condition]


def reads_tags(table: Mapping[str, Any]) -> bool:
    return any(Condition(table.get(key, [])).reads(("upos", "xpos")) for key in _CONDITIONS)


class Rules:
    """Tests a word against all conditions at once: its mask has a bit for each that it meets."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.alternatives: list[Mapping[str, Any]] = []
        self.all = [self._compiled(name, table) for name, table in tables.items()]
        tested = {
            "label",
            *(key.removeprefix("not_") for keys in self.alternatives for key in keys),
        }
        self._masks = {ATTRIBUTES[column]: self._column_masks(column) for column in sorted(tested)}
        self.label_masks = self._masks.pop("labels")
        self.matching = Memo(self._matching)
        """For the masks of a word and of its head, the rules that speak of them."""

    def word_masks(self, sentence: Sentence) -> list[int]:
        """By all columns but the label, which an edit may change."""
        masks = [(1 << len(self.alternatives)) - 1] * len(sentence)
        for column, of_cell in self._masks.items():
            masks = list(map(and_, masks, map(of_cell.__getitem__, getattr(sentence, column))))
        return masks

    def _column_masks(self, column: str) -> Memo[str, int]:
        tests = [
            (1 << bit, Condition({key: wanted}))
            for bit, table in enumerate(self.alternatives)
            for key, wanted in table.items()
            if key.removeprefix("not_") == column
        ]

        def mask(cell: str) -> int:
            word = replace(_BLANK_WORD, **{ATTRIBUTES[column]: (cell,)})  # type: ignore[arg-type]
            failed = {bit for bit, test in tests if not test.pick(word)[0]}
            return (1 << len(self.alternatives)) - 1 - sum(failed)

        return Memo(mask)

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
        first = len(self.alternatives)
        for table in alternatives(condition):
            Condition(table)  # Tells what is wrong with it.
            if others := [key for key in table if key.removeprefix("not_") not in ATTRIBUTES]:
                raise RehangError(
                    f"structure.{name}: a condition here tests only the columns of one word, so it "
                    f"cannot have '{others[0]}'. Write 'head' beside 'word'."
                )
            self.alternatives.append(table)
        return (1 << len(self.alternatives)) - (1 << first)
