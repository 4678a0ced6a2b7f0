"""The likeliest tags of a word out of context, from the counts for it and for its endings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.compiling import inlined, kernel

NONE = -1
MAX_SUFFIX = 5
WORD = 0
LEVELS = MAX_SUFFIX + 3
"""The word, each of its endings, its shape, and any word."""
MAX_CANDIDATES = 20

SUFFIX_SMOOTHING = 1.0
"""An ending is trusted less the more different tags it has had (Witten and Bell's smoothing)."""
WORD_SMOOTHING = 0.7
"""The guess from the endings weighs as much as this many occurrences of the word."""
MIN_PRIOR = 0.002
LISTED_BONUS = 0.05

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]


class CountTable(NamedTuple):
    """For each word and ending (a node), the tags seen with it."""

    starts: NDArray[np.int64]
    tags: Ints
    counts: Floats
    totals: Floats


class Queries(NamedTuple):
    nodes: Ints
    own: Ints
    """The tag of a training word. Taking it off the counts makes the word as hard as a new one."""
    alone: Ints
    """Whether the training word is the only one with its spelling and tag."""
    listed_starts: NDArray[np.int64]
    listed: Ints


class Candidates(NamedTuple):
    sizes: Ints
    totals: Floats
    """How often each word was seen."""
    tags: Ints
    priors: Floats
    guesses: Floats
    """The probability from the endings alone."""
    seen: Floats
    listed: Ints


def count_table(
    nodes: NDArray[np.int64], tags: NDArray[np.int64], counts: NDArray[np.float64]
) -> CountTable:
    width = tags.max() + 1
    cells, cell_of = np.unique(nodes * width + tags, return_inverse=True)
    return CountTable(
        np.searchsorted(cells, np.arange(nodes.max() + 2) * width),
        (cells % width).astype(np.int32),
        np.bincount(cell_of, counts).astype(np.float32),
        np.bincount(nodes, counts).astype(np.float32),
    )


def guess(table: CountTable, queries: Queries, tag_count: int) -> Candidates:
    rows = len(queries.own)
    shape = (rows, MAX_CANDIDATES)
    found = Candidates(
        sizes=np.zeros(rows, np.int32),
        totals=np.zeros(rows, np.float32),
        tags=np.zeros(shape, np.int32),
        priors=np.zeros(shape, np.float32),
        guesses=np.zeros(shape, np.float32),
        seen=np.zeros(shape, np.float32),
        listed=np.zeros(shape, np.int32),
    )
    _guess_all(table, queries, found, np.zeros((3, tag_count), np.float32))
    return found


@kernel()
def _guess_all(table: CountTable, queries: Queries, found: Candidates, scratch: Floats) -> None:
    guesses, seen, listed = scratch[0], scratch[1], scratch[2]
    for row in range(len(queries.own)):
        for tag in range(len(guesses)):
            guesses[tag] = seen[tag] = listed[tag] = 0
        own = queries.own[row]
        _mix_endings(table, queries.nodes[row], own if queries.alone[row] else NONE, guesses)
        total = _add(table, queries.nodes[row, WORD], own, 1.0, seen)
        first, last = queries.listed_starts[row], queries.listed_starts[row + 1]
        for place in range(first, last):
            listed[queries.listed[place]] = 1
        found.totals[row] = total
        for tag in range(len(guesses)):
            prior = seen[tag] + WORD_SMOOTHING * (guesses[tag] + LISTED_BONUS * listed[tag])
            prior /= total + WORD_SMOOTHING
            guessed = first == last and (prior >= MIN_PRIOR or found.sizes[row] == 0)
            if seen[tag] > 0 or listed[tag] > 0 or guessed:
                _keep_if_likely(found, row, tag, prior)
        if first == last and found.sizes[row] > 1:
            weakest = found.sizes[row] - 1
            if found.priors[row, weakest] < MIN_PRIOR and seen[found.tags[row, weakest]] == 0:
                found.sizes[row] = weakest  # It was kept only lest the word have no tag at all.
        for rank in range(found.sizes[row]):
            tag = found.tags[row, rank]
            found.guesses[row, rank] = guesses[tag]
            found.seen[row, rank] = seen[tag]
            found.listed[row, rank] = listed[tag]


@inlined
def _mix_endings(table: CountTable, nodes: Ints, without: int, guesses: Floats) -> None:
    rest = 1.0
    for level in range(WORD + 1, LEVELS):
        node = nodes[level]
        if node == NONE or rest < MIN_PRIOR:
            continue
        total = table.totals[node] - (without != NONE)
        if total > 0:
            kinds = table.starts[node + 1] - table.starts[node]
            for place in range(table.starts[node], table.starts[node + 1]):
                kinds -= table.tags[place] == without and table.counts[place] == 1
            share = rest * total / (total + SUFFIX_SMOOTHING * kinds)
            _add(table, node, without, share / total, guesses)
            rest -= share


@inlined
def _add(table: CountTable, node: int, without: int, weight: float, sums: Floats) -> float:
    """Add a node's counts, less one of the tag `without`. Returns their total."""
    if node == NONE:
        return 0.0
    for place in range(table.starts[node], table.starts[node + 1]):
        tag = table.tags[place]
        sums[tag] += weight * (table.counts[place] - (tag == without))
    return float(table.totals[node] - (without != NONE))


@inlined
def _keep_if_likely(found: Candidates, row: int, tag: int, prior: float) -> None:
    rank = found.sizes[row]
    found.sizes[row] = min(rank + 1, MAX_CANDIDATES)
    while rank > 0 and found.priors[row, rank - 1] < prior:
        if rank < MAX_CANDIDATES:
            found.tags[row, rank] = found.tags[row, rank - 1]
            found.priors[row, rank] = found.priors[row, rank - 1]
        rank -= 1
    if rank < MAX_CANDIDATES:
        found.tags[row, rank] = tag
        found.priors[row, rank] = prior
