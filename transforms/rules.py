"""Users' own transforms: conditions that pick words, and one of the shared edits.

[rules.because-of]
form = "of"
head = { form = "because" }
edit = "swap"
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from typing import Any, ClassVar, get_args

from rehang.transforms.builtin.phrases import by_head, nearest, phrases
from rehang.transforms.engine.marks import label_mark, marked_label
from rehang.transforms.protocol import Transform
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.shapes import Carry, Shape, reshape, swap
from rehang.transforms.tree import Tree
from rehang.treebank.errors import RehangError, errors_in, unknown_name
from rehang.treebank.schemes.conditions import ATTRIBUTES, Selector, expressions
from rehang.treebank.schemes.source import is_label
from rehang.treebank.sentence import MARK

_OPTIONS = {"swap": ("carry", "labels"), "regroup": ("shape", "carry"), "relabel": ("to",)}
_VALUES = {"carry": get_args(Carry), "shape": get_args(Shape), "labels": ("exchange", "keep")}
_CONDITIONS = (*ATTRIBUTES, *(f"not_{column}" for column in ATTRIBUTES), "head")


@dataclass(frozen=True)
class _Rule(Transform):
    selector: Selector = field(kw_only=True)

    def picked(self, tree: Tree) -> list[int]:
        return list(compress(count(1), self.selector.pick(tree.sentence)))


@dataclass(frozen=True)
class SwapRule(_Rule, Regrouping):
    """Each picked word changes places with its head; of several on one head, the nearest."""

    carry: Carry = "outer"
    labels: str = "exchange"

    def groups(self, tree: Tree) -> Iterator[Group]:
        for head, words in by_head(tree, self.picked(tree)).items():
            group = swap(tree, nearest(words, head), self.carry)
            yield group._replace(keep_labels=self.labels == "keep")


@dataclass(frozen=True)
class RegroupRule(_Rule, Regrouping):
    """The picked words form phrases with their heads, and each phrase takes a shape."""

    shape: Shape = "chain"
    carry: Carry = "all"

    def groups(self, tree: Tree) -> Iterator[Group]:
        for phrase in phrases(tree, self.picked(tree)):
            yield reshape(tree, phrase, self.shape, self.carry)


@dataclass(frozen=True)
class RelabelRule(_Rule):
    to: str = field(kw_only=True)
    groups_from: str = ""
    """The column whose regular expression has the groups that `to` refers to, if it does."""

    exact: ClassVar[bool] = True

    def find(self, tree: Tree) -> list[tuple[int, str]]:
        new = ((word, self._label(tree, word)) for word in self.picked(tree))
        return [(w, label) for w, label in new if label != tree.labels[w] and is_label(label)]

    def _label(self, tree: Tree, word: int) -> str:
        if not self.groups_from:
            return self.to
        text = getattr(tree.sentence, ATTRIBUTES[self.groups_from])[word - 1]
        patterns = expressions(self.selector.source[self.groups_from])
        # The selector has matched already, so case is ignored only where its column allows that.
        matches = (re.fullmatch(p, text, flags) for flags in (0, re.IGNORECASE) for p in patterns)
        return next((match.expand(self.to) for match in matches if match), "")

    def apply(self, tree: Tree, instances: Sequence[tuple[int, str]]) -> int:
        for word, label in instances:
            tree.marks[word] = label_mark(tree.labels[word])
            tree.labels[word] = label
        return len(instances)

    def undo(self, tree: Tree) -> None:
        for word, mark in tree.marks.items():
            tree.labels[word] = marked_label(mark) or tree.labels[word]


def _column_with_groups(to: str, conditions: Mapping[str, Any]) -> str:
    """The label's expression if it has groups, or else the only one that has."""
    if re.search(r"\$\{?\d|[\x00-\x1f]", to):
        raise RehangError("Refer to a group as to = '\\1', in single quotes.")
    if "\\" not in to:
        return ""
    compiled = {
        column: list(map(re.compile, expressions(wanted)))
        for column, wanted in conditions.items()
        if column in ATTRIBUTES
    }
    columns = [column for column, each in compiled.items() if any(p.groups for p in each)]
    if not columns:
        raise RehangError(
            f"to = '{to}' refers to a group, but no condition on the word has one. "
            "Put it in brackets, as in label = '/(obl):.*/'."
        )
    if len(columns) > 1 and "label" not in columns:
        raise RehangError(
            f"to = '{to}' could refer to {' or '.join(columns)}. Keep groups in one of them, "
            "and write (?:...) in the others."
        )
    column = "label" if "label" in columns else columns[0]
    for pattern in compiled[column]:
        try:
            pattern.sub(to, "")
        except (re.error, IndexError) as error:
            raise RehangError(
                f"to = '{to}' does not fit {column} = '/{pattern.pattern}/': {error}. "
                "Refer only to groups that it has."
            ) from None
    return column


def read_rule(name: str, table: Mapping[str, Any]) -> Transform:
    """The transform that a `[rules.NAME]` table describes."""
    with errors_in(f"[rules.{name}]"):
        return _read_rule(name, table)


def _read_rule(name: str, table: Mapping[str, Any]) -> Transform:
    if "+" in name or name.split() != [name]:
        raise RehangError("A rule's name may hold no '+' and no space. Rename it.")
    if not isinstance(table, Mapping) or "edit" not in table:
        raise RehangError('A rule is a table that names its edit = "swap", "regroup" or "relabel".')
    edit = str(table["edit"])
    if edit not in _OPTIONS:
        raise unknown_name("edit", edit, _OPTIONS)
    keys = ("edit", "description", *_OPTIONS[edit], *_CONDITIONS)
    for key, value in table.items():
        if key not in keys:
            raise unknown_name("key", key, keys)
        if key in _VALUES and value not in _VALUES[key]:
            raise unknown_name(key, str(value), _VALUES[key])
    if edit == "regroup" and "shape" not in table:
        raise RehangError('Say which shape = "first", "last" or "chain" the phrase is to take.')
    if edit == "relabel" and not is_label(table.get("to")):
        raise RehangError(f"Give the new label as to = \"obl\", with no space or '{MARK}'.")
    conditions = {key: value for key, value in table.items() if key in _CONDITIONS}
    if not conditions:
        raise RehangError('Say which words it picks, with a condition such as label = "obj".')
    kind = {"swap": SwapRule, "regroup": RegroupRule, "relabel": RelabelRule}[edit]
    selector = Selector(conditions)
    options = {key: table[key] for key in _OPTIONS[edit] if key in table}
    if edit == "relabel":
        options["groups_from"] = _column_with_groups(table["to"], conditions)
    description = str(table.get("description", f"A rule of the study file: {edit}"))
    rule: Transform = kind(name, description, selector=selector, **options)
    return rule
