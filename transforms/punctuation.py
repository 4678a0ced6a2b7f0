"""One attachment for all punctuation that has no dependents.

It hangs on the largest phrase that starts after it, or at the end of the sentence on the
largest before it. The way back is `root`, or a phrase that ends on its `left`, starts on its
`right` or spans it (`up`); else a word `far` away.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.reattaching import Move, Reattaching, outwards
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT


def leaves(tree: Tree) -> list[int]:
    heads = set(tree.heads)
    return [word for word in tree.words("punctuation") if word not in heads]


def _sides(tree: Tree, word: int) -> tuple[list[int], list[int], list[int]]:
    """The phrases that end before a word, those that start after it, and those that span it.

    Each list is nearest the word's gap first: the largest phrase of a side, the smallest of both.
    """
    punctuation = tree.plays("punctuation")
    paths = []
    for step in (-1, 1):
        neighbour = word + step
        while 0 < neighbour < len(punctuation) and punctuation[neighbour]:
            neighbour += step
        path = []
        while 0 < neighbour < len(punctuation):
            path.append(neighbour)
            neighbour = tree.heads[neighbour]
        paths.append(path)
    left, right = paths
    both = [ROOT]
    while left and right and left[-1] == right[-1]:
        both.append(left.pop())
        right.pop()
    return left[::-1], right[::-1], both[::-1]


@dataclass(frozen=True)
class Punctuation(Reattaching):
    def lacks(self, scheme: Scheme) -> list[str]:
        return scheme.lacks("words.punctuation")

    def find(self, tree: Tree) -> list[Move]:
        moves = []
        for word in leaves(tree):
            left, right, _ = _sides(tree, word)
            head = (right or left or [tree.heads[word]])[0]
            if head != tree.heads[word] and not (
                tree.scheme.single_root and tree.heads[word] == ROOT
            ):
                moves.append((word, head))
        return moves

    def candidates(self, tree: Tree, word: int) -> Iterator[tuple[int, str]]:
        if tree.children[word]:
            return
        yield ROOT, "root"
        left, right, both = _sides(tree, word)
        for description, heads in (("up", both[:-1]), ("left", left), ("right", right)):
            for head in heads:
                yield head, description
        for head in outwards(tree, word):
            yield head, "far"
