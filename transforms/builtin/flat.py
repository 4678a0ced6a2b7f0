"""Names and fixed expressions, which have no head of their own.

first    Karel(Hynek, Mácha)
last     Mácha(Karel, Hynek)
chain    Karel(Hynek(Mácha))
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.phrases import fixed_expressions, phrases
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.shapes import Shape, reshape
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme


def flat_phrases(tree: Tree) -> list[list[int]]:
    fixed = (w for phrase in fixed_expressions(tree) for w in phrase if tree.heads[w] in phrase)
    parts = [*tree.words("flat"), *fixed]
    return phrases(tree, parts) if parts else []


@dataclass(frozen=True)
class FlatShape(Regrouping):
    shape: Shape = "chain"

    def lacks(self, scheme: Scheme) -> list[str]:
        return [] if scheme.knows("fixed") else scheme.lacks("words.flat")

    def groups(self, tree: Tree) -> Iterator[Group]:
        return (reshape(tree, phrase, self.shape) for phrase in flat_phrases(tree))
