"""One transform at work on sentences: marks on and off labels, and the promise to come back.

A mark is written `~key.text` at the end of a label, so the marks of several transforms form a
stack. A label that already ends in such a mark is escaped with an empty one, `~key.`.
"""

from collections.abc import Mapping, Sequence
from operator import add
from typing import Any, NamedTuple

from rehang.transforms.engine.misc import roles_reading_misc, without_misc
from rehang.transforms.protocol import Tally, Transform
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import MARK, Sentence, is_tree
from rehang.treebank.speed import Memo


def _tail_of(label: str) -> str:
    start = label.find(MARK, 1)
    return label[start:] if start > 0 else ""


_TAIL = Memo[str, str](_tail_of).__getitem__
_BARE = Memo[str, str](lambda label: label.removesuffix(_tail_of(label))).__getitem__


def open_tree(sentence: Sentence, scheme: Scheme) -> Tree:
    """The tree of a sentence, with all that follows `~` on its labels set aside."""
    if MARK not in "".join(sentence.labels):
        return Tree(sentence, scheme)
    tree = Tree(sentence.with_tree(sentence.heads, map(_BARE, sentence.labels)), scheme)
    tree.tails = ["", *map(_TAIL, sentence.labels)]
    return tree


def _labels(tree: Tree) -> list[str]:
    return (list(map(add, tree.labels, tree.tails)) if tree.tails else tree.labels)[1:]


class Step(NamedTuple):
    """What a stage made of one sentence."""

    sentence: Sentence
    marks: Mapping[int, str]
    instances: int
    transformed: int


class Stage:
    def __init__(self, transform: Transform, scheme: Scheme) -> None:
        self.transform = transform
        self.scheme = scheme
        self.prefix = f"{MARK}{transform.key}."
        self.mark_of = Memo[str, str | None](self._last_mark).__getitem__
        self._hides_misc = bool(roles_reading_misc(scheme))

    def __reduce__(self) -> tuple[type["Stage"], tuple[Transform, Scheme]]:
        return Stage, (self.transform, self.scheme)

    def _last_mark(self, label: str) -> str | None:
        start = label.rfind(MARK, 1)
        ours = start > 0 and label.startswith(self.prefix, start)
        return label[start + len(self.prefix) :] if ours else None

    def apply(self, sentence: Sentence, marked: bool = True) -> Step:
        """Transform a gold tree. Without `marked`, the marks are kept off its labels."""
        tree = open_tree(sentence, self.scheme)
        instances = self.transform.find(tree)
        escape = marked and bool(tree.tails) and self.prefix in "".join(tree.tails)
        if not instances and not escape:
            return Step(sentence, {}, 0, 0)
        transformed = self.transform.apply(tree, instances) if instances else 0
        if not self.transform.exact and not self._comes_back(tree, sentence):
            tree, transformed = self._apply_what_comes_back(sentence, instances)
        labels = _labels(tree)
        if escape:
            for word, label in enumerate(labels, 1):
                if self.mark_of(label) is not None:
                    tree.marks.setdefault(word, "")
        if marked:
            for word, mark in tree.marks.items():
                labels[word - 1] += self.prefix + mark
        result = sentence.with_tree(tree.heads[1:], labels)
        return Step(result, tree.marks, len(instances), transformed)

    def tally(self, steps: Sequence[Step], touched: int = 0) -> Tally:
        return Tally(
            self.transform.name,
            touched + sum(step.instances for step in steps),
            touched + sum(step.transformed for step in steps),
        )

    def _comes_back(self, tree: Tree, original: Sentence) -> bool:
        if any(MARK in mark or mark.split() != [mark] for mark in tree.marks.values()):
            return False
        back = self.undo_by(original.with_tree(tree.heads[1:], _labels(tree)), tree.marks)
        return back.heads == original.heads and back.labels == original.labels

    def _apply_what_comes_back(
        self, sentence: Sentence, instances: Sequence[Any]
    ) -> tuple[Tree, int]:
        kept: list[Any] = []
        best = open_tree(sentence, self.scheme), 0
        for instance in instances:
            tree = open_tree(sentence, self.scheme)
            transformed = self.transform.apply(tree, [*kept, instance])
            if self._comes_back(tree, sentence):
                kept.append(instance)
                best = tree, transformed
        return best

    def undo(self, sentence: Sentence) -> Sentence:
        """Take this transform's marks off the labels, and follow them."""
        if self.prefix not in "".join(sentence.labels):
            return sentence
        labels, marks = list(sentence.labels), {}
        for word, mark in enumerate(map(self.mark_of, sentence.labels), 1):
            if mark is not None:
                labels[word - 1] = labels[word - 1].rpartition(MARK)[0]
                if mark:
                    marks[word] = mark
        return self.undo_by(sentence.with_tree(sentence.heads, labels), marks)

    def undo_by(self, sentence: Sentence, marks: Mapping[int, str]) -> Sentence:
        """Follow marks that stand apart from the labels."""
        if not marks or not is_tree(sentence.heads):
            return sentence
        # A parser's trees have no MISC, so the way back must never lean on it.
        tree = open_tree(without_misc(sentence) if self._hides_misc else sentence, self.scheme)
        tree.marks = dict(marks)
        self.transform.undo(tree)
        return sentence.with_tree(tree.heads[1:], _labels(tree))
