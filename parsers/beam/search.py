"""The beam search, and the kernel that parses with it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers import hashing
from rehang.parsers.beam import action_scores, encoding, templates, transitions, vectors
from rehang.parsers.beam.action_scores import UNIT, Scorer, Weights, new_scorer, score_states
from rehang.parsers.beam.encoding import Hashes, Indices, WordTable
from rehang.parsers.beam.templates import Templates
from rehang.parsers.beam.transitions import (
    ACTIONS,
    FIELDS,
    IDLE,
    START,
    advance,
    allowed,
    most_steps,
    signature,
    start,
    write_heads,
)
from rehang.parsers.beam.vectors import LANES
from rehang.parsers.compiling import inlined, kernel

KERNEL_SOURCES = hashing, action_scores, encoding, templates, transitions, vectors

THRESHOLD = 18
"""A state that falls this far behind the best is dropped, so easy sentences need few states."""

# A candidate is one number: its score in the high bits, and its move (a lane and an action) in the
# low ones. The move is counted down from the last, so that of equal scores the earlier one wins.
_ACTION_BITS, _MOVE_BITS = 3, 8
_ACTION_MASK, _LAST_MOVE = (1 << _ACTION_BITS) - 1, (1 << _MOVE_BITS) - 1


class Beam(NamedTuple):
    """Room for the search of one sentence. Each step's states stand in a run, best first."""

    single_root: bool
    width: int
    threshold: int
    states: Indices
    totals: NDArray[np.int64]
    """The score of each state."""
    candidates: NDArray[np.int64]
    signatures: NDArray[np.int64]


def new_beam(text: WordTable, single_root: bool, width: int, threshold: int) -> Beam:
    # Training needs one more state in each step, for the right one.
    size = (most_steps(int(text.lengths.max(initial=0))) + 2) * (width + 1)
    return Beam(
        single_root,
        width,
        threshold * UNIT * len(text.views),
        states=np.zeros((size, FIELDS), np.int32),
        totals=np.zeros(size, np.int64),
        candidates=np.zeros(LANES * ACTIONS, np.int64),
        signatures=np.zeros(LANES, np.int64),
    )


def find_heads(
    text: WordTable, weights: Weights, features: Templates, single_root: bool, width: int
) -> Indices:
    """For each row, the row of its head."""
    heads = text.no_heads()
    scorer = new_scorer(weights, features, text.views)
    beam = new_beam(text, single_root, width, THRESHOLD)
    _parse(scorer, beam, text.roots, text.lengths, heads)
    return heads


@inlined
def _offer(beam: Beam, offered: int, total: int, lane: int, action: int) -> int:
    """Sort a candidate in, unless it is hopeless. Gives the new number of candidates."""
    candidates = beam.candidates
    if offered and total < (candidates[0] >> _MOVE_BITS) - beam.threshold:
        return offered
    move = lane << _ACTION_BITS | action
    tie_break = _LAST_MOVE - move
    candidate, slot = (total << _MOVE_BITS) | tie_break, offered
    while slot and candidates[slot - 1] < candidate:
        candidates[slot] = candidates[slot - 1]
        slot -= 1
    candidates[slot] = candidate
    return offered + 1


@inlined
def gather(beam: Beam, scores: Indices, first: int, size: int, root: int, end: int) -> int:
    """Sort what the states from `first` on can do. Gives how many there are, or 0 at the end."""
    offered, possible = 0, 0
    for lane in range(size):
        actions = allowed(beam.states, first + lane, root, end, beam.single_root)
        possible |= actions
        for action in range(IDLE + 1):
            if actions >> action & 1:
                total = beam.totals[first + lane] + scores[lane, action]
                offered = _offer(beam, offered, total, lane, action)
    return 0 if possible == 1 << IDLE else offered


@inlined
def select(beam: Beam, views: Hashes, offered: int, first: int, free: int) -> int:
    """Make the best candidates the next states, from `free` on. Gives how many there are."""
    size, floor = 0, (beam.candidates[0] >> _MOVE_BITS) - beam.threshold
    for n in range(offered):
        total, tie_break = beam.candidates[n] >> _MOVE_BITS, beam.candidates[n] & _LAST_MOVE
        if size == beam.width or total < floor:
            break
        move = _LAST_MOVE - tie_break
        lane, action, new = move >> _ACTION_BITS, move & _ACTION_MASK, free + size
        advance(beam.states, first + lane, action, new, views)
        beam.totals[new], beam.signatures[size] = total, signature(beam.states, new)
        twin = 0
        while beam.signatures[twin] != beam.signatures[size]:
            twin += 1
        size += twin == size  # A state with the same signature as a better one is dropped.
    return size


@kernel(*KERNEL_SOURCES)
def _parse(scorer: Scorer, beam: Beam, roots: Indices, lengths: Indices, heads: Indices) -> None:
    for sentence in range(len(roots)):
        root = roots[sentence]
        end = root + lengths[sentence] + 1
        start(beam.states, root)
        first, size = START, 1
        while True:
            actions = allowed(beam.states, first, root, end, beam.single_root)
            several_actions = actions & (actions - 1)
            if size > 1 or several_actions:  # With no choice to make, any scores will do.
                score_states(scorer, beam.states, first, size, end)
            offered = gather(beam, scorer.scores, first, size, root, end)
            if not offered:
                break
            first, size = first + size, select(beam, scorer.views, offered, first, first + size)
        write_heads(beam.states, first, heads)
