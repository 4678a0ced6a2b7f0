"""Making one arc into a whole fix, which leaves a tree and breaks no rule of the scheme."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rehang.treebank.schemes.structure import Arc, CheckedTree
from rehang.treebank.sentence import ROOT, Sentence


class Swap(NamedTuple):
    """A word and its head change places."""

    sinking: Arc
    rising: Arc


def sinking(sentence: Sentence, arc: Arc, label: str | None = None) -> Swap:
    """The word hangs on its own dependent, which takes its place, with this label if one is known.

    Otherwise that takes the word's label too, unless the word keeps it for itself.
    """
    head, old = sentence.heads[arc.word - 1], sentence.labels[arc.word - 1]
    if label is None or head == ROOT:
        label = sentence.labels[arc.head - 1] if arc.label == old and head != ROOT else old
    return Swap(arc, Arc(arc.head, head, label))


class AnsweredTree:
    """A sentence and the arcs that the reviewer has accepted in it, on which fixes are tried.

    A fix must be valid with those arcs and without them, as they may stand in another file.
    """

    def __init__(self, sentence: Sentence, checked: CheckedTree, accepted: Sequence[Arc]) -> None:
        self.sentence, self.checked = sentence, checked
        self.accepted = {arc.word: arc for arc in accepted}
        self._excused = set(checked.added_by(accepted)) if accepted else set()

    def completed(self, arcs: Sequence[Arc]) -> list[Arc] | None:
        """With the punctuation that they would cross, and the accepted arcs if they need these."""
        whole = self.checked.with_punctuation(arcs)
        if not self.accepted:
            return whole
        if not whole or not self.allows(whole):
            own = {arc.word for arc in arcs}
            rest = (arc for word, arc in self.accepted.items() if word not in own)
            whole = self.checked.with_punctuation([*arcs, *rest])
        return whole if whole and self.allows(whole) else None

    def allows(self, arcs: Sequence[Arc]) -> bool:
        """Whether they go with the accepted arcs."""
        if any(self.accepted.get(arc.word, arc) != arc for arc in arcs):
            return False
        return self._excused.issuperset(self.checked.added_by([*self.accepted.values(), *arcs]))

    def swapped(self, swap: Swap, belongs_above: Callable[[int], bool]) -> list[Arc] | None:
        """Dependents of the old head go to the new one if they belong there, stand beyond it, or
        may not stay."""
        sentence, old, new = self.sentence, swap.sinking.word, swap.rising.word
        others = {w for w, head in enumerate(sentence.heads, 1) if head == old and w != new}
        others -= self.accepted.keys()
        moved = {w for w in others if min(old, w) < new < max(old, w) or belongs_above(w)}

        def arcs() -> list[Arc]:
            return [*swap, *(Arc(w, new, sentence.labels[w - 1]) for w in sorted(moved))]

        if whole := self.completed(arcs()):
            return whole
        blamed = {word for found in self.checked.added_by(arcs()) for word in found.words}
        moved ^= blamed & others
        return self.completed(arcs())
