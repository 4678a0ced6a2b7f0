"""A later version of a treebank, laid over the audited one. It is only ever used for scoring."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rehang.audit.corpus import NONE, CodedCorpus, Flags, Ints
from rehang.treebank.errors import RehangError
from rehang.treebank.matching import REVISED_TEXT, pair_sentences, same_words
from rehang.treebank.sentence import ROOT
from rehang.treebank.speed import Memo
from rehang.treebank.treebank import Treebank


@dataclass(frozen=True)
class Truth:
    known: Flags
    """Whether the word, and its head in the newer version, stand in both versions."""
    head: Ints
    relation: Ints
    label: NDArray[np.object_]
    """As text, since the audited version may lack it."""
    changed: Flags


def align(treebank: Treebank, corpus: CodedCorpus, newer: Treebank) -> Truth:
    known = np.zeros(len(corpus), dtype=bool)
    head, relation = np.full(len(corpus), NONE), np.zeros(len(corpus), dtype=int)
    label = np.full(len(corpus), "", dtype=object)
    relation_of = treebank.scheme.relation
    numbers = dict(zip(map(relation_of, corpus.label_names), corpus.relation_of, strict=True))
    unknown = len(corpus.label_names)
    relations = Memo[str, int](lambda label: numbers.get(relation_of(label), unknown))
    for index, partner in pair_sentences(treebank.sentences, newer.sentences, REVISED_TEXT).items():
        old, new = treebank.sentences[index], newer.sentences[partner]
        start = int(corpus.starts[index])
        places = {theirs + 1: start + ours for ours, theirs in same_words(old, new)}
        for word, at in places.items():
            new_head = new.heads[word - 1]
            if new_head == ROOT or new_head in places:
                known[at], head[at] = True, places.get(new_head, NONE)
                label[at] = new.labels[word - 1]
                relation[at] = relations[label[at]]
    if not known.any():
        raise RehangError(
            f"{newer.name} has no sentence of {treebank.name}. "
            "Give --against a later release or a corrected copy of the same text."
        )
    changed = known & ((head != corpus.head) | (relation != corpus.relation[:-1]))
    return Truth(known, head, relation, label, changed)
