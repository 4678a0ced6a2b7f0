"""Passives and nominal predicates with a participle, made alike (Zeman, section 4.2).

before             vystavěn(hrad, byl) for the action, but byl(hrad, vystavěn) for the state
participle head    vystavěn(hrad, byl) for both
auxiliary head     byl(hrad, vystavěn) for both
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.function_words import demote, lacking, predicatives
from rehang.transforms.builtin.phrases import by_head, nearest
from rehang.transforms.regrouping import TOP, Group, Regrouping
from rehang.transforms.shapes import swap
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme


def governed_participles(tree: Tree) -> list[int]:
    """The passive participles that hang on their copula or auxiliary."""
    words = [
        word
        for word in tree.words("passive_participle")
        if tree.plays("predicative")[word] or tree.plays("main_verb")[word]
    ]
    return list(predicatives(tree, words).values())


def dependent_auxiliaries(tree: Tree) -> list[int]:
    """For each passive participle with a copula or auxiliary on it, the nearest of those."""
    styles = tree.scheme.style
    roles = ["copula"] if styles.get("copula") == "dependent" else []
    if styles.get("auxiliary") == "dependent":
        roles.append("passive_auxiliary" if tree.scheme.knows("passive_auxiliary") else "auxiliary")
    # Many UD treebanks mark a passive only by the label of its auxiliary.
    marked = by_head(tree, tree.words("passive_auxiliary"))
    found = []
    for head in sorted({*tree.words("passive_participle"), *marked}):
        words = [w for w in tree.children[head] if any(tree.plays(role)[w] for role in roles)]
        if words:
            found.append(nearest(words, head))
    return found


@dataclass(frozen=True)
class _Passive(Regrouping):
    def lacks(self, scheme: Scheme) -> list[str]:
        return scheme.lacks("words.passive_participle") + lacking(scheme, "auxiliary")


@dataclass(frozen=True)
class ParticipleHead(_Passive):
    """Where the participle heads both already, as in UD, only the copula's label changes."""

    def groups(self, tree: Tree) -> Iterator[Group]:
        label = tree.scheme.labels.get("passive_auxiliary")
        for word in governed_participles(tree):
            yield demote(tree, word)._replace(labels={tree.heads[word]: label} if label else {})
        if label and tree.scheme.knows("copula"):
            for word in dependent_auxiliaries(tree):
                if tree.plays("copula")[word]:
                    head = tree.heads[word]
                    yield Group({head: TOP, word: head}, labels={word: label})


@dataclass(frozen=True)
class AuxiliaryHead(_Passive):
    def groups(self, tree: Tree) -> Iterator[Group]:
        label = tree.scheme.labels.get("predicative")
        for word in dependent_auxiliaries(tree):
            yield swap(tree, word)._replace(labels={tree.heads[word]: label} if label else {})
