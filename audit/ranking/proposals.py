"""Other arcs for the words that some model doubts, with the cloze test's opinion of each."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from rehang.audit.corpus import NONE, CodedCorpus, Flags, Floats, Ints, number
from rehang.audit.detectors.cloze import guess_arcs
from rehang.audit.detectors.committee import deal_folds
from rehang.audit.detectors.surroundings import Shape
from rehang.harness.execution.workers import Workers

PART_WORDS = 400_000
"""A larger treebank takes the cloze test in parts, which bounds the memory that it needs."""
MAX_ANNOTATED = 0.7
"""A word gets proposals only if the cloze test gives its arc no more than this probability."""
MIN_PROPOSED = 0.08
"""An arc that nothing else votes for is proposed above this probability."""
EPSILON = 1e-7

VotedArcs = tuple[Ints, Ints, Ints]
"""Word, head and label of the arcs that parsers or variation nuclei speak for."""


@dataclass(frozen=True)
class Proposals:
    """Each differs from the annotation in head or in relation."""

    word: Ints
    head: Ints
    label: Ints
    head_logp: Floats
    """The log probability of the head."""
    label_logp: Floats
    """The log probability of the relation, given the head."""

    def __getitem__(self, chosen: Ints | Flags) -> Proposals:
        return Proposals(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: list[Proposals]) -> Proposals:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


def propose(
    shape: Shape, voted: VotedArcs, seed: int, workers: Workers
) -> tuple[Proposals, Proposals]:
    """The annotated arcs of all words but punctuation, and the proposals for some of them."""
    words = np.flatnonzero(~shape.corpus.punctuation)
    parts = np.array_split(words, len(words) // PART_WORDS + 1)
    results = workers.run(
        _propose_for, (shape, voted, seed), parts, words=len(words), description="Cloze test"
    )
    ordered = [result for _, result in sorted(results, key=lambda item: item[0])]
    annotated, proposed = (Proposals.joined(list(side)) for side in zip(*ordered, strict=True))
    return annotated, proposed


def _propose_for(shared: tuple[Shape, VotedArcs, int], words: Ints) -> tuple[Proposals, Proposals]:
    shape, voted, seed = shared
    corpus = shape.corpus
    usable = np.isin(voted[0], words) & _leaves_a_tree(corpus, voted[0], voted[1])
    word, head, label = (column[usable] for column in voted)
    # Copies of a sentence may part here: how the same words are annotated elsewhere is evidence.
    folds = deal_folds(np.arange(len(corpus.text)), seed, 0)
    arcs = guess_arcs(shape, words, (word, head), folds, seed)

    labels = arcs.label_probabilities * _labels_in_place(corpus)[(arcs.head == NONE).astype(int)]
    members = corpus.relation_of[:, None] == np.arange(corpus.relation_of.max() + 1)
    relations = np.stack([labels[:, column].sum(axis=1) for column in members.T], axis=1)
    joint = relations * arcs.head_probability[:, None]

    def chosen(row: Ints, label: Ints) -> Proposals:
        probabilities = arcs.head_probability[row], relations[row, corpus.relation_of[label]]
        head_logp, label_logp = (np.log(p + EPSILON) for p in probabilities)
        return Proposals(arcs.word[row], arcs.head[row], label, head_logp, label_logp)

    own = np.searchsorted(arcs.word, words), corpus.relation[words]
    suspects = words[joint[own] <= MAX_ANNOTATED]
    voted_rows = number(np.r_[arcs.word, word], np.r_[arcs.head, head])[len(arcs.word) :]
    wanted = joint > MIN_PROPOSED  # One row a word and head, one column a relation.
    wanted[voted_rows, corpus.relation_of[label]] = True
    wanted &= np.isin(arcs.word, suspects)[:, None] & (relations > 0)
    wanted[own] = wanted[:, 0] = False  # Relation 0 is the padding.
    row, relation = np.nonzero(wanted)
    best_label = np.where(members.T[relation], labels[row], -1).argmax(axis=1)
    return chosen(own[0], corpus.label[words]), chosen(row, best_label)


def _labels_in_place(corpus: CodedCorpus) -> Flags:
    """Row 0: the labels that may stand below a word. Row 1: those that may stand on the root."""
    counts = np.zeros((2, len(corpus.label_names)))
    np.add.at(counts, ((corpus.head == NONE).astype(int), corpus.label[:-1]), 1)
    return (counts > 0.01 * counts[::-1]) if corpus.single_root else counts > 0


def _leaves_a_tree(corpus: CodedCorpus, words: Ints, heads: Ints) -> Flags:
    allowed: Flags = (heads != NONE) | (corpus.head[words] == NONE) | (not corpus.single_root)
    at = np.flatnonzero(heads != NONE)
    above = heads[at]
    while len(at):
        allowed[at[above == words[at]]] = False
        above = corpus.head[above]
        at, above = at[above != NONE], above[above != NONE]
    return allowed
