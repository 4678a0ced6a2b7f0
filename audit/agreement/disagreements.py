"""Where two annotators differ, in pieces that can be settled one by one, and their patterns."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rehang.audit.agreement.overlap import MISSING, Overlap
from rehang.treebank.arrays import NOWHERE, ON_ROOT, Indices, Mask

Pair = tuple[int, int]


class Pattern(NamedTuple):
    kind: str
    """`label`, `head`, `head and label`, or `direction`: which of two words is above the other."""
    sides: tuple[str, str]
    """The two analyses, sorted. They are the same text where, say, both chose some verb."""

    @property
    def is_sided(self) -> bool:
        return self.sides[0] != self.sides[1]

    def worded(self) -> list[str]:
        """Where the sides read the same, the second says how it differs."""
        one, other = self.sides
        if not self.is_sided and self.kind == "direction":
            other = "the reverse"
        elif not self.is_sided:
            other = other.replace(" of ", " of another ").replace(" a word", " word")
        return [one, other]


class Disagreement(NamedTuple):
    annotators: Pair
    """In the order of the pattern's sides."""
    sentence: int
    words: tuple[int, ...]
    """By index among all the words. The first is the one that the pattern speaks of."""
    pattern: Pattern


def disagreements(overlap: Overlap, pair: Pair) -> Iterator[Disagreement]:
    """Any choice among them, each taken whole from one side, leaves no cycle."""
    parent, label = overlap.parent[list(pair)], overlap.label[list(pair)]
    is_moved = (parent[0] != parent[1]) & np.all(parent != NOWHERE, axis=0)
    is_relabelled = (label[0] != label[1]) & np.all(label != MISSING, axis=0)
    knot = _knots(parent, is_moved)
    # A dependent that passes from one word of a knot to another goes with the knot.
    above = np.where(parent >= 0, knot[parent], -1)
    follows = is_moved & (knot < 0) & (above[0] == above[1]) & (above[0] >= 0)
    knots: dict[int, list[int]] = defaultdict(list)
    for word in np.flatnonzero(is_moved | is_relabelled).tolist():
        if knot[word] >= 0 or follows[word]:
            knots[above[0, word] if follows[word] else knot[word]].append(word)
        elif is_moved[word]:
            kind = "head and label" if is_relabelled[word] else "head"
            yield _described(overlap, pair, kind, [word], (word, word))
        else:
            yield _described(overlap, pair, "label", [word], (word, word))
    for number, words in knots.items():
        core = [word for word in words if knot[word] == number]
        one, other = (next((w for w in core if side[w] != number), core[0]) for side in above)
        # Each side tells where it puts the word that the other has on top.
        yield _described(overlap, pair, "direction", words, (other, one))


def _knots(parent: Indices, is_moved: Mask) -> Indices:
    """A number for each set of moved words whose heads, if mixed, could form a cycle; else -1."""
    size, has_head = parent.shape[1], parent >= 0
    arcs = np.nonzero(has_head)[1], parent[has_head]
    graph = coo_array((np.ones(len(arcs[0])), arcs), shape=(size, size))
    _, component = connected_components(graph, connection="strong")
    moved = np.bincount(component, is_moved)
    return np.where(is_moved & (moved[component] > 1), component, -1)


def _described(
    overlap: Overlap, pair: Pair, kind: str, words: list[int], subjects: Pair
) -> Disagreement:
    sides = zip(pair, subjects, strict=True)
    texts, rows, leads = zip(
        *sorted((_analysis(overlap, row, word, kind), row, word) for row, word in sides),
        strict=True,
    )
    ordered = tuple(dict.fromkeys([leads[0], *words]))
    return Disagreement(rows, int(overlap.text.sentence[words[0]]), ordered, Pattern(kind, texts))


def _analysis(overlap: Overlap, row: int, word: int, kind: str) -> str:
    code, head = overlap.label[row, word], overlap.parent[row, word]
    label = "unlabelled" if code == MISSING else overlap.labels.values[code]
    if kind == "label" or head == ON_ROOT:
        return label
    tags = overlap.words[row].column["upos"]
    tag = tags.values[tags.codes[head]]
    if tag == "_" and overlap.label[row, head] != MISSING:
        tag = overlap.scheme.relation(overlap.labels.values[overlap.label[row, head]])
    # The part of speech of a comma's head says little, and would split one pattern into dozens.
    return f"{label} of {'a word' if tag == '_' or overlap.is_punctuation[word] else tag}"


class Ranked(NamedTuple):
    pattern: Pattern
    cases: list[Disagreement]
    """One for each place, however many pairs of annotators differ there."""
    taken: Counter[tuple[int, int]]
    """By annotator and side, the number of cases."""


def ranked_patterns(found: Iterable[Disagreement]) -> list[Ranked]:
    """The most frequent first."""
    cases: dict[Pattern, dict[frozenset[int], Disagreement]] = defaultdict(dict)
    stands: dict[Pattern, set[tuple[frozenset[int], int, int]]] = defaultdict(set)
    for one in found:
        place = frozenset(one.words)
        cases[one.pattern].setdefault(place, one)
        stands[one.pattern] |= {(place, row, side) for side, row in enumerate(one.annotators)}
    return [
        Ranked(pattern, list(cases[pattern].values()), Counter(s[1:] for s in stands[pattern]))
        for pattern in sorted(cases, key=lambda pattern: (-len(cases[pattern]), pattern))
    ]
