"""Users' own transforms: conditions that pick words, and one of the shared edits.

[rules.because-of]
form = "of"
head = { form = "because" }
edit = "swap"
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from typing import Any, ClassVar, get_args

from rehang.transforms.marks import label_mark, marked_label
from rehang.transforms.phrases import by_head, phrases
from rehang.transforms.protocol import Transform
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.shapes import Carry, Shape, reshape, swap
from rehang.transforms.tree import Tree
from rehang.treebank.conditions import ATTRIBUTES, Selector
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.scheme import is_label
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
            nearest = min(words, key=lambda word: abs(word - head))
            yield swap(tree, nearest, self.carry)._replace(keep_labels=self.labels == "keep")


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
    to: str = "dep"

    exact: ClassVar[bool] = True

    def find(self, tree: Tree) -> list[int]:
        return [word for word in self.picked(tree) if tree.labels[word] != self.to]

    def apply(self, tree: Tree, instances: Sequence[int]) -> int:
        for word in instances:
            tree.marks[word] = label_mark(tree.labels[word])
            tree.labels[word] = self.to
        return len(instances)

    def undo(self, tree: Tree) -> None:
        for word, mark in tree.marks.items():
            tree.labels[word] = marked_label(mark) or tree.labels[word]


def read_rule(name: str, table: Mapping[str, Any]) -> Transform:
    """The transform that a `[rules.NAME]` table describes."""
    try:
        return _read_rule(name, table)
    except RehangError as error:
        raise RehangError(f"[rules.{name}]: {error}") from None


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
    rule: Transform = kind(
        name,
        str(table.get("description", f"A rule of the study file: {edit}")),
        selector=Selector(conditions),
        **{key: table[key] for key in _OPTIONS[edit] if key in table},
    )
    return rule
