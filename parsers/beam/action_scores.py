"""Scores the actions of parser states: reads their atoms, hashes features, and sums weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam.encoding import COLUMNS, NOBODY, Hashes, Indices
from rehang.parsers.beam.templates import MEASURES, PLACES, SEED, Templates
from rehang.parsers.beam.transitions import (
    ACTIONS,
    BELOW,
    EMPTY,
    FIRST,
    HELD,
    HELD_REST,
    HELD_TREE,
    IDLE,
    LAST,
    LEFT1,
    LEFT_SET,
    NEXT,
    RIGHT1,
    VALENCY,
    WORD,
)
from rehang.parsers.beam.vectors import LANES, aligned_zeros, hash_lanes, prefetch, sum_scores
from rehang.parsers.compiling import as_int, inlined

Weights = NDArray[np.int16]
UNIT = 32
"""Weights are fixed-point numbers, and this is their 1."""

S0, S1, S2, B0, B1, B2 = map(PLACES.index, ("s0", "s1", "s2", "b0", "b1", "b2"))
S0_PARTS, S1_PARTS, S2_LEFT, S2_RIGHT = map(PLACES.index, ("s0l", "s1l", "s2l", "s2r"))
BEFORE, AFTER, OUTSIDE = (PLACES.index(f"s0{x}") - S0_PARTS for x in ("before", "after", "outside"))
DISTANCE, GAP, VERBS, MARKS, IS_HELD = map(
    MEASURES.index, ("distance", "gap", "verbs", "marks", "held")
)
AGREE, AGREE_NEXT, AGREE_BELOW = map(MEASURES.index, ("agree", "agree_next", "agree_below"))
S0_MEASURES, S1_MEASURES = map(MEASURES.index, ("s0lefts", "s1lefts"))
MEASURE_COUNT = len(MEASURES)
INFLECTION, VERBS_SO_FAR, MARKS_SO_FAR = map(COLUMNS.index, ("inflection", "verbs", "marks"))

_DISTANCES = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, *[7] * 6, *[8] * 9, 9], np.uint32)


class Scorer(NamedTuple):
    """Weights, words, and room to work in. Each state that is scored has a lane."""

    weights: Weights
    shift: int
    """Turns a 32-bit hash into a row of `weights`."""
    lookups: Hashes
    templates: Hashes
    used: int
    """How many of the templates count. Training leaves the rest out, and shuffles them."""
    views: Hashes
    places: Hashes
    atoms: Hashes
    features: Hashes
    scores: Indices


def new_scorer(weights: Weights, templates: Templates, views: Hashes) -> Scorer:
    return Scorer(
        weights,
        33 - len(weights).bit_length(),
        templates.lookups,
        templates.atoms.copy(),
        len(templates.atoms),
        views,
        places=np.zeros(len(PLACES), np.uint32),
        atoms=aligned_zeros((MEASURE_COUNT + len(templates.lookups), LANES), np.uint32),
        features=aligned_zeros((len(templates.atoms), LANES), np.uint32),
        scores=np.zeros((LANES, IDLE + 1), np.int32),
    )


@inlined
def _describe_subtree(scorer: Scorer, states: Indices, state: int, lane: int, second: bool) -> None:
    places, first = scorer.places, S1_PARTS if second else S0_PARTS
    for field in range(LEFT1, LAST + 1):
        places[first + field - LEFT1] = states[state, field]
    places[first + BEFORE] = states[state, WORD] - 1
    places[first + AFTER] = states[state, WORD] + 1
    places[first + OUTSIDE] = states[state, FIRST] - 1
    measures = S1_MEASURES if second else S0_MEASURES
    for field in range(LEFT_SET, VALENCY + 1):
        scorer.atoms[measures + field - LEFT_SET, lane] = states[state, field]


@inlined
def _find_buffer(places: Hashes, states: Indices, state: int, end: int) -> None:
    held, word = states[state, HELD], states[state, NEXT]
    for place in range(B0, B2 + 1):
        if held == EMPTY:
            places[place] = min(word, end)
            word += 1
        else:
            places[place] = states[states[held, HELD_TREE], WORD]
            held = states[held, HELD_REST]


@inlined
def _nonzero_bytes(number: int) -> int:
    """The top bit of each byte that is not zero."""
    carried_up = (number & 0x7F7F7F7F) + 0x7F7F7F7F
    return (carried_up | number) & 0x80808080


@inlined
def _agreement(these: int, those: int) -> int:
    """For each category in two words' `inflection`: absent from either, the same, or different."""
    shared = _nonzero_bytes(these) & _nonzero_bytes(those)
    different = shared & _nonzero_bytes(these ^ those)
    return (shared >> 7) | (different >> 6)


