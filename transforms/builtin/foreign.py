"""Phrases in a foreign language (Zeman, section 4.1).

last     America(Bank, of)
first    Bank(of, America)
chain    Bank(of(America))
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.phrases import phrases
from rehang.transforms.protocol import Transform
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.retagging import retag
from rehang.transforms.shapes import Shape, reshape
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence


def foreign_phrases(tree: Tree) -> list[list[int]]:
    """Foreign words that hang on one another. Under a flat label the head need not be known."""
    foreign = tree.plays("foreign")
    if True not in foreign:
        return []
    parts = [w for w in tree.words("foreign") if foreign[tree.heads[w]] or tree.plays("flat")[w]]
    return phrases(tree, parts)


@dataclass(frozen=True)
class ForeignShape(Regrouping):
    shape: Shape = "chain"

    needs = ("words.foreign",)

    def groups(self, tree: Tree) -> Iterator[Group]:
        return (reshape(tree, phrase, self.shape) for phrase in foreign_phrases(tree))


@dataclass(frozen=True)
class ForeignTag(Transform):
    """Words whose lemma or features show them to be foreign get a tag of their own."""

    needs = ("words.foreign",)

    def prepare(self, sentence: Sentence, scheme: Scheme) -> Sentence:
        words = set(Tree(sentence, scheme).words("foreign"))
        # A lighter reading may be foreign where the tag columns are not.
        words.update(word for word, some in enumerate(sentence.readings, 1) if len(some) > 1)
        return retag(sentence, scheme, words, "foreign", lambda _, old: scheme.as_foreign(old))
