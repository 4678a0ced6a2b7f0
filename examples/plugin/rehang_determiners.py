"""The determiner heads its noun: saw(dog(the, old)) becomes saw(the(dog(old))).

pip install ./examples/plugin
rehang transform FILE -t determiner-head --check
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.shapes import swap
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme


@dataclass(frozen=True)
class DeterminerHead(Regrouping):
    label: str = "det"

    def lacks(self, scheme: Scheme) -> list[str]:
        return scheme.lacks("words.noun")

    def groups(self, tree: Tree) -> Iterator[Group]:
        for noun in tree.words("noun"):
            determiners = [word for word in tree.children[noun] if tree.labels[word] == self.label]
            if determiners:
                yield swap(tree, determiners[0])


DETERMINER_HEAD = DeterminerHead("determiner-head", "Determiners head their nouns")
