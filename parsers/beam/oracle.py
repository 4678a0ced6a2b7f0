"""The actions that build a given tree, with SWAP as late as can be (Nivre et al., 2009)."""

from collections.abc import Sequence

from rehang.parsers.beam.transitions import LEFT, RIGHT, SHIFT, SWAP, most_steps
from rehang.treebank.sentence import NO_HEAD, ROOT


def oracle(heads: Sequence[int], single_root: bool) -> bytes:
    """The actions, or none if the tree needs more swaps than the parser may make.

    If there must be a single root and there are several, the others are hung on the first.
    """
    head = [NO_HEAD, *heads]
    if single_root and heads.count(ROOT) > 1:
        first = head.index(ROOT)
        head[first + 1 :] = (first if parent == ROOT else parent for parent in head[first + 1 :])
    actions, stack, attached = _reduce(head)
    if len(stack) == 1:
        return bytes(actions)
    return _reduce_with_swaps(head, _components(attached), most_steps(len(heads)))


def _count_children(head: Sequence[int]) -> list[int]:
    children = [0] * len(head)
    for parent in head[1:]:
        children[parent] += 1
    return children


def _reduce(head: Sequence[int]) -> tuple[bytearray, list[int], list[int]]:
    """Build what can be built without SWAP. Also gives the stack, and the heads that were found."""
    missing, attached = _count_children(head), list(range(len(head)))
    actions, stack = bytearray(), [ROOT]
    for top in range(1, len(head)):
        actions.append(SHIFT)
        while stack:
            second = stack[-1]
            if head[second] == top and not missing[second]:
                actions.append(LEFT)
                attached[second] = top
            elif head[top] == second and not missing[top]:
                actions.append(RIGHT)
                attached[top], top = second, second
            else:
                break
            missing[top] -= 1
            stack.pop()
        stack.append(top)
    return actions, stack, attached


def _components(attached: list[int]) -> list[int]:
    """For each word, the top of the largest projective subtree that it is in."""
    while (higher := [attached[word] for word in attached]) != attached:
        attached = higher
    return attached


def _projective_order(head: Sequence[int]) -> list[int]:
    """Each word's rank in the order that would make the tree projective."""
    parts: list[list[int]] = [[] for _ in head]
    for word, parent in enumerate(head):
        parts[word].append(~word)
        if word != ROOT:
            parts[parent].append(word)
    ranks, pending, rank = [0] * len(head), [ROOT], len(head)
    while pending:
        part = pending.pop()
        if part < 0:
            ranks[~part] = rank = rank - 1
        else:
            pending += parts[part]
    return ranks


def _reduce_with_swaps(head: Sequence[int], component: list[int], limit: int) -> bytes:
    missing, ranks = _count_children(head), _projective_order(head)
    actions, stack, buffer = bytearray(), [ROOT], list(range(len(head) - 1, 0, -1))
    while buffer or len(stack) > 1:
        top, second = stack[-1], stack[-2] if len(stack) > 1 else ROOT
        if head[second] == top and not missing[second]:
            actions.append(LEFT)
            missing[head[stack.pop(-2)]] -= 1
        elif head[top] == second and not missing[top]:
            actions.append(RIGHT)
            missing[head[stack.pop()]] -= 1
        elif ranks[top] < ranks[second] and not (
            buffer and component[top] == component[buffer[-1]]
        ):
            actions.append(SWAP)
            buffer.append(stack.pop(-2))
        else:
            actions.append(SHIFT)
            stack.append(buffer.pop())
        if len(actions) > limit:
            return b""
    return bytes(actions)
