"""*atd.*, *apod.* and *etc.* treated one way (Zeman, section 4.3).

Where a conjunction heads a coordination, the abbreviation always does, as the Prague guidelines
ask: ","(A, B, atd) becomes atd(A, ",", B). Elsewhere it is always the last conjunct.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.coordination import NEEDS, headed_by_conjunct
from rehang.transforms.builtin.phrases import conjunctions_head
from rehang.transforms.regrouping import TOP, Group, Regrouping
from rehang.transforms.shapes import carried
from rehang.transforms.tree import Tree
from rehang.treebank.sentence import ROOT


@dataclass(frozen=True)
class EtcCoordination(Regrouping):
    needs = (*NEEDS, "words.etc")

    def groups(self, tree: Tree) -> Iterator[Group]:
        plan = _as_conjunction if conjunctions_head(tree) else _as_last_conjunct
        return filter(None, (plan(tree, word) for word in tree.words("etc")))


def _as_conjunction(tree: Tree, word: int) -> Group | None:
    coordinator = tree.plays("coordinator")
    conjunction = head = tree.heads[word]
    if not coordinator[head] and tree.plays("conjunct")[head]:
        conjunction = tree.heads[head]
    if coordinator[word] or not coordinator[conjunction]:
        return None
    label = tree.scheme.labels.get("separator") if tree.plays("punctuation")[conjunction] else None
    return Group(
        {word: TOP, head: word, conjunction: word},
        carried(tree, conjunction, word, "all"),
        {conjunction: label} if label else {},
    )


def _as_last_conjunct(tree: Tree, word: int) -> Group | None:
    head, style = tree.heads[word], tree.scheme.style["coordination"]
    if head == ROOT or head > word:
        return None
    around = [conjuncts for conjuncts in headed_by_conjunct(tree) if head in conjuncts]
    before = [w for w in (around[-1] if around else [head]) if w < word]
    heads = {w: tree.heads[w] if tree.heads[w] in before else TOP for w in before}
    if list(heads.values()).count(TOP) > 1:
        return None
    heads[word] = before[0 if style == "first" else -1]
    label = None if tree.plays("conjunct")[word] else tree.scheme.labels.get("conjunct")
    return Group(heads, labels={word: label} if label else {})
