"""How often two words in a given position were head and dependent, out of how often they met.

The counts for a pair of tags are smoothed towards those for a vaguer description of the pair.
A word with several tags adds each one's weight to the counts, and its arcs score the weighted sum
of the frequencies.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers import hashing
from rehang.parsers.compiling import inlined, kernel
from rehang.parsers.counts import encoding
from rehang.parsers.counts.encoding import Nodes
from rehang.parsers.hashing import mix

Keys = NDArray[np.int64]

# What is counted, from the vaguest to the sharpest.
POSITION, TAGS, TAGS_AT_POSITION, SYMBOLS, SYMBOLS_AT_POSITION, WORDS = range(6)
LEVELS = 6
SMOOTHING = 4.0
"""The vaguer estimate weighs as much as this many meetings."""
WORD_SMOOTHING = 8.0
FIRST_GUESS = 0.05
DISTANCES = (1, 2, 3, 5, 8, 14)
ARCS, MEETINGS = 0, 1
EMPTY = 0
MAX_FIRST_SIZE = 4_000_000


class Table(NamedTuple):
    """A hash table with open addressing. Its size is a power of two."""

    keys: Keys
    counts: NDArray[np.float64]

    @classmethod
    def sized(cls, entries: int) -> "Table":
        size = 1 << (2 * entries + 1).bit_length()
        return cls(np.zeros(size, np.int64), np.zeros((size, 2)))


def count(nodes: Nodes) -> Table:
    table = Table.sized(min(3 * len(nodes.tags), MAX_FIRST_SIZE))
    while not _count(nodes, table, np.zeros(LEVELS, np.int64)):
        table = Table.sized(len(table.keys) // 2)
    return table


def table_of(keys: Keys, counts: NDArray[np.float64]) -> Table:
    table = Table.sized(len(keys))
    table.counts[_insert_all(table.keys, keys, np.zeros_like(keys))] = counts
    return table


def arc_scores(table: Table, nodes: Nodes, sentence: int) -> NDArray[np.float32]:
    """The logarithm of each arc's frequency, by head and dependent."""
    start, end = nodes.starts[sentence : sentence + 2]
    scores = np.zeros((end - start, end - start), np.float32)
    _score(table, nodes, start, np.zeros(LEVELS, np.int64), scores)
    return scores


@kernel()
def _insert_all(slots: Keys, keys: Keys, places: Keys) -> Keys:
    for number, key in enumerate(keys):
        places[number] = _find(slots, key)
        slots[places[number]] = key
    return places


@kernel(encoding, hashing)
def _count(nodes: Nodes, table: Table, keys: Keys) -> bool:
    """Returns false if the table fills up. Arcs come first: no other pair of words is kept."""
    room = len(table.keys) * 3 // 4
    for column in (ARCS, MEETINGS):
        for sentence in range(len(nodes.starts) - 1):
            root, end = nodes.starts[sentence], nodes.starts[sentence + 1]
            for dependent in range(root + 1, end):
                parent = root + nodes.heads[dependent]
                for head in range(root, end) if column == MEETINGS else range(parent, parent + 1):
                    if head != dependent:
                        near, position = _position(nodes, root, end, head, dependent)
                        for a in _readings(nodes, head):
                            for b in _readings(nodes, dependent):
                                if room < LEVELS:
                                    return False
                                _describe(nodes, a, b, near, position, keys)
                                weight = nodes.weights[a] * nodes.weights[b]
                                room -= _add(table, keys, column, weight)
    return True


@inlined
def _add(table: Table, keys: Keys, column: int, weight: float) -> int:
    """Returns the number of new entries."""
    new = 0
    for level in range(LEVELS):
        place = _find(table.keys, keys[level])
        if table.keys[place] == EMPTY:
            if level == WORDS and column == MEETINGS:
                continue
            table.keys[place] = keys[level]
            new += 1
        table.counts[place, column] += weight
    return new


@kernel(encoding, hashing)
def _score(table: Table, nodes: Nodes, root: int, keys: Keys, scores: NDArray[np.float32]) -> None:
    end = root + len(scores)
    for head in range(root, end):
        for dependent in range(root + 1, end):
            near, position = _position(nodes, root, end, head, dependent)
            total = 1e-30
            for a in _readings(nodes, head):
                for b in _readings(nodes, dependent):
                    _describe(nodes, a, b, near, position, keys)
                    total += nodes.weights[a] * nodes.weights[b] * _frequency(table, keys)
            scores[head - root, dependent - root] = np.log(total)


@inlined
def _frequency(table: Table, keys: Keys) -> float:
    anywhere = _smoothed(table, keys[POSITION], FIRST_GUESS, SMOOTHING)
    tags = _smoothed(table, keys[TAGS], anywhere, SMOOTHING)
    placed = _smoothed(table, keys[TAGS_AT_POSITION], tags, SMOOTHING)
    symbols = _smoothed(table, keys[SYMBOLS], tags, SMOOTHING)
    expected = min(placed * symbols / tags, 1.0)
    exact = _smoothed(table, keys[SYMBOLS_AT_POSITION], expected, SMOOTHING)
    return exact * _smoothed(table, keys[WORDS], symbols, WORD_SMOOTHING) / symbols


@inlined
def _smoothed(table: Table, key: int, vaguer: float, smoothing: float) -> float:
    place = _find(table.keys, key)
    arcs, meetings = table.counts[place, ARCS], table.counts[place, MEETINGS]
    return float(arcs + smoothing * vaguer) / float(meetings + smoothing)


@inlined
def _readings(nodes: Nodes, node: int) -> range:
    return range(nodes.first_reading[node], nodes.first_reading[node + 1])


@inlined
def _position(nodes: Nodes, root: int, end: int, head: int, dependent: int) -> tuple[int, int]:
    """Two codes. The first tells direction, and adjacent from distant from parted by punctuation.

    The second adds the distance, the marks and verbs in between, and whether the sentence ends.
    """
    left, right = min(head, dependent), max(head, dependent)
    pauses = min(nodes.pauses[right] - nodes.pauses[left + 1], 2)
    verbs = min(nodes.verbs[right] - nodes.verbs[left + 1], 2)
    near = (0 if right - left == 1 else 2 if pauses else 1) * 2 + (head < dependent)
    distance = 0
    for limit in DISTANCES:
        distance += right - left > limit
    if head == root:
        distance = min(nodes.verbs[end] - nodes.verbs[right + 1], 2)
    position = ((near * 8 + distance) * 3 + pauses) * 3 + verbs
    return near, position * 2 + (right == end - 1)


@inlined
def _describe(
    nodes: Nodes, head: int, dependent: int, near: int, position: int, keys: Keys
) -> None:
    tags = mix(mix(1, nodes.tags[head]), nodes.tags[dependent])
    symbols = mix(mix(2, nodes.symbols[head]), nodes.symbols[dependent])
    words = mix(mix(3, nodes.words[head]), nodes.words[dependent])
    keys[POSITION] = mix(mix(4, 0), position) | 1
    keys[TAGS] = mix(tags, -1 - near) | 1
    keys[TAGS_AT_POSITION] = mix(tags, position) | 1
    keys[SYMBOLS] = mix(symbols, -1 - near) | 1
    keys[SYMBOLS_AT_POSITION] = mix(symbols, position) | 1
    keys[WORDS] = mix(words, near) | 1


@inlined
def _find(slots: Keys, key: int) -> int:
    """Where the key is, or the empty slot where it would go."""
    place = (key >> 8) & (len(slots) - 1)
    while slots[place] != key and slots[place] != EMPTY:
        place = (place + 1) & (len(slots) - 1)
    return place
