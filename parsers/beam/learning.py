"""Trains the weights of the search.

A structured perceptron with max-violation updates (Huang et al., 2012) and a margin. Steps are
sized by AdaGrad, some templates are dropped from each sentence, and the result is the average.
"""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam import search
from rehang.parsers.beam.action_scores import (
    UNIT,
    Scorer,
    Weights,
    describe,
    hash_features,
    new_scorer,
    score_states,
)
from rehang.parsers.beam.encoding import Hashes, Indices, WordTable
from rehang.parsers.beam.search import KERNEL_SOURCES, Beam, gather, select
from rehang.parsers.beam.templates import Templates
from rehang.parsers.beam.transitions import (
    ACTION,
    ACTIONS,
    IDLE,
    LEFT,
    PARENT,
    RIGHT,
    START,
    advance,
    most_steps,
    new_arc,
    start,
)
from rehang.parsers.beam.vectors import aligned_zeros
from rehang.parsers.compiling import as_int, inlined, kernel
from rehang.parsers.hashing import mix

MARGIN = 12
"""By how much the right actions must beat any others."""
ARC_COST = 5
"""What each wrong arc adds to the margin."""
TRAINING_THRESHOLD = 32
"""Wider than in parsing, as the margin favours wrong states."""
PATIENCE = 8
"""So many steps after the beam lost the right state, it is corrected and goes on from there."""
DAMPING = 300
"""Added to AdaGrad's sums of squares, so that rare features start with small steps."""
DROPOUT = 0.1
"""The share of the templates that each sentence is learnt without."""
SKIP = 0.8
"""The chance that a sentence is skipped if it needed no update last time."""
ROW_FACTOR, MOST_BITS = 3200, 22
"""The weights have about this many rows, times the square root of the number of words."""

# The ledger's columns. The average weight is WEIGHT - DELAYED, where DELAYED sums each step times
# the share of training that had passed before it.
WEIGHT, DELAYED, SQUARES, GRADIENT = range(4)


class Training(NamedTuple):
    """The right answers, and what has been learnt from them."""

    roots: Indices
    lengths: Indices
    heads: Indices
    actions: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    """Where each sentence's actions begin."""
    ledger: NDArray[np.float32]
    """A row for each weight."""
    touched: Hashes
    """The rows of the ledger that have a gradient."""
    updated: NDArray[np.bool_]
    """Whether each sentence needed an update when it was last seen."""


def train_weights(
    text: WordTable,
    heads: Indices,
    paths: Sequence[bytes],
    templates: Templates,
    beam: Beam,
    passes: int,
    random: np.random.Generator,
) -> Weights:
    """`paths` has the right actions for each sentence, or none if it is not to be used."""
    bits = min((isqrt(len(text.rows)) * ROW_FACTOR).bit_length(), MOST_BITS)
    weights = np.zeros((1 << bits, ACTIONS), np.int16)
    scorer = new_scorer(weights, templates, text.views)
    scorer = scorer._replace(used=round(scorer.used * (1 - DROPOUT)))
    most_touched = 2 * most_steps(int(text.lengths.max())) * scorer.used * len(text.views)
    training = Training(
        text.roots,
        text.lengths,
        heads,
        actions=np.frombuffer(b"".join(paths), np.uint8),
        offsets=np.cumsum([0, *map(len, paths)]),
        ledger=aligned_zeros((weights.size, GRADIENT + 1), np.float32),
        touched=np.zeros(most_touched, np.uint32),
        updated=np.ones(len(paths), np.bool_),
    )
    usable = np.flatnonzero(np.diff(training.offsets))
    for done in range(passes):
        order = random.permutation(usable)
        order = order[training.updated[order] | (random.random(len(order)) >= SKIP)]
        times = np.linspace(done, done + 1, len(order), endpoint=False) / passes
        times **= 2  # The later the weights, the more they count in the average.
        _learn(scorer, beam, training, order, times, int(random.integers(1 << 62)))
    average = training.ledger[:, WEIGHT] - training.ledger[:, DELAYED]
    weights.ravel()[:] = np.rint(average, out=average)
    return weights


@inlined
def _note_step(
    scorer: Scorer, training: Training, touched: int, lane: int, action: int, share: float
) -> int:
    for n in range(0 if action == IDLE else scorer.used):
        cell = scorer.features[n, lane] * ACTIONS + action
        training.ledger[cell, GRADIENT] += np.float32(share)
        training.touched[touched] = cell
        touched += 1
    return touched


