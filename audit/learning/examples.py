"""The answers as arrays over the audited words, for the models to learn from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rehang.audit.corpus import NONE, Flags, Ints
from rehang.audit.evidence import Evidence
from rehang.audit.learning.answers import Answer
from rehang.audit.learning.moves import Move, move_of
from rehang.treebank.sentence import ROOT
from rehang.treebank.speed import Memo


class Labels:
    """The treebank's labels and relations by number, then those that answers bring in."""

    def __init__(self, evidence: Evidence) -> None:
        corpus, self._relation = evidence.corpus, evidence.conventions.scheme.relation
        self.names, self._relation_of = list(corpus.label_names), corpus.relation_of.tolist()
        self.number = Memo[str, int](self._added)
        self.number.update((name, number) for number, name in enumerate(self.names))

    def _added(self, label: str) -> int:
        known = dict(zip(map(self._relation, self.names), self._relation_of, strict=True))
        self._relation_of.append(known.get(self._relation(label), max(self._relation_of) + 1))
        self.names.append(label)
        return len(self.names) - 1

    @property
    def relation_of(self) -> Ints:
        return np.array(self._relation_of)


@dataclass(frozen=True)
class Examples:
    """What there is to learn from: for each answer its word, and the arc that this should have."""

    word: Ints
    wrong: Flags
    head: Ints
    label: Ints
    move: Ints
    labels: Labels
    changed_by: Ints
    """For each word of the treebank, and the root: the word whose answer changes it, or `NONE`."""
    successor: Ints
    """For each word of the treebank, and the root: the dependent that took its place, or `NONE`."""
    swaps: list[tuple[int, str, int, str]]
    """The word that sank and the one that rose, each with its new label."""

    @classmethod
    def of(cls, evidence: Evidence, answers: Iterable[Answer]) -> Examples:
        corpus, labels = evidence.corpus, Labels(evidence)
        changed_by, successor = np.full((2, len(corpus) + 1), NONE)
        rows, arcs = [], {}
        for answer in (answer for answer in answers if answer.teaches):
            before = int(corpus.starts[answer.sentence]) - 1
            for word, head, label in answer.arcs:
                arcs[before + word] = NONE if head == ROOT else before + head, label
                changed_by[before + word] = before + answer.word
            word = before + answer.word
            if answer.arcs:
                rows.append((word, True, arcs[word][0], labels.number[arcs[word][1]]))
            else:
                rows.append((word, False, corpus.head[word], corpus.label[word]))
        swaps = []
        for sank, rose in _swaps(evidence, arcs):
            successor[sank] = rose
            if sank in arcs and rose in arcs:
                swaps.append((sank, arcs[sank][1], rose, arcs[rose][1]))
        words, wrong, heads, numbers = np.array(rows, dtype=int).reshape(-1, 4).T
        moves = move_of(corpus, words, heads)
        moves[(moves == Move.UP) & (successor[corpus.head[words]] == words)] = Move.RISE
        return cls(words, wrong > 0, heads, numbers, moves, labels, changed_by, successor, swaps)


def _swaps(evidence: Evidence, arcs: dict[int, tuple[int, str]]) -> Iterator[tuple[int, int]]:
    corpus = evidence.corpus
    words, heads = np.array([(w, h) for w, (h, _) in arcs.items()], dtype=int).reshape(-1, 2).T
    for word, head, move in np.c_[words, heads, move_of(corpus, words, heads)].tolist():
        if move == Move.SINK:
            yield word, head
        elif move == Move.RISE and corpus.head[word] not in arcs:
            yield int(corpus.head[word]), word
