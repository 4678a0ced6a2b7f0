"""How often the pattern of an arc has each relation, over the whole treebank."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rehang.audit.corpus import NONE, CodedCorpus, Ints, number, occurrences
from rehang.audit.detectors.nuclei import NIL, Variation, pair_label, relations_of
from rehang.audit.detectors.surroundings import Shape, Surroundings

VIEWS = {
    "words": "word.lemma head.lemma side",
    "lemma": "word.lemma head.tag side",
    "marker": "marker.lemma word.tag head.tag",
    "head_lemma": "word.tag head.lemma side",
    "tags": "word.tag head.tag side",
    "head_label": "head.relation side",
}
"""From the narrowest to the widest."""


class Counts(NamedTuple):
    """How often a pattern has the annotated relation, the proposed one, and any."""

    old: Ints
    new: Ints
    total: Ints


class Comparison(NamedTuple):
    now: Counts
    """Of the pattern with the annotated head."""
    then: Counts
    """Of that with the proposed one."""


def view_counts(
    shape: Shape, view: str, word: Ints, head: Ints, new: Ints
) -> tuple[Ints, Ints, Comparison]:
    """For all words, how often their pattern has their relation, and any. Then the proposals'."""
    corpus, size = shape.corpus, len(shape.corpus)
    seen = Surroundings(shape, np.r_[np.arange(size), word], np.r_[corpus.head, head])
    patterns, relation = number(*map(seen.__getitem__, VIEWS[view].split())), corpus.relation[:-1]
    own = patterns[:size]
    sides = (_count(own, relation, at, relation[word], new) for at in (own[word], patterns[size:]))
    return occurrences(own, relation), occurrences(own), Comparison(*sides)


def nucleus_counts(
    corpus: CodedCorpus, variation: Variation, word: Ints, head: Ints, relation: Ints
) -> Comparison:
    """Where the head changes, each of the two pairs is `NIL` before or after."""
    labels = relations_of(corpus, variation.label)
    nucleus, old_head = np.append(variation.nucleus, NONE), corpus.head[word]
    old, new = pair_label(corpus.relation[word], old_head > word), pair_label(relation, head > word)
    stays = head == old_head
    now, then = (nucleus[variation.index(word, heads)] for heads in (old_head, head))
    return Comparison(
        _count(variation.nucleus, labels, now, old, np.where(stays, new, NIL)),
        _count(variation.nucleus, labels, then, np.where(stays, old, NIL), new),
    )


def _count(patterns: Ints, labels: Ints, asked: Ints, old: Ints, new: Ints) -> Counts:
    size = len(patterns)
    pairs = number(np.r_[patterns, asked, asked], np.r_[labels, old, new])
    old_count, new_count = among_first(pairs, size)[size:].reshape(2, -1)
    total = among_first(number(np.r_[patterns, asked]), size)[size:]
    return Counts(*(counts.astype(np.int32) for counts in (old_count, new_count, total)))


def among_first(numbers: Ints, size: int) -> Ints:
    """For each number, how often it stands among the first `size`."""
    return np.bincount(numbers[:size], minlength=numbers.max(initial=0) + 1)[numbers]
