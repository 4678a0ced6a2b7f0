"""The best tree for a matrix of arc scores, crossing arcs allowed. Importing this imports numba.

Chu, Liu and Edmonds's algorithm in Tarjan's quadratic form: each group of words picks its best
head, and a cycle becomes one new group. For a single root, no group may pick the root while
another group is left (Gabow and Tarjan).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rehang.parsers.compiling import inlined, kernel
from rehang.treebank.sentence import ROOT

_WAITING, _ON_PATH, _ROOTED, _MERGED = range(4)
_NO_GROUP = -1


class _Graph(NamedTuple):
    """A group of words has the row and the column of one of its members."""

    scores: NDArray[np.float64]
    """By dependent and head."""
    arcs: NDArray[np.int64]
    """The arc between two words that each score stands for, as dependent * size + head."""
    states: NDArray[np.int64]
    groups: NDArray[np.int64]
    """The group that each row now stands for. Words are groups 1 to n, and cycles follow."""
    path: NDArray[np.int64]
    """Rows, each of which picked the next."""
    picked: NDArray[np.int64]
    """By group, its best arc."""
    merged_into: NDArray[np.int64]


def best_heads(scores: ArrayLike, single_root: bool) -> list[int]:
    """The heads of the tree whose arcs have the highest sum. Ties always fall the same way.

    Args:
        scores: For n words, n rows and n + 1 columns: `scores[word - 1, head]`, with the root
            in column 0. An arc of minus infinity is used only if no tree can do without it.
        single_root: Whether just one word may hang on the root.
    """
    given = np.asarray(scores, np.float64)
    size = len(given) + 1
    if size == 1:
        return []
    if given.shape != (size - 1, size) or not given.max() < np.inf:
        raise ValueError("Arc scores must be n rows of n + 1 numbers, none NaN or plus infinity.")
    square = np.zeros((size, size))
    square[1:] = given
    allowed = square > -np.inf
    square[~allowed] = -2 * size * (np.abs(square[allowed]).max() + 1)
    graph = _Graph(
        square,
        np.arange(size * size, dtype=np.int64).reshape(size, size),
        np.full(size, _WAITING, np.int64),
        np.arange(size, dtype=np.int64),
        np.empty(size, np.int64),
        np.empty(2 * size, np.int64),
        np.full(2 * size, _NO_GROUP, np.int64),
    )
    heads = np.empty(size - 1, np.int64)
    _decode(graph, bool(single_root), heads)
    found: list[int] = heads.tolist()
    return found


@kernel()
def _decode(graph: _Graph, single_root: bool, heads: NDArray[np.int64]) -> None:
    states, path = graph.states, graph.path
    states[ROOT] = _ROOTED
    groups_left, newest = len(heads), len(heads)
    for start in range(1, len(states)):
        row, depth = start, 0
        while states[row] == _WAITING:
            states[row], path[depth] = _ON_PATH, row
            depth += 1
            row = _pick_head(graph, row, not single_root or groups_left == 1)
            if states[row] == _ON_PATH:
                newest += 1
                while path[depth - 1] != row:
                    depth -= 1
                    groups_left -= 1
                    graph.merged_into[graph.groups[path[depth]]] = newest
                    _merge(graph, path[depth], row)
                depth -= 1
                graph.merged_into[graph.groups[row]] = newest
                graph.groups[row], states[row] = newest, _WAITING
        for step in range(depth):
            states[path[step]] = _ROOTED
    _open_cycles(graph, newest, heads)


@inlined
def _pick_head(graph: _Graph, row: int, root_allowed: bool) -> int:
    """The row's scores are left as what it would lose by taking another head."""
    scores = graph.scores[row]
    best, best_score = ROOT, -np.inf
    for head in range(0 if root_allowed else 1, len(scores)):
        if head != row and graph.states[head] != _MERGED and scores[head] > best_score:
            best, best_score = head, scores[head]
    for head in range(len(scores)):
        scores[head] -= best_score
    graph.picked[graph.groups[row]] = graph.arcs[row, best]
    return best


@inlined
def _merge(graph: _Graph, member: int, into: int) -> None:
    scores, arcs = graph.scores, graph.arcs
    graph.states[member] = _MERGED
    for other in range(len(scores)):
        if scores[member, other] > scores[into, other]:
            scores[into, other], arcs[into, other] = scores[member, other], arcs[member, other]
        if scores[other, member] > scores[other, into]:
            scores[other, into], arcs[other, into] = scores[other, member], arcs[other, member]


@inlined
def _open_cycles(graph: _Graph, newest: int, heads: NDArray[np.int64]) -> None:
    """From the outside in, a group's arc displaces those of the inner groups that it enters."""
    size = len(heads) + 1
    for group in range(newest, 0, -1):
        arc = graph.picked[group]
        inner = arc // size
        heads[inner - 1] = arc % size
        while inner != group:
            graph.picked[inner] = arc
            inner = graph.merged_into[inner]
