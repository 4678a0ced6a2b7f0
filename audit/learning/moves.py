"""A fix as a move in the annotated tree, so that it can be tried on other words."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from rehang.audit.corpus import NONE, CodedCorpus, Ints
from rehang.audit.detectors.surroundings import Shape

_NEAREST = (-3, -2, -1, 1, 2, 3)


class Move(IntEnum):
    STAY = 0
    SINK = 1
    """Under one of its own dependents, which takes its place."""
    UP = 2
    RISE = 3
    """Into the place of its head, which goes under it."""
    TO_SIBLING = 4
    UP_TWICE = 5
    TO_NEIGHBOUR = 6
    OTHER = 7


def move_of(corpus: CodedCorpus, words: Ints, heads: Ints) -> Ints:
    """An arc alone tells a `RISE` only where it makes a new root."""
    old = corpus.head[words]
    grandparent = corpus.above(old)
    tests = {
        Move.STAY: heads == old,
        Move.SINK: corpus.above(heads) == words,
        Move.RISE: (heads == grandparent) & (heads == NONE) & corpus.single_root,
        Move.UP: heads == grandparent,
        Move.TO_SIBLING: (heads != NONE) & (corpus.head[heads] == old),
        Move.UP_TWICE: heads == corpus.above(grandparent),
        Move.TO_NEIGHBOUR: (heads != NONE) & (abs(heads - words) == 1),
    }
    return np.select(list(tests.values()), list(tests), Move.OTHER)


def heads_after(shape: Shape, words: Ints, moves: Ints) -> tuple[Ints, Ints]:
    """The heads that each move may lead to, as pairs of an index into `words` and a head."""
    indices, heads = [], []
    for move in Move:
        at = np.flatnonzero(moves == move)
        for found in _targets(shape, words[at], move):
            is_there = move_of(shape.corpus, words[at], found) == move
            if move == Move.RISE:
                is_there = found != shape.corpus.head[words[at]]
            indices.append(at[is_there])
            heads.append(found[is_there])
    return np.concatenate(indices), np.concatenate(heads)


def _targets(shape: Shape, words: Ints, move: Move) -> list[Ints]:
    corpus = shape.corpus
    old = corpus.head[words]
    match move:
        case Move.STAY:
            return [old]
        case Move.SINK:
            return [shape.dependent(words, words, step) for step in _NEAREST]
        case Move.UP | Move.RISE:
            return [corpus.above(old)]
        case Move.TO_SIBLING:
            return [shape.dependent(old, words, step) for step in _NEAREST]
        case Move.UP_TWICE:
            return [corpus.above(corpus.above(old))]
        case Move.TO_NEIGHBOUR:
            return [corpus.beside(words, step) for step in (-1, 1)]
    return []
