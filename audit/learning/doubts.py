"""Which words are wrong: the ranker's odds, moved by the answers on like words.

Each template parts the words into families, and each family gets a weight in a logistic model.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rehang.audit.corpus import NONE, Floats, Ints, number
from rehang.audit.detectors.surroundings import Surroundings
from rehang.audit.evidence import Evidence
from rehang.audit.learning.choice import design, fit_choice
from rehang.audit.learning.examples import Examples
from rehang.audit.ranking.network import sigmoid

TEMPLATES = {
    "all": 0.5,
    "rule": 1.0,
    "sentence": 0.8,
    "parent": 0.6,
    "word.lemma": 0.5,
    "word.relation": 0.7,
    "word.label": 0.4,
    "word.relation guess": 0.8,
    "word.relation rival": 0.5,
    "word.relation rule": 0.6,
    "word.relation word.tag": 0.6,
    "word.relation word.tag head.tag side": 0.7,
    "word.relation word.fine_tag head.fine_tag": 0.5,
    "word.relation word.feats": 0.5,
    "word.relation head.relation": 0.4,
    "word.relation distance": 0.4,
    "word.relation word.lemma": 1.0,
    "word.label word.lower head.tag": 0.7,
    "word.relation word.lemma head.lemma": 0.7,
    "word.relation head.lemma": 0.8,
    "word.relation marker.lemma": 0.6,
    "word.relation marker.label word.tag": 0.5,
    "word.relation inner.label": 0.4,
    "word.relation outer.label": 0.4,
    "word.relation word:-1.lower": 0.5,
    "word.relation word:1.lower": 0.5,
    "word.relation word:-1.label word:1.label": 0.4,
}
"""With the standard deviation, in log odds, that their weights are expected to have."""
NEARBY = (1.5, 0.7, 0.7)
"""What is expected where an answer has replaced a word's head, changed it, or a dependent."""
NEARBY_SPREAD = 0.6
TRUST_SPREAD = 0.25
"""How far the answers may move the weight of the ranker's own odds from 1."""
CURIOSITY = 0.1
"""A bonus for the words of large families that few answers have tried."""


class Doubts(NamedTuple):
    """Log odds, for each word."""

    expected: Floats
    hopeful: Floats
    """With the bonus for what an answer could teach."""


class DoubtModel:
    def __init__(self, evidence: Evidence) -> None:
        self.corpus = corpus = evidence.corpus
        self.prior = evidence.words["doubt"]
        words = np.arange(len(corpus))
        seen = Surroundings(evidence.shape, words, corpus.head)
        seen.values.update(evidence.words, all=0 * words, sentence=corpus.sentence)
        seen.values["parent"] = np.where(corpus.head == NONE, words, corpus.head)
        self.families = np.empty((len(TEMPLATES), len(corpus)), dtype=np.int32)
        """For each template and word. No two templates share a number."""
        spreads: list[Floats] = []
        for row, (template, spread) in zip(self.families, TEMPLATES.items(), strict=True):
            numbers = number(*map(seen.__getitem__, template.split()))
            row[:] = numbers + sum(map(len, spreads))
            spreads.append(np.full(numbers.max() + 1, spread, dtype=np.float32))
        self.spread = np.concatenate(spreads)
        self.reach = np.log(np.bincount(self.families.ravel()), dtype=np.float32)
        self.untried = self.prior + self._sum(self._bonus(self.spread**2, slice(None)))

    def doubts(self, examples: Examples) -> Doubts:
        words, dense = examples.word, self._dense(examples)
        met, columns = np.unique(self.families[:, words].T, return_inverse=True)
        columns = columns.reshape(len(words), -1)
        spreads = np.array([*[NEARBY_SPREAD] * len(NEARBY), TRUST_SPREAD])
        means = np.array([*NEARBY, 0])
        features = design(columns, self.spread[met], dense[words] * spreads)
        offsets = self.prior[words] + dense[words] @ means
        point = fit_choice(features, offsets, np.arange(len(words)), examples.wrong)

        chance = sigmoid(offsets + features @ point)
        seen = np.bincount(columns.ravel(), np.repeat(chance * (1 - chance), len(TEMPLATES)))
        before = self.spread[met] ** 2
        # One complex table carries both numbers through the one costly pass over all the words.
        table = np.zeros(len(self.spread), dtype=np.complex64)
        table.real[met] = point[: len(met)] * self.spread[met]
        table.imag[met] = self._bonus(1 / (1 / before + seen), met) - self._bonus(before, met)
        sums = self._sum(table)
        shift = sums.real + dense @ (means + point[len(met) :] * spreads).astype(np.float32)
        return Doubts(self.prior + shift, self.untried + shift + sums.imag)

    def _bonus(self, variance: Floats, families: Ints | slice) -> Floats:
        return CURIOSITY * variance * self.reach[families]

    def _sum(self, table: Floats) -> Floats:
        total = table.take(self.families[0])
        for row in self.families[1:]:
            total += table.take(row)
        return total

    def _dense(self, examples: Examples) -> Floats:
        """The changes nearby, but for those of a word's own answer; and the ranker's odds."""
        head, by = self.corpus.head, examples.changed_by
        words, changed = np.arange(len(head)), np.flatnonzero(by != NONE)
        dense = np.zeros((len(head), 4), dtype=np.float32)
        successor = examples.successor[head]
        dense[:, 0] = (successor != NONE) & (successor != words)
        dense[:, 1] = (by[head] != NONE) & (by[head] != words)
        dense[head[changed[(head[changed] != NONE) & (by[changed] != head[changed])]], 2] = 1
        dense[:, 3] = self.prior + 1
        return dense
