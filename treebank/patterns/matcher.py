"""Finding the matches of a request in a sentence, by binding one node after another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from rehang.treebank.errors import RehangError
from rehang.treebank.patterns.request import SHARES_WORD, Block, Holds, Relation, Request
from rehang.treebank.patterns.word_tests import CONTEXT, AllOf, Read, WordTest
from rehang.treebank.sentence import ROOT, Sentence

TRIES = 100_000
TRIES_PER_PAIR = 20
MOST_TRIES = 5_000_000
"""A sentence allows `TRIES`, and `TRIES_PER_PAIR` for each pair of its words, up to this."""

Match = tuple[int, ...]
"""The number of each node's word, in the order of `Request.names`. 0 is the anchor."""


class _Step(NamedTuple):
    """Binds one node. Nodes are known by their slots in the list of bound words."""

    slot: int
    test: WordTest
    reach: Reach | None
    """How to get from the word in `origin` to the candidates. None tries every word."""
    origin: int
    others: tuple[int, ...]
    """The slots whose words it must not take."""
    checks: tuple[tuple[Holds, int, int], ...]


class _Search:
    """The work on one sentence."""

    def __init__(self, sentence: Sentence, slots: int) -> None:
        self.sentence, self.length = sentence, len(sentence.forms)
        self.bound = [ROOT] * slots
        self.tries_left = min(TRIES + TRIES_PER_PAIR * self.length**2, MOST_TRIES)
        self._passed: dict[WordTest, list[bool]] = {}

    def passed(self, test: WordTest) -> list[bool]:
        """By word number."""
        if test not in self._passed:
            self._passed[test] = [test.on_anchor, *test.passed(self.sentence)]
        return self._passed[test]

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for word, head in enumerate(self.sentence.heads, 1):
            children.setdefault(head, []).append(word)
        return children

    def itself(self, word: int) -> Sequence[int]:
        return (word,)

    def dependents(self, word: int) -> Sequence[int]:
        return self._children.get(word, ())

    def head(self, word: int) -> Sequence[int]:
        return self._if_inside(self.sentence.heads[word - 1]) if word else ()

    def next(self, word: int) -> Sequence[int]:
        return self._if_inside(word + 1)

    def previous(self, word: int) -> Sequence[int]:
        return self._if_inside(word - 1)

    def _if_inside(self, word: int) -> Sequence[int]:
        return (word,) if ROOT <= word <= self.length else ()

    def bindings(self, steps: Sequence[_Step], depth: int = 0) -> Iterator[bool]:
        """Yields whenever `bound` holds a way to take all the steps."""
        slot, test, reach, origin, others, checks = steps[depth]
        bound, passed = self.bound, self.passed(test)
        words = reach(self, bound[origin]) if reach else list(compress(count(), passed))
        self.tries_left -= len(words)
        if self.tries_left < 0:
            raise _explosion(self.sentence)
        taken = [bound[other] for other in others]
        for word in words:
            if passed[word] and word not in taken:
                bound[slot] = word
                for holds, first, second in checks:
                    if not holds(self.sentence, bound[first], bound[second]):
                        break
                else:
                    if depth + 1 == len(steps):
                        yield True
                    else:
                        yield from self.bindings(steps, depth + 1)


Reach = Callable[[_Search, int], Sequence[int]]

_WAYS: dict[tuple[str, bool], Reach] = {
    ("edge", False): _Search.head,
    ("next", False): _Search.previous,
    ("next", True): _Search.next,
    ("edge", True): _Search.dependents,
}
"""By a relation's kind and whether its first node is the bound one. The narrowest come first."""


def _explosion(sentence: Sentence) -> RehangError:
    name = sentence.id or f"'{' '.join(sentence.forms[:6])} ...'"
    return RehangError(
        f"The pattern's matches explode: its nodes can be placed in too many ways on the "
        f"{len(sentence):,} words of sentence {name}. Tie the nodes together with edges or "
        "with <, give them features, or move those that need only exist into a `with` block."
    )


