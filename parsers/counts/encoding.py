"""Sentences as the arrays of hashed words and tags that the counts parser works on."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.tagset import playing, reduced_long_tag
from rehang.treebank.arrays import Coded
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Sentence

FUNCTION_WORDS = 100
"""This many of the commonest words are tags of their own, as prepositions are in the paper."""
_ROOT = ("", "", "", "", "")


class Nodes(NamedTuple):
    """Each sentence's root and then its words, with all sentences end to end."""

    starts: NDArray[np.int64]
    heads: NDArray[np.int64]
    """Counted from the sentence's start."""
    pauses: NDArray[np.int64]
    """How many punctuation marks come before each node."""
    verbs: NDArray[np.int64]
    first_reading: NDArray[np.int64]
    """Where each node's readings start in the arrays below."""
    weights: NDArray[np.float64]
    tags: NDArray[np.int64]
    """The reduced tag."""
    symbols: NDArray[np.int64]
    """The reduced tag, with the form if it is a function word."""
    words: NDArray[np.int64]
    """The lemma, or the form where there is none."""


def function_words(sentences: Sequence[Sentence]) -> list[str]:
    forms = Counter(map(str.lower, chain.from_iterable(s.forms for s in sentences)))
    return sorted(form for form, _ in forms.most_common(FUNCTION_WORDS))


def encode(sentences: Sequence[Sentence], scheme: Scheme, function: Sequence[str]) -> Nodes:
    readings, weights, sizes = _readings(sentences)
    kind_of, kinds = Coded.of(readings)
    described = _describe(kinds, scheme, frozenset(function))
    tags, symbols, words, is_pause, is_verb = (column[kind_of] for column in described.T)
    first = np.cumsum([0, *sizes])
    mostly_verb = np.add.reduceat(is_verb * weights, first[:-1]) > 0.5
    return Nodes(
        starts=np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)]),
        heads=np.fromiter(chain.from_iterable((0, *s.heads) for s in sentences), np.int64),
        pauses=np.append(0, np.cumsum(is_pause[first[:-1]])),
        verbs=np.append(0, np.cumsum(mostly_verb)),
        first_reading=first,
        weights=weights,
        tags=tags,
        symbols=symbols,
        words=words,
    )


def _readings(
    sentences: Sequence[Sentence],
) -> tuple[list[Any], NDArray[np.float64], list[int]]:
    """Form, lemma and tag of every reading; their weights; and how many each node has."""
    readings: list[Any] = []
    weights: list[float] = []
    sizes: list[int] = []
    for s in sentences:
        readings.append(_ROOT)
        if s.readings:
            pairs = zip(s.forms, s.readings, strict=True)
            readings += [(form, *reading[:4]) for form, word in pairs for reading in word]
            weights += [1.0, *[reading.weight for word in s.readings for reading in word]]
            sizes += [1, *map(len, s.readings)]
        else:
            readings += zip(s.forms, s.lemmas, s.upos, s.xpos, s.feats, strict=True)
            weights += [1.0] * (len(s) + 1)
            sizes += [1] * (len(s) + 1)
    return readings, np.array(weights), sizes


def _describe(readings: list[Any], scheme: Scheme, function: frozenset[str]) -> NDArray[np.int64]:
    @cache
    def of_tag(upos: str, xpos: str, feats: str) -> tuple[int, bool]:
        if not xpos:
            return 0, False
        reduced = reduced_long_tag(Reading("_", upos, xpos, feats), scheme)
        return crc32(reduced.encode()), playing("verb", [(upos, xpos, feats)], scheme)[0]

    rows = []
    for form, lemma, upos, xpos, feats in readings:
        tag, is_verb = of_tag(upos, xpos, feats)
        lower = form.lower()
        symbol = crc32(lower.encode(), tag) if lower in function else tag
        word = crc32((lower if lemma == "_" else lemma).encode())
        rows.append((tag, symbol, word, not form[:1].isalnum(), is_verb))
    return np.array(rows, np.int64)
