"""Plans for the shared edit: a swap, and a phrase as first-headed, last-headed or a chain."""

from collections.abc import Iterable, Sequence
from typing import Literal

from rehang.transforms.regrouping import TOP, Group
from rehang.transforms.tree import Tree

Shape = Literal["first", "last", "chain"]
Carry = Literal["all", "outer", "none"]
"""Which other dependents of the old top pass to the new one. `outer` are those that lie beyond
it, whose arcs would otherwise cross its own."""


def shaped(words: Sequence[int], shape: Shape) -> dict[int, int]:
    """The head of each word, for `Group.heads`."""
    if shape == "chain":
        return dict(zip(words, (TOP, *words), strict=False))
    top = words[0 if shape == "first" else -1]
    return {word: TOP if word == top else top for word in words}


def carried(tree: Tree, old_top: int, new_top: int, carry: Carry) -> dict[int, int]:
    """The dependents that pass to the new top, for `Group.moves`."""
    children = tree.children[old_top]
    if carry == "none" or old_top == new_top:
        return {}
    if carry == "all":
        return dict.fromkeys(children, new_top)
    if new_top < old_top:
        return {child: new_top for child in children if child < new_top}
    return {child: new_top for child in children if child > new_top}


def swap(tree: Tree, word: int, carry: Carry = "outer") -> Group:
    """A word changes places with its head."""
    head = tree.heads[word]
    return Group({word: TOP, head: word}, carried(tree, head, word, carry))


def reshape(tree: Tree, phrase: Iterable[int], shape: Shape, carry: Carry = "all") -> Group:
    """A connected phrase takes a shape."""
    words = sorted(phrase)
    heads, new_top = shaped(words, shape), words[-1 if shape == "last" else 0]
    return Group(heads, carried(tree, tree.top_of(heads), new_top, carry))
