"""Arc-standard transitions with SWAP (Nivre, 2009), which can build any tree.

A state is one row of numbers that is never changed. It describes the subtree on top of its stack,
and points to the state that describes the next one, so the states of a beam share their stacks.
"""

from rehang.parsers.beam.encoding import COLUMNS, NOBODY, Hashes, Indices
from rehang.parsers.compiling import inlined
from rehang.parsers.hashing import mix

SHIFT, LEFT, RIGHT, SWAP, IDLE = range(5)
ACTIONS = 4
"""IDLE has no score. It lets a finished state wait for those that have swapped more."""

# The subtree on top: its head word, the two outermost children on either side, its first and last
# words, the sets of its children's tags, and their numbers.
WORD, LEFT1, LEFT2, RIGHT1, RIGHT2, FIRST, LAST, LEFT_SET, RIGHT_SET, VALENCY = range(10)
SUBTREE = 10
# BELOW is the state with the next subtree, and NEXT the first word that was never shifted. Before
# that word come the subtrees that were swapped back. HELD is the state of the last such SWAP, its
# HELD_TREE has the subtree, and its HELD_REST is the SWAP before. STACK hashes the words on the
# stack and their outermost children.
BELOW, NEXT, HELD, HELD_TREE, HELD_REST, SWAPS, PARENT, ACTION, STACK = range(SUBTREE, SUBTREE + 9)
FIELDS = SUBTREE + 9
EMPTY, START = 0, 1
"""The state below the bottom of the stack, and the state with only the root on it."""

_TAG = COLUMNS.index("tag")
_SWAPS_PER_WORD, _SPARE_SWAPS = 2, 16


def most_swaps(length: int) -> int:
    """Far more than real trees need. The limit keeps time linear."""
    return _SWAPS_PER_WORD * length + _SPARE_SWAPS


def most_steps(length: int) -> int:
    return 2 * (length + most_swaps(length))


_most_swaps = inlined(most_swaps)


@inlined
def _plant(states: Indices, state: int, word: int) -> None:
    for field in range(LEFT1, FIRST):
        states[state, field] = NOBODY
    states[state, WORD] = states[state, FIRST] = states[state, LAST] = word
    states[state, LEFT_SET] = states[state, RIGHT_SET] = states[state, VALENCY] = 0


@inlined
def start(states: Indices, root: int) -> None:
    for state in range(START + 1):
        _plant(states, state, root if state == START else NOBODY)
        for field in range(SUBTREE, FIELDS):
            states[state, field] = EMPTY
    states[START, NEXT] = root + 1


@inlined
def allowed(states: Indices, state: int, root: int, end: int, single_root: bool) -> int:
    """One bit for each action that can be taken. Only IDLE is left once the tree is finished."""
    below = states[state, BELOW]
    waiting = states[state, NEXT] < end or states[state, HELD] != EMPTY
    actions = int(waiting) << SHIFT
    if below == EMPTY:
        return actions or 1 << IDLE
    second = states[below, WORD]
    if second == root:
        return actions if single_root and waiting else actions | 1 << RIGHT
    swappable = second < states[state, WORD] and states[state, SWAPS] < _most_swaps(end - root - 1)
    return actions | 1 << LEFT | 1 << RIGHT | int(swappable) << SWAP


@inlined
def advance(states: Indices, old: int, action: int, new: int, views: Hashes) -> None:
    """Write the state that `action` leads to into the row `new`."""
    below, held = states[old, BELOW], states[old, HELD]
    top = below if action == RIGHT else states[held, HELD_TREE] if action == SHIFT else old
    for field in range(SUBTREE):
        states[new, field] = states[top, field]
    states[new, NEXT], states[new, SWAPS] = states[old, NEXT], states[old, SWAPS]
    states[new, HELD], states[new, PARENT], states[new, ACTION] = held, old, action
    states[new, BELOW] = (
        old if action == SHIFT else below if action == IDLE else states[below, BELOW]
    )
    if action == SHIFT and held == EMPTY:
        _plant(states, new, states[old, NEXT])
        states[new, NEXT] += 1
    elif action == SHIFT:
        states[new, HELD] = states[held, HELD_REST]
    elif action == SWAP:
        states[new, HELD], states[new, HELD_TREE], states[new, HELD_REST] = new, below, held
        states[new, SWAPS] += 1
    elif action != IDLE:
        _adopt(states, new, below if action == LEFT else old, views)
    stack = mix(states[states[new, BELOW], STACK], states[new, WORD])
    states[new, STACK] = mix(mix(stack, states[new, LEFT1]), states[new, RIGHT1])


@inlined
def _adopt(states: Indices, state: int, subtree: int, views: Hashes) -> None:
    child = states[subtree, WORD]
    on_left = child < states[state, WORD]
    outermost = LEFT1 if on_left else RIGHT1
    states[state, outermost + 1] = states[state, outermost]
    states[state, outermost] = child
    states[state, LEFT_SET if on_left else RIGHT_SET] |= 1 << (views[0, child, _TAG] % 31)
    states[state, VALENCY] += 1 if on_left else 1 << 16
    states[state, FIRST] = min(states[state, FIRST], states[subtree, FIRST])
    states[state, LAST] = max(states[state, LAST], states[subtree, LAST])


@inlined
def signature(states: Indices, state: int) -> int:
    """States that share this have much the same future, so the beam keeps only the best of them."""
    return mix(states[state, STACK], states[state, NEXT])


@inlined
def new_arc(states: Indices, state: int, action: int) -> tuple[int, int]:
    """The dependent and the head that LEFT or RIGHT would join."""
    top, second = states[state, WORD], states[states[state, BELOW], WORD]
    return (second, top) if action == LEFT else (top, second)


@inlined
def write_heads(states: Indices, state: int, heads: Indices) -> None:
    while state != START:
        action, state = states[state, ACTION], states[state, PARENT]
        if action in (LEFT, RIGHT):
            dependent, head = new_arc(states, state, action)
            heads[dependent] = head
