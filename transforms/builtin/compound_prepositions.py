"""Compound prepositions such as *na rozdíl od*, "in contrast to" (Zeman, section 2).

          Prague                      UD
before    od(na, rozdíl, Martina)     Martina(na(rozdíl, od))
chain     na(rozdíl(od(Martina)))     rozdíl(na, Martina(od))
flat      na(rozdíl, od, Martina)     Martina(na, rozdíl, od)
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.phrases import complement, fixed_expressions, has_inner_noun
from rehang.transforms.regrouping import TOP, Group, Regrouping
from rehang.transforms.shapes import carried, reshape, shaped
from rehang.transforms.tree import Tree
from rehang.treebank.sentence import ROOT

NEEDS = ("style.adposition", "words.adposition", "words.fixed")


def compound_prepositions(tree: Tree) -> Iterator[tuple[int, list[int]]]:
    """The top and the parts of each compound preposition."""
    for parts in fixed_expressions(tree):
        top = tree.top_of(parts)
        if tree.plays("adposition")[top] and (_governs(tree) or tree.heads[top] != ROOT):
            yield top, parts


def _governs(tree: Tree) -> bool:
    return tree.scheme.style["adposition"] == "head"


@dataclass(frozen=True)
class CompoundPrepositionChain(Regrouping):
    """The types RN and RNR, with the heads and labels of ordinary prepositional phrases."""

    needs = (*NEEDS, "words.preposition", "words.noun")

    def groups(self, tree: Tree) -> Iterator[Group]:
        for top, parts in compound_prepositions(tree):
            if has_inner_noun(tree, parts):
                yield (_as_heads if _governs(tree) else _as_dependents)(tree, top, parts)


def _as_heads(tree: Tree, top: int, parts: list[int]) -> Group:
    first, noun, *last = parts
    moves = carried(tree, top, first, "outer")
    governed = next(filter(None, (complement(tree, part) for part in (top, *parts))), None)
    if governed is None or governed in parts:
        return Group(shaped(parts, "chain"), moves)
    labels = {noun: tree.labels[governed]}
    attribute = tree.scheme.labels.get("attribute")
    bearer = last[0] if last else governed
    if tree.plays("transparent")[top]:
        labels |= dict.fromkeys(last, tree.labels[top])
        bearer = governed
    if tree.plays("coordinator")[governed] or tree.plays("transparent")[governed]:
        del labels[noun]  # The function stands further down, and stays there.
    elif attribute:
        labels[bearer] = attribute
    return Group(shaped([*parts, governed], "chain"), moves, labels)


def _as_dependents(tree: Tree, top: int, parts: list[int]) -> Group:
    first, noun, *last = parts
    governed = tree.heads[top]
    heads = {noun: TOP, first: noun, governed: noun} | dict.fromkeys(last, governed)
    labels = dict.fromkeys([first, *last], tree.labels[top])
    if attribute := tree.scheme.labels.get("attribute"):
        labels[governed] = attribute
    return Group(heads, carried(tree, governed, noun, "outer"), labels)


@dataclass(frozen=True)
class CompoundPrepositionFlat(Regrouping):
    """All parts of any compound preposition on one level."""

    needs = NEEDS

    def groups(self, tree: Tree) -> Iterator[Group]:
        for top, parts in compound_prepositions(tree):
            if _governs(tree):
                moves = {child: parts[0] for part in parts for child in tree.children[part]}
                yield reshape(tree, parts, "first")._replace(moves=moves)
            else:
                yield Group(shaped([tree.heads[top], *parts], "first"))
