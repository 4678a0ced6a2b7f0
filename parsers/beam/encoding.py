"""Turns sentences into tables of numbers, with a row for each word.

Weighted tags become several views of the same words. Each view shows one reading of each word, and
a reading is in a share of the views that matches its weight. Scores are summed over the views.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam.descriptions import (
    FORM_COLUMNS,
    LEMMA_COLUMNS,
    SYMBOLS,
    TAG_COLUMNS,
    describe_forms,
    describe_lemmas,
    describe_tags,
)
from rehang.parsers.feature_templates import Hashes as Hashes
from rehang.parsers.tagset import Tag
from rehang.treebank.arrays import Coded, Words
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Sentence

Indices = NDArray[np.int32]

COLUMNS = (*FORM_COLUMNS, *LEMMA_COLUMNS, *TAG_COLUMNS, "verbs", "marks", "ahead", "rivals")
"""`verbs` and `marks` count verbs and punctuation so far, and `ahead` names the next of either.
`rivals` is the set of the word's tags in all views."""

NOBODY = 1
"""The row that stands for a missing word. Like every word, it has a row on either side."""
VIEWS = 8
"""Training needs two lanes for each."""
_BLANK_ROWS = 3
_ROOT_VALUE = 2


class WordTable(NamedTuple):
    """Each sentence takes a row for its root, a row for each word, and a blank row."""

    views: Hashes
    """By view, row and column."""
    roots: Indices
    lengths: Indices
    rows: Indices
    """The rows that are words."""
    words: Words

    def heads(self) -> Indices:
        """For each row, the row of its head."""
        heads = self.no_heads()
        numbers = np.fromiter(self.words.cells("heads"), np.int32, len(self.rows))
        heads[self.rows] = numbers + np.repeat(self.roots, self.lengths)
        return heads

    def numbers(self, heads: Indices) -> Indices:
        """For each word, the number of its head in the sentence."""
        return heads[self.rows] - np.repeat(self.roots, self.lengths)

    def no_heads(self) -> Indices:
        return np.full(self.views.shape[1], NOBODY, np.int32)


def lemmas(sentences: Sequence[Sentence]) -> Iterator[str]:
    """Forms stand in where a sentence has no lemmas."""
    return chain.from_iterable(
        s.lemmas if s.lemmas.count("_") < len(s.lemmas) else map(str.lower, s.forms)
        for s in sentences
    )


def encode(sentences: Sequence[Sentence], scheme: Scheme, common: Sequence[str]) -> WordTable:
    words = Words(sentences, scheme, stand_in_tags=False)
    lengths = words.lengths.astype(np.int32)
    roots = (_BLANK_ROWS + words.starts + 2 * np.arange(len(lengths))).astype(np.int32)
    rows = (_BLANK_ROWS + 1 + np.arange(len(words)) + 2 * words.sentence).astype(np.int32)
    weighted = any(sentence.readings for sentence in sentences)
    shape = VIEWS if weighted else 1, _BLANK_ROWS + len(rows) + 2 * len(roots), len(COLUMNS)
    table = WordTable(np.empty(shape, np.uint32), roots, lengths, rows, words)
    if weighted:
        readings, shown = _apportion(sentences)
        tags: Iterable[Any] = map(itemgetter(1, 2, 3), readings)
        stems = Coded.of(map(itemgetter(0), readings))
    else:
        tags = zip(*map(words.cells, ("upos", "xpos", "feats")), strict=True)
        stems, shown = Coded.of(lemmas(sentences)), None
    forms, whole = words.column["forms"], Coded.of(tags)
    _fill(table, FORM_COLUMNS, describe_forms(forms.values), forms.codes, None)
    _fill(table, LEMMA_COLUMNS, describe_lemmas(stems.values, set(common)), stems.codes, shown)
    described_tags = describe_tags(cast(list[Tag], whole.values), scheme)
    _fill(table, TAG_COLUMNS, described_tags, whole.codes, shown)
    _add_context(table.views)
    return table


def _fill(
    table: WordTable,
    names: Sequence[str],
    described: Hashes,
    codes: NDArray[np.int64],
    shown: Indices | None,
) -> None:
    """`codes` has a row of `described` for each word, or for each reading if `shown` picks them."""
    blank, root, width = 0, 1, len(names)
    numbered = codes + root + 1
    specials = np.array([[0] * width, [_ROOT_VALUE] * width], np.uint32)
    descriptions = np.concatenate([specials, described])
    numbers, first = np.full(table.views.shape[1], blank), COLUMNS.index(names[0])
    numbers[table.roots] = root
    for number, view in enumerate(table.views):
        numbers[table.rows] = numbered if shown is None else numbered[shown[number]]
        view[:, first : first + width] = descriptions.take(numbers, axis=0)


def _readings(sentence: Sentence) -> Iterable[tuple[Reading, ...]]:
    if not sentence.readings:
        tags = sentence.upos, sentence.xpos, sentence.feats
        return zip(map(Reading, lemmas([sentence]), *tags))
    if len(sentence.readings) != len(sentence) or not all(sentence.readings):
        raise RehangError("Weighted tags are incomplete. Give each word one reading or more.")
    if sentence.lemmas.count("_") < len(sentence):
        return sentence.readings
    pairs = zip(lemmas([sentence]), sentence.readings, strict=True)
    return (tuple(Reading(form, *reading[1:]) for reading in word) for form, word in pairs)


def _apportion(sentences: Sequence[Sentence]) -> tuple[list[Reading], Indices]:
    """All readings, and which of them each view shows of each word: evenly spaced quantiles."""
    by_word = list(chain.from_iterable(map(_readings, sentences)))
    readings = list(chain.from_iterable(by_word))
    weights = np.fromiter(map(itemgetter(-1), readings), np.float64, len(readings))
    if not ((weights >= 0) & (weights < 2)).all():
        raise RehangError(
            "A tag has a weight outside 0 to 1. Give each word weights that sum to 1."
        )
    # Sums of integers are exact, so a word's views do not depend on the words before it.
    sums = np.concatenate([[0], np.cumsum((weights * 2**20).astype(np.int64) + 1)])
    bounds = sums[np.cumsum([0, *map(len, by_word)])]
    low, totals = bounds[:-1], np.diff(bounds)
    quantiles = (low + totals * (2 * view + 1) // (2 * VIEWS) for view in range(VIEWS))
    return readings, np.array([sums.searchsorted(q, "right") - 1 for q in quantiles], np.int32)


def _add_context(views: Hashes) -> None:
    rivals = np.bitwise_or.reduce(1 << views[:, :, COLUMNS.index("tag")] % 31)
    for view in views:
        columns = dict(zip(COLUMNS, view.T, strict=True))
        columns["lex"] += columns["tag"]
        columns["rivals"][:] = rivals
        verb, mark = columns["is_verb"] == 1, columns["shape"] == SYMBOLS
        columns["verbs"][:], columns["marks"][:] = np.cumsum(verb), np.cumsum(mark)
        stops = np.flatnonzero(verb | mark | (columns["shape"] == 0))
        names = np.where(verb, columns["kind"], columns["form"])[stops]
        columns["ahead"][:] = np.repeat(names, np.diff(stops, prepend=-1))
