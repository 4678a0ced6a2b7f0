"""Users' own transforms: a condition or a pattern that picks words, and one of the shared edits.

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
from rehang.transforms.engine.marks import label_mark, marked_label, quoted
from rehang.transforms.protocol import Transform
from rehang.transforms.reattaching import Move, Reattaching, outwards
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.shapes import Carry, Shape, reshape, swap
from rehang.transforms.tree import Tree
from rehang.treebank.errors import RehangError, errors_in, unknown_name
from rehang.treebank.patterns.word_tests import ATTRIBUTES
from rehang.treebank.schemes.conditions import KEYS, Selector
from rehang.treebank.schemes.source import is_label
from rehang.treebank.sentence import MARK, ROOT

_OPTIONS = {
    "swap": ("carry", "labels"),
    "regroup": ("shape", "carry"),
    "reattach": ("to",),
    "relabel": ("to",),
}
_VALUES = {"carry": get_args(Carry), "shape": get_args(Shape), "labels": ("exchange", "keep")}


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
class ReattachRule(_Rule, Reattaching):
    """Each picked word hangs on the node `to` of its match; of several matches, on the nearest."""

    to: str = field(kw_only=True)

    def find(self, tree: Tree) -> list[Move]:
        heads: dict[int, set[int]] = {}
        for matcher, node in self.selector.patterns:
            word, head = matcher.names.index(node), matcher.names.index(self.to)
            for match in matcher.matches(tree.sentence):
                heads.setdefault(match[word], set()).add(match[head])
        heads.pop(ROOT, None)
        moves = ((word, nearest(sorted(heads[word]), word)) for word in sorted(heads))
        return [(word, head) for word, head in moves if head != tree.heads[word]]

    def apply(self, tree: Tree, instances: Sequence[Move]) -> int:
        # `undo` goes from left to right, so moving from right to left is its exact reverse.
        trial, possible = Tree(tree.sentence, tree.scheme), []
        for word, head in sorted(instances, reverse=True):
            is_cycle = word == head or word in trial.ancestors(head)
            if not is_cycle and not (head == ROOT and tree.scheme.single_root):
                trial.attach(word, head)
                possible.append((word, head))
        return super().apply(tree, possible)

    def candidates(self, tree: Tree, word: int) -> Iterator[tuple[int, str]]:
        """A word above it, or one to its left or right that has some relation."""
        above = set(tree.ancestors(word))
        for head in outwards(tree, word):
            if head not in above:
                side = "left" if head < word else "right"
                yield head, f"{side}:{quoted(tree.scheme.relation(tree.labels[head]))}"
            elif head != tree.heads[word]:
                yield head, "up"


@dataclass(frozen=True)
class RelabelRule(_Rule):
    to: str = field(kw_only=True)
    groups_from: str = ""
    """The column whose regular expressions have the groups that `to` refers to, if it does."""
    expressions: tuple[str, ...] = ()

    exact: ClassVar[bool] = True

    @property
    def only_relabels(self) -> bool:
        return True

    def find(self, tree: Tree) -> list[tuple[int, str]]:
        new = ((word, self._label(tree, word)) for word in self.picked(tree))
        return [(w, label) for w, label in new if label != tree.labels[w] and is_label(label)]

    def _label(self, tree: Tree, word: int) -> str:
        if not self.groups_from:
            return self.to
        text = getattr(tree.sentence, ATTRIBUTES[self.groups_from])[word - 1]
        # The selector has matched already, so case is ignored only where its column allows that.
        matches = (re.fullmatch(e, text, f) for f in (0, re.IGNORECASE) for e in self.expressions)
        return next((match.expand(self.to) for match in matches if match), "")

    def apply(self, tree: Tree, instances: Sequence[tuple[int, str]]) -> int:
        for word, label in instances:
            tree.marks[word] = label_mark(tree.labels[word])
            tree.labels[word] = label
        return len(instances)

    def undo(self, tree: Tree) -> None:
        for word, mark in tree.marks.items():
            tree.labels[word] = marked_label(mark) or tree.labels[word]


def _groups_for(to: object, selector: Selector) -> dict[str, Any]:
    """The options of a `RelabelRule`: the label's groups, or else those of the one that has any."""
    if not isinstance(to, str) or not is_label(to):
        raise RehangError(f"Give the new label as to = \"obl\", with no space or '{MARK}'.")
    if re.search(r"\$\{?\d|[\x00-\x1f]", to):
        raise RehangError("Refer to a group as to = '\\1', in single quotes.")
    if "\\" not in to:
        return {}
    expressions = selector.expressions()
    columns = [c for c, each in expressions.items() if any(re.compile(e).groups for e in each)]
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
    for expression in expressions[column]:
        try:
            re.sub(expression, to, "")
        except (re.error, IndexError) as error:
            raise RehangError(
                f"to = '{to}' does not fit {column} = '/{expression}/': {error}. "
                "Refer only to groups that it has."
            ) from None
    return {"groups_from": column, "expressions": tuple(expressions[column])}


def _check_new_head(to: object, selector: Selector) -> None:
    if not selector.patterns or to is None:
        raise RehangError(
            'To reattach, give a pattern, the node that moves as word = "X", and its new head '
            'as to = "Y".'
        )
    for matcher, word in selector.patterns:
        if matcher.request.node(to) == word:
            raise RehangError(f"{word} cannot hang on itself. Name another node as 'word' or 'to'.")


_KINDS = {
    "swap": SwapRule,
    "regroup": RegroupRule,
    "reattach": ReattachRule,
    "relabel": RelabelRule,
}


def read_rule(name: str, table: Mapping[str, Any]) -> Transform:
    """The transform that a `[rules.NAME]` table describes."""
    with errors_in(f"[rules.{name}]"):
        return _read_rule(name, table)


def _read_rule(name: str, table: Mapping[str, Any]) -> Transform:
    if "+" in name or name.split() != [name]:
        raise RehangError("A rule's name may hold no '+' and no space. Rename it.")
    if not isinstance(table, Mapping) or "edit" not in table:
        raise RehangError(
            'A rule is a table that names its edit = "swap", "regroup", "reattach" or "relabel".'
        )
    edit = str(table["edit"])
    if edit not in _OPTIONS:
        raise unknown_name("edit", edit, _OPTIONS)
    keys = ("edit", "description", *_OPTIONS[edit], *KEYS)
    for key, value in table.items():
        if key not in keys:
            raise unknown_name("key", key, keys)
        if key in _VALUES and value not in _VALUES[key]:
            raise unknown_name(key, str(value), _VALUES[key])
    if edit == "regroup" and "shape" not in table:
        raise RehangError('Say which shape = "first", "last" or "chain" the phrase is to take.')
    conditions = {key: value for key, value in table.items() if key in KEYS}
    if not conditions:
        raise RehangError('Say which words it picks, with a pattern or a test like label = "obj".')
    selector = Selector(conditions)
    options = {key: table[key] for key in _OPTIONS[edit] if key in table}
    if edit == "relabel":
        options |= _groups_for(table.get("to"), selector)
    if edit == "reattach":
        _check_new_head(table.get("to"), selector)
    description = str(table.get("description", f"A rule of the study file: {edit}"))
    rule: Transform = _KINDS[edit](name, description, selector=selector, **options)
    return rule
