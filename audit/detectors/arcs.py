"""What a model thinks of the arcs that words might have."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rehang.audit.corpus import CodedCorpus, Floats, Ints, number

LIKELY_HEAD = 0.02
"""A head is kept above this probability, and the annotated one always."""
EPSILON = 1e-7

VotedArcs = tuple[Ints, Ints, Ints]
"""Word, head and label of arcs that some detector speaks for."""


class Arcs(NamedTuple):
    """Sorted by word. The annotated head of a word is the first of its rows."""

    word: Ints
    head: Ints
    head_probability: Floats
    label_probabilities: Floats
    """For each arc and label, given the head."""

    def rows(self, words: Ints, heads: Ints) -> Ints:
        """Where these pairs stand. One that is not here gets a number past the end."""
        return number(np.r_[self.word, words], np.r_[self.head, heads])[len(self.word) :]

    def likely(self, least: float) -> VotedArcs:
        joint = self.label_probabilities * self.head_probability[:, None]
        row, label = np.nonzero(joint > least)
        return self.word[row], self.head[row], label


def by_relation(corpus: CodedCorpus, label_probabilities: Floats) -> Floats:
    """With the subtypes of each relation added up."""
    sums = np.zeros((len(label_probabilities), corpus.relations), dtype=np.float32)
    for label, relation in enumerate(corpus.relation_of):
        sums[:, relation] += label_probabilities[:, label]
    return sums


def logp(probabilities: Floats) -> Floats:
    logs: Floats = np.log(probabilities.astype(np.float32) + np.float32(EPSILON))
    return logs