@inlined
def _note_gradient(
    scorer: Scorer, states: Indices, training: Training, right: int, wrong: int, end: int
) -> int:
    """The features on the way to `right`, less those to `wrong`. Gives the number touched."""
    touched, share = 0, 1 / len(scorer.views)
    while right != wrong:
        for view in range(len(scorer.views)):
            for side in range(2):
                parent = states[wrong if side else right, PARENT]
                describe(scorer, states, parent, end, view, 2 * view + side)
        hash_features(scorer)
        for lane in range(2 * len(scorer.views)):
            state, sign = (wrong, -1) if lane % 2 else (right, 1)
            touched = _note_step(
                scorer, training, touched, lane, states[state, ACTION], sign * share
            )
        right, wrong = states[right, PARENT], states[wrong, PARENT]
    return touched


@inlined
def _update(weights: Weights, training: Training, touched: int, time: float) -> None:
    ledger = training.ledger
    for n in range(touched):
        cell = training.touched[n]
        gradient = ledger[cell, GRADIENT]
        ledger[cell, GRADIENT] = 0
        ledger[cell, SQUARES] += gradient * gradient
        step = np.float32(UNIT) * gradient / np.sqrt(ledger[cell, SQUARES] + np.float32(DAMPING))
        ledger[cell, WEIGHT] += step
        ledger[cell, DELAYED] += step * np.float32(time)
        weights[cell // ACTIONS, cell % ACTIONS] = np.rint(ledger[cell, WEIGHT])


@inlined
def _add_margins(
    scorer: Scorer,
    states: Indices,
    training: Training,
    first: int,
    size: int,
    gold: int,
    right: int,
) -> None:
    """Favour wrong actions, so that the right ones must win by a margin."""
    unit = UNIT * len(scorer.views)
    for action in range(ACTIONS):
        scorer.scores[gold - first, action] += MARGIN * unit * (action != right)
    for lane in range(size):
        for action in range(LEFT, RIGHT + 1):
            dependent, head = new_arc(states, first + lane, action)
            scorer.scores[lane, action] += ARC_COST * unit * (training.heads[dependent] != head)


@inlined
def _follow(beam: Beam, views: Hashes, first: int, size: int, gold: int, right: int) -> int:
    """The state after `gold`. If the beam has lost it, it is put behind the beam."""
    for state in range(first, first + size):
        if beam.states[state, PARENT] == gold and beam.states[state, ACTION] == right:
            return state
    advance(beam.states, gold, right, first + size, views)
    return first + size


@inlined
def _search(
    scorer: Scorer, beam: Beam, training: Training, sentence: int, gold: int, step: int
) -> tuple[int, int, int, int]:
    """Search on from the right state `gold`, to the end or until patience runs out.

    Gives the right and the best state where they were furthest apart (the same state if all went
    well), and the right state and the step to go on from.
    """
    root, last = training.roots[sentence], training.offsets[sentence + 1]
    end = root + training.lengths[sentence] + 1
    first, size, lost, worst, worst_right, worst_wrong = gold, 1, 0, -1, gold, gold
    while lost <= PATIENCE:
        lanes, right = max(size, gold - first + 1), training.actions[step] if step < last else IDLE
        score_states(scorer, beam.states, first, lanes, end)
        _add_margins(scorer, beam.states, training, first, size, gold, right)
        offered = gather(beam, scorer.scores, first, size, root, end)
        if not offered:
            break
        total = beam.totals[gold] + scorer.scores[gold - first, right]
        first, size = first + lanes, select(beam, scorer.views, offered, first, first + lanes)
        gold, step = _follow(beam, scorer.views, first, size, gold, right), step + 1
        beam.totals[gold] = total
        lost += gold == first + size
        if gold != first and beam.totals[first] - total >= worst:
            worst, worst_right, worst_wrong = beam.totals[first] - total, gold, first
    return worst_right, worst_right if gold == first else worst_wrong, gold, step


@inlined
def _drop_templates(scorer: Scorer, seed: int) -> None:
    """Shuffle new templates to the unused end."""
    parts = scorer.templates
    for slot in range(scorer.used, len(parts)):
        other = mix(seed, slot) % (slot + 1)
        for column in range(parts.shape[1]):
            parts[slot, column], parts[other, column] = parts[other, column], parts[slot, column]


@kernel(search, *KERNEL_SOURCES)
def _learn(
    scorer: Scorer,
    beam: Beam,
    training: Training,
    order: NDArray[np.intp],
    times: NDArray[np.float64],
    seed: int,
) -> None:
    """One pass. `times` says what share of the average lies before each sentence."""
    for n in range(len(order)):
        sentence = order[n]
        end = training.roots[sentence] + training.lengths[sentence] + 1
        _drop_templates(scorer, mix(seed, n))
        start(beam.states, training.roots[sentence])
        training.updated[sentence] = False
        gold, step = as_int(START), training.offsets[sentence]
        while step < training.offsets[sentence + 1]:
            right, wrong, gold, step = _search(scorer, beam, training, sentence, gold, step)
            touched = _note_gradient(scorer, beam.states, training, right, wrong, end)
            _update(scorer.weights, training, touched, times[n])
            training.updated[sentence] |= right != wrong
