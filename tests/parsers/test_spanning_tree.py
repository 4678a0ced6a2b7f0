from functools import cache
from itertools import product

import numpy as np
import pytest
from ufal.chu_liu_edmonds import chu_liu_edmonds

from rehang.parsers.spanning_tree import best_heads
from rehang.treebank.sentence import ROOT, is_tree


@cache
def all_trees(words, single_root):
    trees = filter(is_tree, product(range(words + 1), repeat=words))
    return np.array([tree for tree in trees if not single_root or tree.count(ROOT) == 1])


def total(scores, heads):
    return scores[np.arange(len(scores)), heads].sum(axis=-1)


def with_ties(random, shape):
    return random.integers(3, size=shape).astype(float)


def with_forbidden_arcs(random, shape):
    return np.where(random.random(shape) < 0.4, -np.inf, 50 * random.normal(size=shape))


@pytest.mark.parametrize("single_root", [False, True])
@pytest.mark.parametrize("draw", [np.random.Generator.random, with_ties, with_forbidden_arcs])
def test_no_tree_is_better(single_root, draw):
    random = np.random.default_rng(1)
    for words, _ in product(range(1, 7), range(60)):
        scores = draw(random, (words, words + 1))
        heads = best_heads(scores, single_root)
        assert is_tree(heads)
        assert not single_root or heads.count(ROOT) == 1
        best = total(scores, all_trees(words, single_root)).max()
        assert total(scores, heads) == pytest.approx(best)


@pytest.mark.parametrize("single_root", [False, True])
def test_long_sentences_agree_with_another_decoder(single_root):
    random = np.random.default_rng(2)
    for words in (20, 60, 200):
        square = random.normal(size=(words + 1, words + 1))
        square += square.T  # Words that like each other make many cycles.
        heads = best_heads(square[1:], single_root)
        square[:, ROOT] -= 1000 * single_root
        assert heads == chu_liu_edmonds(square)[0][1:]


def test_no_words():
    assert best_heads(np.zeros((0, 1)), True) == []


@pytest.mark.parametrize("scores", [np.zeros((2, 2)), [[np.nan, 0]], [[np.inf, 0]]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(ValueError, match="Arc scores"):
        best_heads(scores, True)
