"""A later version of a treebank, laid over the audited one. It is only ever used for scoring."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from rehang.audit.corpus import NONE, Corpus, Flags, Ints
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.speed import Memo
from rehang.treebank.treebank import Treebank

ALIKE = 0.6
"""The share of words that a respelt or retokenized sentence must keep."""
_KEYS: tuple[Callable[[Sentence], Hashable], ...] = (
    lambda sentence: (sentence.id, sentence.forms),
    lambda sentence: sentence.forms,
    lambda sentence: sentence.id,
)


@dataclass(frozen=True)
class Truth:
    known: Flags
    """Whether the word, and its head in the newer version, stand in both versions."""
    head: Ints
    relation: Ints
    changed: Flags


def align(treebank: Treebank, corpus: Corpus, newer: Treebank) -> Truth:
    known = np.zeros(len(corpus), dtype=bool)
    head, relation = np.full(len(corpus), NONE), np.zeros(len(corpus), dtype=int)
    numbers = Memo[str, int](lambda _: len(corpus.label_names) + len(numbers))
    names = map(treebank.scheme.relation, corpus.label_names)
    numbers.update(zip(names, corpus.relation_of.tolist(), strict=True))
    relations = Memo[str, int](lambda label: numbers[treebank.scheme.relation(label)])
    for index, new in _partners(treebank, newer):
        start = int(corpus.starts[index])
        places = {n + 1: start + o for o, n in _same_words(treebank.sentences[index], new)}
        for word, at in places.items():
            new_head = new.heads[word - 1]
            if new_head == ROOT or new_head in places:
                known[at], head[at] = True, places.get(new_head, NONE)
                relation[at] = relations[new.labels[word - 1]]
    if not known.any():
        raise RehangError(
            f"{newer.name} has no sentence of {treebank.name}. "
            "Give --against a later release or a corrected copy of the same text."
        )
    changed = known & ((head != corpus.head) | (relation != corpus.relation[:-1]))
    return Truth(known, head, relation, changed)


def _partners(old: Treebank, new: Treebank) -> Iterator[tuple[int, Sentence]]:
    """Pair sentences by name and words, then by words, then by name; repeats in their order."""
    single, free = dict(enumerate(old)), dict(enumerate(new))
    for key in _KEYS:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, sentence in free.items():
            waiting[key(sentence)].append(index)
        waiting.pop(None, None)
        for index, sentence in list(single.items()):
            if partners := waiting.get(key(sentence)):
                del single[index]
                yield index, free.pop(partners.popleft())


def _same_words(old: Sentence, new: Sentence) -> list[tuple[int, int]]:
    if old.forms == new.forms:
        return [(index, index) for index in range(len(old))]
    matcher = SequenceMatcher(None, old.forms, new.forms, autojunk=False)
    if matcher.ratio() < ALIKE:
        return []
    return [(a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
