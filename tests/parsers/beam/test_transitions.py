from itertools import product

import numpy as np
import pytest
from hypothesis import given
from support import head_lists

from rehang.parsers.beam import transitions
from rehang.parsers.beam.encoding import COLUMNS
from rehang.parsers.beam.oracle import oracle
from rehang.parsers.beam.transitions import IDLE, LEFT, RIGHT, SHIFT, START, SWAP
from rehang.treebank.sentence import is_tree

ROOT_ROW = 3


def replay(actions, length):
    """The textbook system, on lists."""
    stack, buffer, heads = [0], list(range(1, length + 1)), {}
    for action in actions:
        if action == SHIFT:
            stack.append(buffer.pop(0))
        elif action == SWAP:
            assert 0 < stack[-2] < stack[-1]
            buffer.insert(0, stack.pop(-2))
        else:
            dependent = stack.pop({LEFT: -2, RIGHT: -1}[action])
            heads[dependent] = stack[-1]
    assert (stack, buffer) == ([0], [])
    return [heads[word] for word in range(1, length + 1)]


@pytest.fixture(scope="module")
def walk():
    """Takes the actions that `choose` picks from those allowed, and gives them and the heads."""
    from numba import njit

    start = njit(lambda *given: transitions.start(*given))
    allowed = njit(lambda *given: transitions.allowed(*given))
    advance = njit(lambda *given: transitions.advance(*given))
    write_heads = njit(lambda *given: transitions.write_heads(*given))

    def run(length, single_root, choose):
        end = ROOT_ROW + length + 1
        states = np.zeros((transitions.most_steps(length) + 2, transitions.FIELDS), np.int32)
        views, heads = np.zeros((1, end, len(COLUMNS)), np.uint32), np.zeros(end, np.int32)
        start(states, ROOT_ROW)
        state, taken = START, []
        while (bits := allowed(states, state, ROOT_ROW, end, single_root)) != 1 << IDLE:
            assert state + 1 < len(states)
            options = [action for action in range(IDLE) if bits >> action & 1]
            taken.append(choose(options))
            assert taken[-1] in options
            advance(states, state, taken[-1], state + 1, views)
            state += 1
        write_heads(states, state, heads)
        return taken, (heads[ROOT_ROW + 1 :] - ROOT_ROW).tolist()

    return run


def crosses(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)


def test_the_oracle_builds_every_small_tree_and_swaps_only_where_arcs_cross():
    trees = [heads for heads in product(range(6), repeat=5) if is_tree(heads)]
    assert len(trees) == 6**4
    for heads in trees:
        actions = oracle(heads, single_root=False)
        assert replay(actions, 5) == list(heads)
        assert (SWAP in actions) == crosses(heads)


def test_the_oracle_swaps_a_finished_phrase_at_once():
    # A hearing is scheduled on the issue today: "on the issue" passes two words, not six.
    assert oracle([2, 3, 0, 3, 2, 7, 5, 4], single_root=True).count(SWAP) == 2


@pytest.mark.parametrize(
    "name", ["en-ewt", "hu-szeged", "cs-fictree-prague", "cs-cltt", "fr-rhapsodie-sud"]
)
def test_the_oracle_builds_every_real_tree(real, name):
    treebank = real(name)
    for sentence in treebank:
        actions = oracle(sentence.heads, treebank.scheme.single_root)
        assert replay(actions, len(sentence)) == list(sentence.heads)


def test_extra_roots_are_hung_on_the_first():
    assert replay(oracle([2, 0, 0, 3, 0], single_root=True), 5) == [2, 0, 2, 3, 2]


def test_a_tree_that_needs_too_many_swaps_has_no_actions():
    assert oracle([0] * 50 + list(range(1, 51)), single_root=False) == b""


@given(heads=head_lists())
def test_states_follow_the_oracle(walk, heads):
    single_root = heads.count(0) == 1
    actions = iter(oracle(heads, single_root))
    assert walk(len(heads), single_root, lambda _: next(actions))[1] == heads


@pytest.mark.parametrize("single_root", [True, False])
def test_any_allowed_actions_build_a_tree(walk, single_root):
    random = np.random.default_rng(0)
    for length, choose in product(range(1, 30), [lambda x: x[random.integers(len(x))], min, max]):
        actions, heads = walk(length, single_root, choose)
        assert heads == replay(actions, length)
        assert is_tree(heads)
        assert heads.count(0) == 1 or not single_root


def test_endless_swapping_is_stopped(walk):
    actions, _ = walk(40, False, lambda options: SWAP if SWAP in options else options[0])
    assert actions.count(SWAP) == transitions.most_swaps(40)