@inlined
def _distance(start: int, end: int) -> int:
    bucket = as_int(_DISTANCES[min(abs(end - start), len(_DISTANCES) - 1)])
    return -bucket if end < start else bucket


@inlined
def _measure(atoms: Hashes, lane: int, places: Hashes, table: Hashes) -> None:
    top, following = as_int(places[S0]), as_int(places[B0])
    second = top if places[S1] == NOBODY else as_int(places[S1])
    atoms[DISTANCE, lane], atoms[GAP, lane] = _distance(second, top), _distance(top, following)
    atoms[VERBS, lane] = min(table[top - 1, VERBS_SO_FAR] - table[second, VERBS_SO_FAR], 2)
    atoms[MARKS, lane] = min(table[top - 1, MARKS_SO_FAR] - table[second, MARKS_SO_FAR], 3)
    inflection = table[top, INFLECTION]
    atoms[AGREE, lane] = _agreement(inflection, table[places[S1], INFLECTION])
    atoms[AGREE_NEXT, lane] = _agreement(inflection, table[following, INFLECTION])
    atoms[AGREE_BELOW, lane] = _agreement(inflection, table[places[S2], INFLECTION])


@inlined
def describe(scorer: Scorer, states: Indices, state: int, end: int, view: int, lane: int) -> None:
    """Fill one lane of the atoms. `end` is the row after the sentence."""
    places, atoms, lookups, table = scorer.places, scorer.atoms, scorer.lookups, scorer.views[view]
    second = states[state, BELOW]
    third = states[second, BELOW]
    places[S0], places[S1] = states[state, WORD], states[second, WORD]
    places[S2] = states[third, WORD]
    places[S2_LEFT], places[S2_RIGHT] = states[third, LEFT1], states[third, RIGHT1]
    _find_buffer(places, states, state, end)
    _describe_subtree(scorer, states, state, lane, False)
    _describe_subtree(scorer, states, second, lane, True)
    _measure(atoms, lane, places, table)
    atoms[IS_HELD, lane] = states[state, HELD] != EMPTY
    for n in range(len(lookups)):
        atoms[MEASURE_COUNT + n, lane] = table[places[lookups[n, 0]], lookups[n, 1]]


@inlined
def hash_features(scorer: Scorer) -> None:
    """Turn the atoms of all lanes into rows of the weights."""
    parts = scorer.templates
    for n in range(scorer.used):
        a, b, c, d = parts[n, 0], parts[n, 1], parts[n, 2], parts[n, 3]
        hash_lanes(scorer.features, n, scorer.atoms, a, b, c, d, parts[n, SEED], scorer.shift)


@inlined
def score_states(scorer: Scorer, states: Indices, first: int, lanes: int, end: int) -> None:
    """Fill `scores` for the states from `first` on, summing over the views."""
    for view in range(len(scorer.views)):
        for lane in range(lanes):
            describe(scorer, states, first + lane, end, view, lane)
        hash_features(scorer)
        for lane in range(lanes):  # Most rows are far away in memory, so ask for all at once.
            for n in range(scorer.used):
                prefetch(scorer.weights, scorer.features[n, lane])
        for lane in range(lanes):
            sums = sum_scores(scorer.weights, scorer.features, lane, scorer.used)
            for action in range(ACTIONS):
                scorer.scores[lane, action] = (
                    sums[action] + (view > 0) * scorer.scores[lane, action]
                )
