"""Labels for finished trees: the commonest label of each kind of arc."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.counts.encoding import Nodes

Ints = NDArray[np.int64]
_MULTIPLIER = 0x2545F4914F6CDD1D


class Labeller(NamedTuple):
    keys: Ints
    """The kinds of arc, sorted."""
    labels: Ints
    shares: NDArray[np.float64]

    @classmethod
    def train(cls, nodes: Nodes, labels: Ints) -> Self:
        """`labels` has a number for each node."""
        arcs = _Arcs.of(nodes)
        kinds = list(arcs.kinds(nodes))
        keys, kind_of = np.unique(np.concatenate(kinds), return_inverse=True)
        width = labels.max() + 1
        cells = kind_of * width + np.tile(labels[arcs.node], len(kinds))
        cells, cell_of = np.unique(cells, return_inverse=True)
        counts = np.bincount(cell_of, np.tile(arcs.weight, len(kinds)))
        best = _heaviest(cells // width, counts)
        totals = np.bincount(cells // width, counts)
        return cls(keys, cells[best] % width, counts[best] / (totals + 1))

    def label(self, nodes: Nodes) -> Ints:
        """A label for each word, from the sharpest known description of its arc."""
        arcs = _Arcs.of(nodes)
        chosen = np.zeros(len(arcs.node), np.int64)
        for keys in arcs.kinds(nodes):
            places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            chosen = np.where(self.keys[places] == keys, places, chosen)
        return self.labels[chosen[_heaviest(arcs.node, arcs.weight * self.shares[chosen])]]


class _Arcs(NamedTuple):
    """An entry for each pair of a word's reading and its head's reading."""

    node: Ints
    head: Ints
    dependent: Ints
    side: Ints
    """0 under the root, 1 before the head and 2 after it."""
    weight: NDArray[np.float64]

    @classmethod
    def of(cls, nodes: Nodes) -> Self:
        roots = np.repeat(nodes.starts[:-1], np.diff(nodes.starts))
        parents, sizes = roots + nodes.heads, np.diff(nodes.first_reading)
        pairs = sizes * sizes[parents]
        pairs[nodes.starts[:-1]] = 0
        node = np.repeat(np.arange(len(pairs)), pairs)
        a, b = np.divmod(np.arange(len(node)) - (pairs.cumsum() - pairs)[node], sizes[node])
        head, dependent = nodes.first_reading[parents[node]] + a, nodes.first_reading[node] + b
        side = (nodes.heads[node] > 0) * (1 + (node > parents[node]))
        return cls(node, head, dependent, side, nodes.weights[head] * nodes.weights[dependent])

    def kinds(self, nodes: Nodes) -> Iterator[Ints]:
        """Hashed descriptions of the arcs, each sharper than the one before."""
        key = np.ones_like(self.side)
        for detail in (
            self.side > 0,
            nodes.tags[self.dependent],
            nodes.symbols[self.dependent],
            nodes.tags[self.head] * 3 + self.side,
            nodes.symbols[self.head],
        ):
            key = (key * _MULTIPLIER) ^ detail
            yield key


def _heaviest(groups: Ints, weights: NDArray[np.number]) -> Ints:
    """The index of the first heaviest entry in each run of the sorted `groups`."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    most = np.repeat(np.maximum.reduceat(weights, starts), np.diff(starts, append=len(groups)))
    winners = np.flatnonzero(weights == most)
    return winners[np.searchsorted(winners, starts)]
