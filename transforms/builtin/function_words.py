"""Adpositions, subordinators, auxiliaries and copulas, as heads or as dependents.

    dependent    sat(bed(from, under, the))
    head         sat(from(under(bed(the))))

Schwartz, Abend and Rappoport (2012) compare such choices by how well parsers learn them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rehang.transforms.builtin.phrases import (
    above_coordination,
    above_transparent,
    by_head,
    complement,
)
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.shapes import carried, shaped, swap
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT

Kind = Literal["adposition", "subordinator", "auxiliary", "copula"]


def lacking(scheme: Scheme, kind: Kind) -> list[str]:
    governs = scheme.style.get(kind) == "head"
    role = "predicative" if kind == "copula" and governs else kind
    main_verb = ["words.main_verb"] if kind == "auxiliary" and governs else []
    return scheme.lacks(f"style.{kind}", f"words.{role}", *main_verb)


def governed_words(tree: Tree, kind: Kind) -> list[int]:
    """The content words that hang on a function word, one for each."""
    if tree.scheme.style[kind] != "head":
        return []
    if kind == "copula":
        return list(predicatives(tree, tree.words("predicative")).values())
    if kind == "auxiliary":
        verbs = by_head(tree, tree.words("main_verb"))
        return [words[0] for head, words in verbs.items() if tree.plays("auxiliary")[head]]
    return [word for head in tree.words(kind) if (word := complement(tree, head))]


def predicatives(tree: Tree, words: list[int]) -> dict[int, int]:
    """Each copula that governs one of these words, with the top of the first such phrase."""
    found: dict[int, int] = {}
    role = "auxiliary" if tree.scheme.style.get("auxiliary") == "head" else "verb"
    for word in words:
        top = above_transparent(tree, above_coordination(tree, word))
        head = tree.heads[top]
        if head != ROOT and (tree.plays(role)[head] or not tree.scheme.knows(role)):
            found.setdefault(head, top)
    return found


def dependent_words(tree: Tree, kind: Kind) -> dict[int, list[int]]:
    """The content words that have function words on them, each with those."""
    return by_head(tree, tree.words(kind)) if tree.scheme.style[kind] == "dependent" else {}


def promote(tree: Tree, head: int, function_words: list[int]) -> Group:
    """The function words form a chain above their head, the farthest on top."""
    if len(function_words) == 1:
        return swap(tree, function_words[0])
    chain = sorted(function_words, key=lambda word: -abs(word - head))
    moves: dict[int, int] = {}
    for word in reversed(chain):
        moves |= carried(tree, head, word, "outer")
    return Group(shaped([*chain, head], "chain"), moves)


def demote(tree: Tree, content_word: int) -> Group:
    """A function word goes under its content word, and keeps only its own fixed parts."""
    head = tree.heads[content_word]
    group = swap(tree, content_word, "all")
    moves = group.moves
    if len(moves) > 1:
        fixed = tree.plays("fixed")
        moves = {w: to for w, to in moves.items() if not fixed[w] or tree.children[w]}
    return Group(group.heads, moves, keep_labels=tree.plays("transparent")[head])


@dataclass(frozen=True)
class FunctionWords(Regrouping):
    kind: Kind = "adposition"
    position: Literal["head", "dependent"] = "head"

    def lacks(self, scheme: Scheme) -> list[str]:
        return lacking(scheme, self.kind)

    def groups(self, tree: Tree) -> Iterator[Group]:
        if self.position == "head":
            return (promote(tree, *item) for item in dependent_words(tree, self.kind).items())
        return (demote(tree, word) for word in governed_words(tree, self.kind))
