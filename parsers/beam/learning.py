"""Trains the weights of the beam search: max-violation updates (Huang et al., 2012) with a margin,
AdaGrad steps, dropout of templates, and averaging."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam import search as search_module
from rehang.parsers.beam import templates, transitions, vectors, words
from rehang.parsers.beam.search import *
from rehang.parsers.beam.transitions import *
from rehang.parsers.beam.words import Hashes, Indices
from rehang.parsers.compiling import inlined, kernel

WEIGHT, DELAYED, SQUARES, PENDING = range(4)
UNIT = 32


class Lesson(NamedTuple):
    roots: Indices
    lengths: Indices
    heads: Indices
    actions: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    ledger: NDArray[np.float32]
    touched: Hashes
    margin: int
    arc_cost: int
    patience: int
    damping: float


@inlined
def _record(search: Search, lesson: Lesson, ends: tuple[int, int], end: int, count: int) -> int:
    """Note the gradient between the paths to two states. Gives how many weights it touches."""
    states, touched = search.states, 0
    gold, wrong = ends
    while gold != wrong:
        lanes = 0
        while gold != wrong and lanes < LANES:
            for side in range(2):
                state = wrong if side else gold
                describe(search, states[state, PARENT], lanes, end)
                search.signatures[lanes] = states[state, ACTION]
                lanes += 1
            gold, wrong = states[gold, PARENT], states[wrong, PARENT]
        hash_features(search, count)
        for lane in range(lanes):
            action, sign = search.signatures[lane], np.float32(1 - 2 * (lane & 1))
            for n in range(count if action != IDLE else 0):
                cell = search.features[n, lane] * ACTIONS + action
                lesson.ledger[cell, PENDING] += sign
                lesson.touched[touched] = cell
                touched += 1
    return touched


@inlined
def _update(search: Search, lesson: Lesson, touched: int, time: float) -> None:
    ledger = lesson.ledger
    for n in range(touched):
        cell = lesson.touched[n]
        gradient = ledger[cell, PENDING]
        ledger[cell, PENDING] = 0
        ledger[cell, SQUARES] += gradient * gradient
        step = (
            np.float32(UNIT)
            * gradient
            / np.sqrt(ledger[cell, SQUARES] + np.float32(lesson.damping))
        )
        ledger[cell, WEIGHT] += step
        ledger[cell, DELAYED] += step * np.float32(time)
        search.weights[cell >> 2, cell & 3] = np.rint(ledger[cell, WEIGHT])


@inlined
def _learn_sentence(search: Search, lesson: Lesson, sentence: int, count: int, time: float) -> int:
    states, totals = search.states, search.totals
    root = lesson.roots[sentence]
    end = root + lesson.lengths[sentence] + 1
    step, last = lesson.offsets[sentence], lesson.offsets[sentence + 1]
    start(states, root)
    first, size, gold = START, 1, START
    updates = 0
    worst, worst_gold, worst_wrong, worst_step, lost = -1, START, START, step, 0
    while True:
        lanes = max(size, gold - first + 1)
        for lane in range(lanes):
            describe(search, first + lane, lane, end)
        hash_features(search, count)
        right = lesson.actions[step] if step < last else IDLE
        offered, busy, gold_total = 0, step < last, 0
        for lane in range(lanes):
            state = first + lane
            packed = score_lane(search, lane, count)
            if state == gold:
                gold_total = totals[state] + unpack(packed, right)
            if lane == size:
                break
            actions = allowed(states, state, root, end, search.single_root)
            busy |= actions != 0
            for action in range(IDLE + 1):
                if (actions or 1 << IDLE) >> action & 1:
                    total = totals[state] + unpack(packed, action)
                    if state == gold and action != right:
                        total += lesson.margin
                    if action == LEFT or action == RIGHT:
                        dependent, head = new_arc(states, state, action)
                        total += lesson.arc_cost * (lesson.heads[dependent] != head)
                    offered = offer(search, offered, total, lane, action)
        if busy:
            first, size = first + lanes, select(search, offered, first, first + lanes)
            step += 1
            new = first
            while new < first + size and (
                states[new, PARENT] != gold or states[new, ACTION] != right
            ):
                new += 1
            if new == first + size:
                advance(states, gold, right, new, search.table)
                totals[new] = gold_total
                lost += 1
            gold = new
            if gold != first and totals[first] - gold_total >= worst:
                worst, worst_gold, worst_wrong, worst_step = (
                    totals[first] - gold_total,
                    gold,
                    first,
                    step,
                )
        if not busy or lost > lesson.patience:
            if gold == first:
                return updates
            _update(
                search, lesson, _record(search, lesson, (worst_gold, worst_wrong), end, count), time
            )
            updates += 1
            if not lost or step >= last:
                return updates
            first, size, worst, lost = gold, 1, -1, 0


@kernel(search_module, templates, transitions, vectors, words)
def learn(
    search: Search,
    lesson: Lesson,
    order: Indices,
    dice: Hashes,
    count: int,
    times: NDArray[np.float32],
    updates: Indices,
) -> None:
    parts = search.templates
    for n in range(len(order)):
        # The templates from `count` on are left out of this sentence.
        luck = np.int64(dice[n])
        for slot in range(len(parts) - 1, count - 1, -1):
            luck = (luck * 1664525 + 1013904223) & 0xFFFFFFFF
            other = luck * (slot + 1) >> 32
            for column in range(parts.shape[1]):
                parts[slot, column], parts[other, column] = (
                    parts[other, column],
                    parts[slot, column],
                )
        updates[order[n]] = _learn_sentence(search, lesson, order[n], count, times[n])


def train_weights(sentences, text: Words, single_root: bool, P, random) -> Weights:
    paths = [
        oracle(_rooted(s.heads) if single_root else s.heads, most_swaps(len(s))) or b""
        for s in sentences
    ]
    offsets = np.cumsum([0, *map(len, paths)])
    usable = np.flatnonzero(np.diff(offsets)).astype(np.int32)
    bits = min(max((len(text.rows) * P.room).bit_length(), 12), 22)
    weights = np.zeros((1 << bits, ACTIONS), np.int16)
    features = arc_templates()
    search = prepare(weights, features, text, single_root, P.width, int(P.train_threshold * UNIT))
    longest = int(text.lengths.max())
    lesson = Lesson(
        text.roots,
        text.lengths,
        text.heads(sentences),
        np.frombuffer(b"".join(paths), np.uint8),
        offsets,
        np.zeros((weights.size, 4), np.float32),
        np.zeros(4 * (longest + most_swaps(longest)) * len(features.atoms), np.uint32),
        int(P.margin * UNIT),
        int(P.arc_cost * UNIT),
        P.patience,
        float(P.damping),
    )
    count = round(len(features.atoms) * (1 - P.dropout))
    updates = np.ones(len(sentences), np.int32)
    for done in range(P.passes):
        order = random.permutation(usable)
        order = order[(updates[order] > 0) | (random.random(len(order)) >= P.skip)]
        times = (
            ((done + np.arange(len(order)) / max(len(order), 1)) / P.passes) ** P.power
        ).astype(np.float32)
        learn(
            search,
            lesson,
            order,
            random.integers(1 << 32, size=len(order), dtype=np.uint32),
            count,
            times,
            updates,
        )
    average = lesson.ledger[:, WEIGHT] - lesson.ledger[:, DELAYED]
    return np.rint(average).astype(np.int16).reshape(weights.shape)


def _rooted(heads):
    if heads.count(0) < 2:
        return heads
    root = heads.index(0) + 1
    return [head or (0 if word == root else root) for word, head in enumerate(heads, 1)]


from rehang.parsers.beam.oracle import oracle
from rehang.parsers.beam.templates import arc_templates
