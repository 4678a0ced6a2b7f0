"""The beam search, and the kernel that parses with it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam import templates, transitions, vectors, words
from rehang.parsers.beam.templates import MEASURES, PLACES, SEED, Templates
from rehang.parsers.beam.transitions import *
from rehang.parsers.beam.vectors import LANES, add_scores, hash_lanes
from rehang.parsers.beam.words import INFLECTION, NOBODY, PUNCTUATION, VERBS, Hashes, Indices, Words
from rehang.parsers.compiling import inlined, kernel

Weights = NDArray[np.int16]
Scores = NDArray[np.int64]

S0, S1, S2, S3, B0, B1, B2 = range(7)
S0_PARTS, S1_PARTS, S2_LEFT, S2_RIGHT = map(PLACES.index, ("s0l", "s1l", "s2l", "s2r"))
_, DISTANCE, GAP, VERBS_BETWEEN, MARKS_BETWEEN, AGREE, AGREE_NEXT, AGREE_BELOW, IS_HELD = range(9)
S0_MEASURES, S1_MEASURES = map(MEASURES.index, ("s0lefts", "s1lefts"))
MEASURE_COUNT = len(MEASURES)

_DISTANCES = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, *[7] * 6, *[8] * 9, 9], np.uint32)
_MOVE_BITS = 8
"""A candidate is one number: its score, then its lane and action in this many bits."""
NO_GOLD = -1


class Search(NamedTuple):
    """A model, the words to parse, and room to work in. Each state of the beam has a lane."""

    weights: Weights
    shift: int
    """Turns a 32-bit hash into a row of `weights`."""
    lookups: Hashes
    templates: Hashes
    single_root: bool
    width: int
    threshold: int
    table: Hashes
    states: Indices
    totals: Scores
    """The score of each state."""
    places: Hashes
    atoms: Hashes
    features: Hashes
    candidates: Scores
    signatures: Scores


def prepare(
    weights: Weights,
    features: Templates,
    text: Words,
    single_root: bool,
    width: int,
    threshold: int,
) -> Search:
    longest = int(text.lengths.max(initial=0))
    states = (2 * (longest + most_swaps(longest)) + 2) * (width + 1)
    return Search(
        weights,
        33 - len(weights).bit_length(),
        *features,
        single_root,
        width,
        threshold,
        text.table,
        states=np.zeros((states, FIELDS), np.int32),
        totals=np.zeros(states, np.int64),
        places=np.zeros(len(PLACES), np.uint32),
        atoms=np.zeros((MEASURE_COUNT + len(features.lookups), LANES), np.uint32),
        features=np.zeros((len(features.atoms), LANES), np.uint32),
        candidates=np.zeros(LANES * ACTIONS, np.int64),
        signatures=np.zeros(LANES, np.int64),
    )


@inlined
def _describe_subtree(search: Search, state: int, lane: int, place: int, measure: int) -> None:
    states, places = search.states, search.places
    for part in range(LAST):
        places[place + part] = states[state, LEFT1 + part]
    places[place + LAST] = states[state, WORD] - 1
    places[place + LAST + 1] = states[state, WORD] + 1
    places[place + LAST + 2] = states[state, FIRST] - 1
    for part in range(3):
        search.atoms[measure + part, lane] = states[state, LEFT_SET + part]


@inlined
def _find_buffer(search: Search, state: int, end: int) -> None:
    states = search.states
    held, word = states[state, HELD], states[state, NEXT]
    for place in range(B0, B2 + 1):
        if held == EMPTY:
            search.places[place] = min(word, end)
            word += 1
        else:
            search.places[place] = states[states[held, HELD_TREE], WORD]
            held = states[held, HELD_REST]


@inlined
def _agreement(table: Hashes, one: int, other: int) -> int:
    """For each category in which words can agree: absent, the same or different."""
    these, those, result = table[one, INFLECTION], table[other, INFLECTION], 0
    for shift in range(0, 32, 8):
        this, that = these >> shift & 255, those >> shift & 255
        result = result * 3 + ((this != 0) & (that != 0)) * (1 + (this == that))
    return result


@inlined
def _distance(start: int, end: int) -> int:
    return _DISTANCES[min(abs(end - start), len(_DISTANCES) - 1)] + 16 * (end < start)


@inlined
def describe(search: Search, state: int, lane: int, end: int) -> None:
    """Fill one lane of the atoms."""
    states, places, atoms, table = search.states, search.places, search.atoms, search.table
    second = states[state, BELOW]
    third = states[second, BELOW]
    s0, s1, s2 = states[state, WORD], states[second, WORD], states[third, WORD]
    places[S0], places[S1], places[S2], places[S3] = s0, s1, s2, states[states[third, BELOW], WORD]
    places[S2_LEFT], places[S2_RIGHT] = states[third, LEFT1], states[third, RIGHT1]
    _find_buffer(search, state, end)
    _describe_subtree(search, state, lane, S0_PARTS, S0_MEASURES)
    _describe_subtree(search, second, lane, S1_PARTS, S1_MEASURES)
    left = s0 if s1 == NOBODY else s1
    atoms[DISTANCE, lane] = _distance(left, s0)
    atoms[GAP, lane] = _distance(s0, places[B0])
    atoms[VERBS_BETWEEN, lane] = min(table[s0 - 1, VERBS] - table[left, VERBS], 2)
    atoms[MARKS_BETWEEN, lane] = min(table[s0 - 1, PUNCTUATION] - table[left, PUNCTUATION], 3)
    atoms[AGREE, lane] = _agreement(table, s0, s1)
    atoms[AGREE_NEXT, lane] = _agreement(table, s0, places[B0])
    atoms[AGREE_BELOW, lane] = _agreement(table, s0, s2)
    atoms[IS_HELD, lane] = states[state, HELD] != EMPTY
    for n in range(len(search.lookups)):
        atoms[MEASURE_COUNT + n, lane] = table[places[search.lookups[n, 0]], search.lookups[n, 1]]


@inlined
def hash_features(search: Search, count: int) -> None:
    """Turn the atoms of all lanes into rows of the weights, for the first `count` templates."""
    parts = search.templates
    for n in range(count):
        a, b, c, d = parts[n, 0], parts[n, 1], parts[n, 2], parts[n, 3]
        hash_lanes(search.features, n, search.atoms, a, b, c, d, parts[n, SEED], search.shift)


@inlined
def score_lane(search: Search, lane: int, count: int) -> int:
    """The scores of the four actions, packed."""
    packed = 0
    for n in range(count):
        packed = add_scores(search.weights, search.features[n, lane], packed)
    return packed


@inlined
def unpack(packed: int, action: int) -> int:
    return 0 if action == IDLE else packed << (48 - 16 * action) >> 48


@inlined
def offer(search: Search, offered: int, total: int, lane: int, action: int) -> int:
    """Add a candidate to those that are sorted, unless it is hopeless. Gives their new number."""
    candidates = search.candidates
    if offered and total < (candidates[0] >> _MOVE_BITS) - search.threshold:
        return offered
    candidate, slot = total << _MOVE_BITS | (LANES - 1 - lane) << 3 | (7 - action), offered
    while slot and candidates[slot - 1] < candidate:
        candidates[slot] = candidates[slot - 1]
        slot -= 1
    candidates[slot] = candidate
    return offered + 1


@inlined
def select(search: Search, offered: int, first: int, free: int) -> int:
    """Make the best candidates the next beam, in the states from `free` on. Gives its size."""
    states, size = search.states, 0
    floor = (search.candidates[0] >> _MOVE_BITS) - search.threshold
    for n in range(offered):
        candidate, new = search.candidates[n], free + size
        if size == search.width or candidate >> _MOVE_BITS < floor:
            break
        lane, action = LANES - 1 - (candidate >> 3 & LANES - 1), 7 - (candidate & 7)
        advance(states, first + lane, action, new, search.table)
        search.totals[new] = candidate >> _MOVE_BITS
        signature = states[new, STACK] + (states[new, NEXT] << 32)
        if MERGE >= 2:
            signature += states[new, LEFT1] * 1000003 + states[new, RIGHT1] * 7919
        repeated = False
        for other in range(size):
            repeated |= search.signatures[other] == signature
        search.signatures[size] = signature
        size += not (repeated and MERGE > 0)
    return size



MERGE = 2


@kernel(templates, transitions, vectors, words)
def find_heads(search: Search, roots: Indices, lengths: Indices, heads: Indices) -> None:
    states, count = search.states, len(search.templates)
    for sentence in range(len(roots)):
        root = roots[sentence]
        end = root + lengths[sentence] + 1
        start(states, root)
        first, size = START, 1
        while True:
            for lane in range(size):
                describe(search, first + lane, lane, end)
            hash_features(search, count)
            offered, busy = 0, 0
            for lane in range(size):
                actions = allowed(states, first + lane, root, end, search.single_root)
                busy |= actions
                packed, total = score_lane(search, lane, count), search.totals[first + lane]
                for action in range(IDLE + 1):
                    if (actions or 1 << IDLE) >> action & 1:
                        offered = offer(
                            search, offered, total + unpack(packed, action), lane, action
                        )
            if not busy:
                break
            first, size = first + size, select(search, offered, first, first + size)
        write_heads(states, first, heads)
