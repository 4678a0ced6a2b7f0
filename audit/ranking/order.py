"""Ordering the proposals: one for each word, with the repeats of a pattern side by side."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, CodedCorpus, Floats, Ints, firsts, number
from rehang.audit.detectors.surroundings import Shape, Surroundings
from rehang.audit.ranking.proposals import Proposals
from rehang.audit.ranking.weights import WEIGHTS

PATTERN = ("word.lemma", "word.tag", "marker.lemma", "head.tag", "side")
"""What the rows of a group share before and after the change, besides their labels."""
GROUP_SPREAD = 2
"""A row that scores this many times lower than the best of its pattern starts a new group."""


class Ranking(NamedTuple):
    proposal: Ints
    group: Ints
    """From 1, in order."""
    score: Floats
    """The mean of the group."""


def scores(features: pd.DataFrame, weights: Mapping[str, float] = WEIGHTS) -> Floats:
    """From 0 to 1. Summed column by column, so that no BLAS can vary the last digit."""
    total = np.full(len(features), weights["bias"])
    for name in features.columns:
        total += weights[name] * features[name].to_numpy()
    score: Floats = np.round(1 / (1 + np.exp(-total)), 9)
    return score


def rank(shape: Shape, proposals: Proposals, score: Floats, left_out: Ints) -> Ranking:
    """Rank the proposals for all words but those `left_out`."""
    order: Ints = np.argsort(-score, kind="stable")
    order = _compatible(shape.corpus, proposals, order[~np.isin(proposals.word[order], left_out)])
    score, pattern = score[order], _patterns(shape, proposals[order])
    best_of_pattern = score[firsts(pattern)][pattern]
    times_lower = np.maximum(best_of_pattern / np.maximum(score, 1e-9), 1)
    group = number(pattern, (np.log(times_lower) / np.log(GROUP_SPREAD)).astype(int))
    mean = (np.bincount(group, score) / np.bincount(group))[group]
    final = np.lexsort((group, -mean))
    return Ranking(order[final], number(group[final]) + 1, mean[final])


def _patterns(shape: Shape, proposals: Proposals) -> Ints:
    corpus, word = shape.corpus, proposals.word
    views = [Surroundings(shape, word, head) for head in (corpus.head[word], proposals.head)]
    moves = corpus.head[word] != proposals.head
    # Rows that move a word are alike only if the heads have the same lemmas.
    heads = (view["head.lemma"] * moves for view in views)
    shared = (view[name] for view in views for name in PATTERN)
    return number(corpus.label[word], proposals.label, *heads, *shared)


def _compatible(corpus: CodedCorpus, proposals: Proposals, order: Ints) -> Ints:
    """The first proposal for each word, such that any choice among them leaves a tree."""
    kept: dict[int, int] = {}
    added: dict[int, dict[int, int]] = defaultdict(dict)
    for index, word, head in np.c_[order, proposals.word[order], proposals.head[order]].tolist():
        new_heads = added[int(corpus.sentence[word])]
        if word not in kept and not _can_reach(head, word, corpus.head, new_heads):
            kept[word], new_heads[word] = index, head
    return np.array(list(kept.values()), dtype=int)


def _can_reach(start: int, goal: int, heads: Ints, new_heads: dict[int, int]) -> bool:
    """Whether some mix of old and new heads leads up from one word to another."""
    seen, waiting = {NONE}, [start]
    while waiting:
        if (word := waiting.pop()) not in seen:
            seen.add(word)
            waiting += int(heads[word]), new_heads.get(word, NONE)
    return goal in seen
