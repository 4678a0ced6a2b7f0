"""The four styles of coordination (Nilsson, Nivre and Hall 2006).

    conjunction    and(A, ",", B, C)
    chain          A(B(",", C(and))), and from Prague trees A(B(",", and(C)))
    first          A(B(","), C(and))
    last           C(A, B(","), and)

Prague labels stay on their words. Separators go to the next conjunct and shared modifiers to the
top one, with marks.
"""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rehang.transforms.builtin.phrases import above_transparent, by_head
from rehang.transforms.regrouping import TOP, Group, Regrouping
from rehang.transforms.shapes import Shape, carried, reshape, shaped
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme

NEEDS = ("style.coordination", "words.conjunct")


def headed_by_conjunction(tree: Tree) -> dict[int, list[int]]:
    """Each conjunction with its conjuncts, or the prepositions that stand above them."""
    conjuncts = tree.words("conjunct")
    if not conjuncts:
        return {}
    coordinator = tree.plays("coordinator")
    tops = {w if coordinator[tree.heads[w]] else above_transparent(tree, w) for w in conjuncts}
    return {head: words for head, words in by_head(tree, sorted(tops)).items() if coordinator[head]}


def headed_by_conjunct(tree: Tree) -> list[list[int]]:
    """The conjuncts of each coordination, in word order; of two with one head, the inner first."""
    under = by_head(tree, tree.words("conjunct"))
    if tree.scheme.style["coordination"] != "chain":
        return [sorted([head, *words]) for head, words in under.items()]
    # In a chain, a conjunct's last dependent carries it on, and the others start inner chains.
    found: list[list[int]] = []
    links = {word for words in under.values() for word in words}
    for head, words in under.items():
        for word in words[:-1] if head in links else words:
            chain = [head, word]
            while chain[-1] in under:
                chain.append(under[chain[-1]][-1])
            found += map(sorted, _unnested(tree, chain))
    return found


def _unnested(tree: Tree, chain: list[int]) -> list[list[int]]:
    """The coordinations of one chain, the inner ones first. SUD marks their links `@emb`."""
    nested = tree.plays("nested_conjunct")
    members = [[chain[0]]]
    for word in chain[1:]:
        if nested[word]:
            members[-1].append(word)
        else:
            members.append([word])
    outer = [inner[0] for inner in members]
    return [conjuncts for conjuncts in (*members, outer) if len(conjuncts) > 1]


def _with_outer_links(tree: Tree, group: Group, coordinations: list[list[int]]) -> Group:
    """What ties an inner coordination into its chain, before and after, passes to its top."""
    nested = tree.plays("nested_conjunct")
    if True not in nested:
        return group
    top = next(word for word, head in group.heads.items() if head == TOP)
    links = [
        word
        for conjuncts in coordinations
        for word in conjuncts[1:]
        if (head := tree.heads[word]) not in conjuncts
        and nested[head]
        and head in group.heads
        and word not in group.heads
    ]
    first = min(group.heads)
    if tree.plays("conjunct")[first] and any(nested[word] for word in group.heads if word > first):
        joining = (w for w in tree.children[first] if w < first)
        links += [w for w in joining if tree.plays("coordinator")[w] or separates(tree, w)]
    return group._replace(moves={**group.moves, **dict.fromkeys(links, top)})


def separates(tree: Tree, word: int) -> bool:
    return tree.plays("separator")[word] or tree.plays("punctuation")[word]


def hosts(tree: Tree, conjunction: int, conjuncts: list[int]) -> dict[int, int]:
    """The conjunct beside a conjunction, and beside each of its other dependents.

    A separator leans on the next conjunct, and so does all that stands after it.
    """
    found = {}
    opened = 0
    for word in sorted({conjunction, *tree.children[conjunction]}.difference(conjuncts)):
        before = bisect(conjuncts, word)
        if word == conjunction or separates(tree, word):
            opened = before
        found[word] = conjuncts[min(max(opened, before - 1), len(conjuncts) - 1)]
    return found


def _below_conjuncts(tree: Tree, conjunction: int, conjuncts: list[int], shape: Shape) -> Group:
    moves = hosts(tree, conjunction, conjuncts)
    heads = shaped(conjuncts, shape) | {conjunction: moves.pop(conjunction)}
    # On the top conjunct, a modifier beyond all the others is seen to be shared.
    top = conjuncts[-1 if shape == "last" else 0]
    for word in moves:
        if not (conjuncts[0] < word < conjuncts[-1] and separates(tree, word)):
            moves[word] = top
    return Group(heads, moves, keep_labels=True)


def _below_conjunction(tree: Tree, conjuncts: list[int]) -> Group | None:
    """The last conjunction between the conjuncts, or else the last punctuation, goes on top."""
    top = tree.top_of(conjuncts)
    coordinator, punctuation = tree.plays("coordinator"), tree.plays("punctuation")
    style = tree.scheme.style
    may_follow = style["coordination"] == "last" or style.get("coordinator") == "first"
    separators = [
        child
        for word in conjuncts
        for child in tree.children[word]
        if (coordinator[child] or punctuation[child])
        and conjuncts[0] < child < conjuncts[-1]
        and (child < word or may_follow)
    ]
    if not separators:
        return None
    conjunction = max(separators, key=lambda word: (coordinator[word], word))
    beyond = (
        w for w in carried(tree, top, conjunction, "outer") if not conjuncts[0] < w < conjuncts[-1]
    )
    moves = dict.fromkeys([*separators, *beyond], conjunction)
    heads = dict.fromkeys(conjuncts, conjunction) | {conjunction: TOP}
    other = next(word for word in conjuncts if word != top)
    return Group(heads, moves, {top: tree.labels[other]})


@dataclass(frozen=True)
class Coordination(Regrouping):
    style: Shape | Literal["conjunction"] = "chain"

    def lacks(self, scheme: Scheme) -> list[str]:
        has_conjunction_on_top = "conjunction" in (self.style, scheme.style.get("coordination"))
        return scheme.lacks(*NEEDS, *(["words.coordinator"] if has_conjunction_on_top else []))

    def groups(self, tree: Tree) -> Iterator[Group]:
        source = tree.scheme.style["coordination"]
        if self.style == source:
            return
        if source == "conjunction" and self.style != "conjunction":
            for conjunction, conjuncts in headed_by_conjunction(tree).items():
                yield _below_conjuncts(tree, conjunction, conjuncts, self.style)
            return
        coordinations = headed_by_conjunct(tree)
        for conjuncts in coordinations:
            if self.style == "conjunction":
                group = _below_conjunction(tree, conjuncts)
            else:
                group = reshape(tree, conjuncts, self.style, "outer")
            if group:
                yield _with_outer_links(tree, group, coordinations)
