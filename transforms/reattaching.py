"""The shared edit for single words: hang one elsewhere, with the address of its old head.

An address is a description and, unless it is the first word that fits, a rank: `Obj`, `Obj/2`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rehang.transforms.engine.misc import without_misc
from rehang.transforms.protocol import Transform
from rehang.transforms.tree import Tree
from rehang.treebank.sentence import ROOT

Move = tuple[int, int]
"""A word and its new head."""


@dataclass(frozen=True)
class Reattaching(Transform):
    """A transform whose `find` gives moves."""

    def candidates(self, tree: Tree, word: int) -> Iterator[tuple[int, str]]:
        """Every head that the word may have had, the likeliest first, each with a description.

        None may lie under the word.
        """
        raise NotImplementedError

    def apply(self, tree: Tree, instances: Sequence[Move]) -> int:
        old_heads = {word: tree.heads[word] for word, _ in instances}
        for word, head in instances:
            tree.attach(word, head)
        # Walk the way back as `undo` will, so that each address is read in the tree it was made in.
        back = Tree(without_misc(tree.sentence), tree.scheme)
        back.heads, back.labels = list(tree.heads), tree.labels
        for word in sorted(old_heads):
            tree.marks[word] = self._address(back, word, old_heads[word])
            back.attach(word, old_heads[word])
        return len(instances)

    def _address(self, tree: Tree, word: int, old_head: int) -> str:
        seen: list[str] = []
        for head, description in self.candidates(tree, word):
            if head == old_head:
                rank = seen.count(description) + 1
                return description if rank == 1 else f"{description}/{rank}"
            seen.append(description)
        return ""  # No way back, so the word will be left where it is.

    def undo(self, tree: Tree) -> None:
        for word, mark in sorted(tree.marks.items()):
            wanted, _, digits = mark.partition("/")
            rank = int(digits) if digits.isdecimal() and len(digits) < 5 else 1
            found = tree.heads[word]
            for head, description in self.candidates(tree, word):
                if description == wanted:
                    found, rank = head, rank - 1
                    if rank <= 0:
                        break
            if found != ROOT or not tree.scheme.single_root:
                tree.attach(word, found)


def outwards(tree: Tree, word: int) -> Iterator[int]:
    """All words outside a word's subtree: level by level under its head, then under that one's."""
    children, visited = tree.children, word
    for ancestor in tree.ancestors(word):
        level = [ancestor]
        while level:
            yield from level
            level = [child for head in level for child in children[head] if child != visited]
            level.sort(key=lambda other: (abs(other - word), other))
        visited = ancestor
