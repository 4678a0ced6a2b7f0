"""From what the detectors say to the evidence that is kept: chances, and figures to cite."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rehang.audit.corpus import Floats, Ints, firsts, number
from rehang.audit.evidence import STEPS_PER_NAT, Columns, Evidence, PackedSentences
from rehang.audit.learning.moves import move_of
from rehang.audit.learning.ranking import worth
from rehang.audit.ranking.features import Extractor
from rehang.audit.ranking.network import Ranker, sigmoid
from rehang.audit.review.conventions import Conventions
from rehang.audit.review.review_file import Place
from rehang.treebank.treebank import Treebank

UNDOUBTED = -3.8
"""The log odds that a word is wrong for which no detector proposes anything."""
MIN_CHANCE = 0.02
"""A proposal that is less likely to be the fix is dropped, unless it is the word's best."""
OUTVOTED, OUTVOTED_DOUBT = 3, -1
"""If the same context has the proposal thrice as often, the word has at least such log odds."""
RARE_DOUBLE = 0.02
_BLOCK = 20_000


def weigh(
    treebank: Treebank,
    places: Sequence[Place],
    extractor: Extractor,
    rankers: Sequence[Ranker],
    about: dict[str, Any],
) -> Evidence:
    corpus, found, word = extractor.corpus, extractor.found, extractor.word
    wrong, chance = _chances(extractor, rankers)
    nucleus = extractor.counts["nucleus"].then
    is_outvoted = nucleus.new >= OUTVOTED * np.maximum(nucleus.old, 1)
    wrong = np.where(is_outvoted, np.maximum(wrong, OUTVOTED_DOUBT), wrong)
    order = np.lexsort((-worth(sigmoid(wrong), chance), word))
    best = order[firsts(number(word[order]))]
    doubt, guess = np.full(len(corpus), UNDOUBTED, np.float32), np.zeros(len(corpus), np.int32)
    doubt[word[best]] = wrong[best]
    moves = move_of(corpus, word[best], extractor.head[best])
    guess[word[best]] = number(moves, extractor.new[best]) + 1
    surprisal = np.empty(found.cloze.relation_logp.shape, dtype=np.uint8)
    for steps, logp in zip(surprisal.T, found.cloze.relation_logp.T, strict=True):
        steps[:] = np.clip(logp * -STEPS_PER_NAT, 0, 255)
    words: Columns = {
        "doubt": doubt,
        "surprisal": surprisal,
        "sources": _sources(extractor),
        "guess": guess,
        "rival": _rivals(surprisal, extractor.relation),
        "rule": np.maximum(found.violations.broken, found.violations.involved),
    }
    kept = np.union1d(best, np.flatnonzero(chance >= MIN_CHANCE))
    proposals = {name: c[kept] for name, c in (_figures(extractor) | {"chance": chance}).items()}
    labels = corpus.label_names[1:]
    return Evidence(
        about,
        corpus,
        PackedSentences.of(treebank.sentences),
        list(places),
        list(map(Place.name, places, treebank.sentences)),
        Conventions(treebank.scheme, labels, found.violations.structure),
        words,
        proposals,
    )


def _chances(extractor: Extractor, rankers: Sequence[Ranker]) -> tuple[Floats, Floats]:
    """For each proposal, the log odds that its word is wrong, and its chance of being the fix."""
    logits = np.zeros((2, len(extractor.word)), dtype=np.float32)
    for start in range(0, len(extractor.word), _BLOCK):
        features = extractor.table(rows := slice(start, start + _BLOCK))
        for ranker in rankers:
            logits[:, rows] += [network.logits(features) for network in ranker]
    return logits[0], sigmoid(logits[1])


def _sources(extractor: Extractor) -> Floats:
    """How much each detector doubts each word, with 0 for about as much as at the list's end."""
    features = extractor.of_words
    surprises = (
        features[name] - 1.5 for name in ("surprise", "neural_surprise") if name in features
    )
    return np.column_stack([1 - 2 * features["upheld"], *surprises]).astype(np.float16)


def _rivals(surprisal: Ints, relation: Ints) -> Ints:
    """The likeliest relation of each word besides its own."""
    others = surprisal.copy()
    others[np.arange(len(relation)), relation] = 255
    return np.asarray(others.argmin(axis=1), dtype=np.int16)


def _figures(extractor: Extractor) -> Columns:
    proposals, word = extractor.found.cloze.proposals, extractor.word
    is_double, _, doubling = extractor.doubles
    figures = {
        "word": word,
        "head": proposals.head,
        "label": proposals.label,
        "parsers": extractor.agreeing.sum(axis=0).astype(np.int8),
        "mends": extractor.mends,
        "uncrosses": extractor.uncrosses,
        "is_double": is_double[word] & (doubling[extractor.old] < np.log(RARE_DOUBLE)),
        "cloze": np.c_[extractor.logp[word], proposals.head_logp + proposals.label_logp],
    }
    if extractor.neural_logp:
        old, new = (np.add(*side) for side in extractor.neural_logp)
        figures["neural"] = np.c_[old[word], new]
    return figures | {view: np.c_[*now, *then] for view, (now, then) in extractor.counts.items()}
