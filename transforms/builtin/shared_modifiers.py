"""What conjuncts share hangs on the nearest of them, and the conjunction stays the head.

    before    and(she, came, saw)
    after     and(came(she), saw)

A parser that reads from the left must otherwise decide whether *she* is shared before it has met
the conjunction. The inverse decides with the whole tree in view.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.coordination import NEEDS, headed_by_conjunction, separates
from rehang.transforms.builtin.phrases import conjunctions_head
from rehang.transforms.reattaching import Move, Reattaching
from rehang.transforms.tree import Tree


@dataclass(frozen=True)
class SharedModifiers(Reattaching):
    """Only where conjunctions are heads does a tree tell shared modifiers from others."""

    needs = (*NEEDS, "words.coordinator")

    def find(self, tree: Tree) -> list[Move]:
        if not conjunctions_head(tree):
            return []
        coordinations = headed_by_conjunction(tree)
        moves = []
        for conjunction, conjuncts in coordinations.items():
            start, end = min(conjuncts[0], conjunction), max(conjuncts[-1], conjunction)
            for word in set(tree.children[conjunction]).difference(conjuncts):
                if not (start < word < end and separates(tree, word)):
                    moves.append((word, _nearest(word, conjunction, coordinations)))
        return sorted(moves)

    def candidates(self, tree: Tree, word: int) -> Iterator[tuple[int, str]]:
        for head in tree.ancestors(tree.heads[word]):
            if not tree.plays("coordinator")[head]:
                return
            yield head, "m"


def _nearest(word: int, head: int, coordinations: dict[int, list[int]]) -> int:
    """The conjunct before the word or else the next, but never one across the conjunction."""
    while head in coordinations:
        conjuncts = coordinations[head]
        side = [other for other in conjuncts if (other < head) == (word < head)] or conjuncts
        head = max((other for other in side if other < word), default=side[0])
    return head
