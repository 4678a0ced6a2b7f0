"""Prague coordination as Mel'čuk's chain, with the conjunction as a link of it.

    and(A, ",", B, C)    A(B(",", and(C)))
    or(and(A, B), C)     A(and(B), or(C))
    or(A, and(B, C))     A(or(B(and(C))))

The shape alone tells how coordinations nest, so a parser's search decides that, and the marks are
easy ones:

    k    the conjunction, which keeps its last conjunct and all that follows it
    g    a conjunct between the first and the last
    s    a separator or shared modifier that waits on such a conjunct
    m    a shared modifier on the first conjunct; `m2` if it is shared by the next coordination out
    u    a conjunction with one conjunct; `u1` if one more coordination on that word is outside it
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from rehang.transforms.builtin.coordination import Coordination, headed_by_conjunction, hosts
from rehang.transforms.builtin.phrases import conjunctions_head
from rehang.transforms.regrouping import marked_tops
from rehang.transforms.tree import Tree

_MOST_LEVELS = 99
_LEVELS = {f"m{n if n > 1 else ''}": n for n in range(1, _MOST_LEVELS)}
_INSIDE = {f"u{n or ''}": n for n in range(_MOST_LEVELS)}


@dataclass(frozen=True)
class CoordinationChain(Coordination):
    """Where conjuncts head the treebank's coordinations already, the shared edit serves."""

    exact: ClassVar[bool] = False

    def find(self, tree: Tree) -> list[Any]:
        if not conjunctions_head(tree):
            return super().find(tree)
        found = list(headed_by_conjunction(tree).items())
        if len(found) > 1:
            place = {word: place for place, word in enumerate(tree.top_down())}
            found.sort(key=lambda item: -place[item[0]])
        return found

    def apply(self, tree: Tree, instances: Any) -> int:
        if not conjunctions_head(tree):
            return super().apply(tree, instances)
        stand_ins: dict[int, int] = {}
        stacks: dict[int, list[int]] = {}
        for conjunction, old in instances:
            conjuncts = sorted(stand_ins.get(word, word) for word in old)
            stand_ins[conjunction] = conjuncts[0]
            _chain(tree, conjunction, conjuncts, stacks.setdefault(conjuncts[0], []))
        return len(instances)

    def undo(self, tree: Tree) -> None:
        if not conjunctions_head(tree):
            return super().undo(tree)
        for top in marked_tops(tree):
            _unchain_all(tree, top)


def _chain(tree: Tree, conjunction: int, conjuncts: list[int], inner: list[int]) -> None:
    """`inner` lists the conjunctions of the coordinations that the first conjunct heads so far."""
    first, marks = conjuncts[0], tree.marks
    links = conjuncts[:-1] or conjuncts
    if len(conjuncts) > 1:
        for word in inner:
            if marks[word] in _INSIDE:
                marks[word] = f"u{_INSIDE[marks[word]] + 1}"
    inner.append(conjunction)
    shared = f"m{len(inner)}" if len(inner) > 1 else "m"
    for word, host in hosts(tree, conjunction, conjuncts).items():
        if host in links and word != conjunction and not _beside(word, conjunction, conjuncts):
            tree.attach(word, host)
            marks[word] = shared if host == first else "s"
    tree.attach(first, tree.heads[conjunction])
    for head, word in zip(links, [*links[1:], conjunction], strict=True):
        tree.attach(word, head)
        marks[word] = "g"
    marks[conjunction] = "k" if len(conjuncts) > 1 else "u"


def _beside(word: int, conjunction: int, conjuncts: list[int]) -> bool:
    """Whether it is a quotation mark or the like before a conjunction with one conjunct."""
    return len(conjuncts) == 1 and word == conjunction - 1 and conjunction < conjuncts[0]


def _unchain_all(tree: Tree, first: int) -> None:
    """Undo the coordinations that start at a word, from the innermost out."""
    marks = {
        word: tree.marks.pop(word) for word in sorted(tree.children[first]) if word in tree.marks
    }
    starts = _links(marks, marks)
    chains = len(starts)
    lone = [word for word, mark in marks.items() if mark in _INSIDE]
    for word in sorted(lone, key=lambda word: (_INSIDE[marks[word]], -abs(word - first))):
        starts.insert(max(chains - _INSIDE[marks[word]], 0), word)
    tops = [first]
    for start in starts:
        tops.append(_unchain(tree, tops[-1], start, marks[start]))
    for word, mark in marks.items():
        if mark in _LEVELS:
            tree.attach(word, tops[min(_LEVELS[mark], len(starts))])


def _links(words: Iterable[int], marks: dict[int, str]) -> list[int]:
    return sorted(word for word in words if marks.get(word) in ("g", "k"))


def _unchain(tree: Tree, first: int, link: int, mark: str) -> int:
    """Follow one chain to its conjunction, hang all on that, and give the new top."""
    members, separators = [first], []
    while mark == "g":
        members.append(link)
        waiting = [word for word in sorted(tree.children[link]) if tree.marks.get(word) == "s"]
        separators += waiting
        for word in waiting:
            del tree.marks[word]
        if following := _links(tree.children[link], tree.marks):
            link = following[-1]  # Any others start coordinations within this conjunct.
            mark = tree.marks.pop(link)
        elif separators:
            link, mark = separators.pop(), "k"  # The parser named no conjunction.
        else:
            return first
    tree.attach(link, tree.heads[first])
    for word in (*members, *separators):
        tree.attach(word, link)
    return link
