"""The best projective tree for a matrix of arc scores (Eisner 1996)."""

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.compiling import inlined, kernel

Scores = NDArray[np.float32]
Ints = NDArray[np.int32]

# A span runs from its head to its other end, in either direction. A complete one ends with the
# head's last descendant on that side, and an open one with a child of the head.
COMPLETE, OPEN = 0, 1
_BY_END = 2
"""COMPLETE again, transposed, so that every inner loop reads rows."""


def best_tree(scores: Scores, single_root: bool) -> list[int]:
    """The head of each word, given `scores[head, dependent]`. Node 0 is the root."""
    size = len(scores)
    heads = np.zeros(size, np.int32)
    chart, splits = np.zeros((3, size, size), np.float32), np.zeros((2, size, size), np.int32)
    _decode(scores, single_root, chart, splits, np.zeros((2 * size, 3), np.int32), heads)
    return heads[1:].tolist()  # type: ignore[no-any-return]


@kernel()
def _decode(
    scores: Scores, single_root: bool, chart: Scores, splits: Ints, stack: Ints, heads: Ints
) -> None:
    for width in range(1, len(scores)):
        for left in range(len(scores) - width):
            right = left + width
            # The root's only child must be its first, and so have every word before it below it.
            stop = 1 if single_root and left == 0 else right
            inside, split = _best(chart[COMPLETE, left], chart[COMPLETE, right, 1:], left, stop)
            for head, end in ((left, right), (right, left)):
                chart[OPEN, head, end] = inside + scores[head, end]
                splits[OPEN, head, end] = split
                first = left + (head == left)
                total, child = _best(chart[OPEN, head], chart[_BY_END, end], first, first + width)
                chart[COMPLETE, head, end] = chart[_BY_END, end, head] = total
                splits[COMPLETE, head, end] = child
    _read_tree(splits, stack, heads)


@inlined
def _best(first: Scores, second: Scores, start: int, stop: int) -> tuple[float, int]:
    best, where = first[start] + second[start], start
    for place in range(start + 1, stop):
        if first[place] + second[place] > best:
            best, where = first[place] + second[place], place
    return best, where


@inlined
def _read_tree(splits: Ints, stack: Ints, heads: Ints) -> None:
    depth = _push(stack, 0, COMPLETE, 0, len(heads) - 1)
    while depth:
        depth -= 1
        kind, head, end = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        split = splits[kind, head, end]
        if kind == COMPLETE:
            depth = _push(stack, depth, OPEN, head, split)
            depth = _push(stack, depth, COMPLETE, split, end)
        else:
            heads[end] = head
            depth = _push(stack, depth, COMPLETE, min(head, end), split)
            depth = _push(stack, depth, COMPLETE, max(head, end), split + 1)


@inlined
def _push(stack: Ints, depth: int, kind: int, head: int, end: int) -> int:
    stack[depth, 0], stack[depth, 1], stack[depth, 2] = kind, head, end
    return depth + (head != end)