def _plan(block: Block, given: Sequence[str] = ()) -> list[_Step]:
    """Steps for a block, where the `given` nodes are bound already and hold the first slots."""
    slots = {name: slot for slot, name in enumerate(dict.fromkeys([*given, *block.nodes]))}
    named = {*block.nodes, *(name for relation in block.relations for name in relation[:2])}
    waiting, relations = [name for name in slots if name in named], list(block.relations)
    bound, steps = list(given), list[_Step]()
    while waiting:
        name, reach, origin = _next_node(block, waiting, bound)
        waiting.remove(name)
        is_apart = name not in bound and not name.endswith(SHARES_WORD)
        others = tuple(slots[one] for one in bound if is_apart and not one.endswith(SHARES_WORD))
        bound.append(name)
        due = [r for r in relations if r.first in bound and r.second in bound]
        relations = [r for r in relations if r not in due]
        checks = tuple((r.holds, slots[r.first], slots[r.second]) for r in due)
        test = AllOf.of(block.nodes.get(name, []))
        if checks or block.nodes.get(name) or name not in given or not (waiting or steps):
            steps.append(_Step(slots[name], test, reach, slots[origin], others, checks))
    return steps


def _next_node(
    block: Block, waiting: Sequence[str], bound: Sequence[str]
) -> tuple[str, Reach | None, str]:
    """The node with the fewest candidates, the way to them, and the node that it starts from."""
    if known := [name for name in waiting if name in bound]:
        return known[0], _Search.itself, known[0]
    for (kind, is_forward), reach in _WAYS.items():
        for relation in block.relations:
            origin, goal = _ends(relation, is_forward)
            if relation.kind == kind and origin in bound and goal not in bound:
                return goal, reach, origin
    # Of nodes that are tested as much, a dependent is the better start: it has one head.
    dependents = {relation.second for relation in block.relations if relation.kind == "edge"}
    name = max(waiting, key=lambda name: (len(block.nodes[name]), name in dependents))
    return name, None, name


def _ends(relation: Relation, is_forward: bool) -> tuple[str, str]:
    return (relation.first, relation.second) if is_forward else (relation.second, relation.first)


class Matcher:
    def __init__(self, request: Request) -> None:
        self.request, self.names = request, request.names
        self._steps = _plan(request.pattern)
        self._filters = [(_plan(block, self.names), wanted) for block, wanted in request.filters]
        further = (len(block.nodes) for block, _ in request.filters)
        self._slots = len(self.names) + max(further, default=0)

    def matches(self, sentence: Sentence) -> list[Match]:
        """All the matches, sorted."""
        search, found, size = _Search(sentence, self._slots), [], len(self.names)
        for _ in search.bindings(self._steps):
            for steps, is_wanted in self._filters:
                if any(search.bindings(steps)) != is_wanted:
                    break
            else:
                found.append(tuple(search.bound[:size]))
        return sorted(found)

    def test_for(self, name: str) -> WordTest:
        """That a word is this node in some match. A lone node needs no search."""
        request = self.request
        is_alone = len(self.names) == 1 and not request.filters and not request.pattern.relations
        return self._steps[0].test if is_alone else _InMatch(self, self.names.index(name))


class _InMatch(WordTest):
    def __init__(self, matcher: Matcher, slot: int) -> None:
        self.matcher, self.slot = matcher, slot

    def passed(self, sentence: Sentence) -> list[bool]:
        passed = [False] * (len(sentence.forms) + 1)
        for match in self.matcher.matches(sentence):
            passed[match[self.slot]] = True
        return passed[1:]

    def reads(self) -> Iterator[Read]:
        request = self.matcher.request
        yield Read(CONTEXT, False)
        for block, is_wanted in [(request.pattern, True), *request.filters]:
            for tests in block.nodes.values():
                for attribute, is_positive in AllOf(tests).reads():
                    yield Read(attribute, is_positive and is_wanted)
