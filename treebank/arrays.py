"""All the words of some sentences as flat arrays, for picking and scoring them at numpy's speed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.treebank.patterns.word_tests import AllOf, AnyOf, CellTest, Under, WordTest
from rehang.treebank.scheme import Scheme, is_punctuation_form
from rehang.treebank.schemes.conditions import NEVER, Condition
from rehang.treebank.sentence import ROOT, Reading, Sentence
from rehang.treebank.speed import Memo
from rehang.treebank.supplied_tags import with_stand_in_tags

Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]

ON_ROOT = -1
NOWHERE = -2
"""The parent of a word whose head is missing or is no word of the sentence."""


class Coded(NamedTuple):
    """A column of text, as indices into its distinct values."""

    codes: Indices
    values: list[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Coded:
        numbers = defaultdict[str, int](count().__next__)
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int64)
        return cls(codes, list(numbers))

    def map(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """The function's value for each cell, computed once per distinct text."""
        return np.array([function(value) for value in self.values])[self.codes]

    def recoded(self, function: Callable[[str], str]) -> Coded:
        merged = Coded.of(map(function, self.values))
        return Coded(merged.codes[self.codes], merged.values)


class Words:
    """Each array has an item for each word, sentence after sentence.

    `column["forms"]` codes an attribute of `Sentence`, and `role["noun"]` picks a scheme's role.
    """

    def __init__(
        self, sentences: Sequence[Sentence], scheme: Scheme, *, stand_in_tags: bool = True
    ) -> None:
        """With `stand_in_tags`, a sentence without manual tags shows a supplied tagger's."""
        if stand_in_tags and any(map(attrgetter("supplied"), sentences)):
            sentences = list(map(with_stand_in_tags, sentences))
        self.sentences, self.scheme = sentences, scheme
        self.lengths = np.fromiter(map(len, map(attrgetter("forms"), sentences)), np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.sentence = np.repeat(np.arange(len(sentences)), self.lengths)
        self.column = Memo[str, Coded](lambda attribute: Coded.of(self.cells(attribute)))
        self.role = Memo[str, Mask](lambda role: self.meeting(scheme.words.get(role, NEVER)))

    def __len__(self) -> int:
        return len(self.sentence)

    def cells(self, attribute: str) -> Iterable[Any]:
        return chain.from_iterable(map(attrgetter(attribute), self.sentences))

    @cached_property
    def tags(self) -> tuple[Indices, list[Reading]]:
        """UPOS, XPOS and FEATS together, as indices into the distinct readings, without lemmas."""
        numbers = defaultdict[tuple[str, str, str], int](count().__next__)
        codes = np.fromiter(map(numbers.__getitem__, self.cells("tags")), np.int64, len(self))
        return codes, [Reading("_", *tags) for tags in numbers]

    @cached_property
    def is_punctuation(self) -> Mask:
        """`Scheme.is_punctuation` for all the words."""
        if self.scheme.knows("punctuation"):
            return self.role["punctuation"]
        return self.column["forms"].map(is_punctuation_form)

    @cached_property
    def parent(self) -> Indices:
        """The index of each word's head among all the words, `ON_ROOT` or `NOWHERE`."""
        return self.parents_of(np.fromiter(self.cells("heads"), np.int64, len(self)))

    def parents_of(self, heads: NDArray[np.integer[Any]]) -> Indices:
        in_range = (heads > ROOT) & (heads <= self.lengths[self.sentence])
        elsewhere = np.where(heads == ROOT, ON_ROOT, NOWHERE)
        return np.where(in_range, self.starts[self.sentence] + heads - 1, elsewhere)

    def meeting(self, condition: Condition) -> Mask:
        return self._passing(condition.test)

    def _passing(self, test: WordTest) -> Mask:
        """A test of cells is put once to each distinct value; a pattern to each sentence."""
        match test:
            case CellTest():
                return self.column[test.attribute].map(test.verdicts.__getitem__).astype(bool)
            case AllOf() | AnyOf():
                start = np.full(len(self), test.of_none)
                return reduce(test.combine, map(self._passing, test.parts), start)
            case Under():
                return self._passing(test.word) & self.under(self._passing(test.head))
        return self.pick(test.passed)

    def pick(self, picker: Callable[[Sentence], Iterable[bool]]) -> Mask:
        return np.fromiter(chain.from_iterable(map(picker, self.sentences)), bool, len(self))

    def under(self, heads: Mask) -> Mask:
        """The words whose head is one of these."""
        return (self.parent >= 0) & heads[np.maximum(self.parent, 0)]

    def over(self, dependents: Mask) -> Mask:
        """The heads of these words."""
        heads = np.zeros(len(self), bool)
        heads[self.parent[dependents & (self.parent >= 0)]] = True
        return heads

    def by_sentence(self, flat: list[Any]) -> Iterable[list[Any]]:
        ends = (self.starts + self.lengths).tolist()
        return (flat[start:end] for start, end in zip(self.starts.tolist(), ends, strict=True))
