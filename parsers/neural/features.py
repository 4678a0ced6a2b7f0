"""What the network knows of a word beside its vector: its spelling, lemma and tag. No torch."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array, hstack

from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.tag_analysis import OR, analyse
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import Memo
from rehang.treebank.supplied_tags import column_readings

Key = TypeVar("Key")

LEAST_COUNT = 2
_SUFFIXES, _PREFIXES = (1, 2, 3, 4), (2, 3)


def form_features(form: str) -> list[str]:
    word = form.lower()
    suffixes = [f"suffix {word[-size:]}" for size in _SUFFIXES if size < len(word)]
    prefixes = [f"prefix {word[:size]}" for size in _PREFIXES if size < len(word)]
    return [f"form {word}", *suffixes, *prefixes]


def lemma_features(lemma: str) -> list[str]:
    return [] if lemma == "_" else [f"lemma {lemma}"]


def tag_features(tag: Sequence[str], scheme: Scheme) -> list[str]:
    """The parts of a tag, and of each alternative in a long one."""
    upos, xpos, feats = tag
    found = [f"upos {part}" for part in upos.split(OR) if upos != "_"]
    found += [f"xpos {part}" for part in xpos.split(OR) if xpos != "_"]
    found += [f"feature {part}" for part in feats.split("|") if feats != "_"]
    if scheme.positional_tags and xpos != "_":
        for part in xpos.split(OR):
            analysis = analyse((upos, part, feats), scheme.tags)
            found += [f"pos {analysis.pos}", f"fine {analysis.fine}", f"tag {analysis.tag}"]
            found += [f"trait {name}={value}" for name, value in analysis.traits.items()]
    return list(dict.fromkeys(found))


def features(sentences: Sequence[Sentence], scheme: Scheme) -> tuple[list[str], csr_array]:
    """Their names, and a row of weights for each word: the weighted sum over its readings."""
    names: dict[str, int] = {}
    forms: dict[str, int] = {}
    readings: dict[tuple[str, ...], int] = {}
    words = [word for s in sentences for word in s.readings or column_readings(s)]
    with_form = _matrix([[form] for sentence in sentences for form in sentence.forms], forms)
    with_reading = _matrix([[reading[:4] for reading in word] for word in words], readings)
    with_reading.data[:] = [reading.weight for word in words for reading in word]
    of_tag = Memo(partial(tag_features, scheme=scheme))
    described = _matrix(
        [*map(form_features, forms), *(lemma_features(r[0]) + of_tag[r[1:]] for r in readings)],
        names,
    )
    return list(names), hstack([with_form, with_reading], "csr") @ described


def _matrix(rows: Sequence[Sequence[Key]], numbers: dict[Key, int]) -> csr_array:
    """Ones in the columns of each row's keys, which are numbered as they come."""
    columns = [numbers.setdefault(key, len(numbers)) for row in rows for key in row]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(rows), len(numbers))
    )


def common_features(names: Sequence[str], weights: csr_array) -> tuple[str, ...]:
    return tuple(sorted(compress(names, weights.sum(axis=0) >= LEAST_COUNT)))


def renumbered(names: Sequence[str], weights: csr_array, known: Sequence[str]) -> csr_array:
    """With a column for each `known` feature, and without the others."""
    numbers = {name: number for number, name in enumerate(known)}
    chosen: csr_array = weights @ _matrix([[name] * (name in numbers) for name in names], numbers)
    chosen.sort_indices()
    return chosen


def is_lexical(name: str) -> bool:
    return name.startswith(("form ", "suffix ", "prefix ", "lemma "))
