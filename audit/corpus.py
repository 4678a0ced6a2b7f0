"""The columns of `Words` that the detectors read, and counting over such columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rehang.treebank.arrays import ON_ROOT, Coded, Words
from rehang.treebank.repeats import texts
from rehang.treebank.sentence import ROOT, Reading
from rehang.treebank.treebank import Treebank

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

NONE = ON_ROOT
"""In place of a word: the root, or the edge of the sentence."""
SINGLE_ROOT_SHARE = 0.99


@dataclass(frozen=True)
class CodedCorpus:
    """Text is numbered from 1. Columns of text end in an extra 0, which `NONE` indexes."""

    starts: Ints
    """The first word of each sentence, then the number of words."""
    text: Ints
    """For each sentence, a number from 0 that its copies share."""
    sentence: Ints
    head: Ints
    form: Ints
    lower: Ints
    lemma: Ints
    """Where there is none, the form in lower case."""
    tag: Ints
    """Part of speech."""
    tag_names: tuple[str, ...]
    fine_tag: Ints
    """The treebank's own tag where it has one, or else the part of speech."""
    reduced_tag: Ints
    feats: Ints
    label: Ints
    label_names: tuple[str, ...]
    relation_of: Ints
    """For each label, its number without subtype or suffix."""
    punctuation: Flags
    single_root: bool

    @classmethod
    def of(cls, treebank: Treebank) -> CodedCorpus:
        scheme = treebank.scheme
        words = Words(treebank.sentences, scheme, stand_in_tags=False)
        forms, lemmas, labels = (words.column[name] for name in ("forms", "lemmas", "labels"))
        lemma, lower = _from_one(lemmas), _from_one(forms.recoded(str.lower))
        lacks_lemma = np.append(lemmas.map("_".__eq__), False)
        reading_of_word, readings = words.tags

        def tag_column(tag_of: Callable[[Reading], str]) -> Coded:
            tags = Coded.of(map(tag_of, readings))
            return Coded(tags.codes[reading_of_word], tags.values)

        tag = tag_column(scheme.part_of_speech)
        relations = Coded.of(map(scheme.relation, labels.values))
        roots = np.bincount(words.sentence[words.parent == ON_ROOT])
        return cls(
            starts=np.append(words.starts, len(words)),
            text=Coded.of(texts(treebank.sentences)).codes,
            sentence=words.sentence,
            head=words.parent,
            form=_from_one(forms),
            lower=lower,
            lemma=np.where(lacks_lemma, lower + len(lemmas.values) + 1, lemma),
            tag=_from_one(tag),
            tag_names=("", *tag.values),
            fine_tag=_from_one(tag_column(lambda r: r.upos if r.xpos == "_" else r.xpos)),
            reduced_tag=_from_one(tag_column(scheme.reduced_tag)),
            feats=_from_one(words.column["feats"]),
            label=_from_one(labels),
            label_names=("", *labels.values),
            relation_of=np.append(0, relations.codes + 1).astype(np.int32),
            punctuation=words.is_punctuation,
            single_root=scheme.single_root or bool(np.mean(roots == 1) >= SINGLE_ROOT_SHARE),
        )

    def __len__(self) -> int:
        return len(self.head)

    @property
    def relation(self) -> Ints:
        return self.relation_of[self.label]

    @property
    def relations(self) -> int:
        """Their number, with the padding."""
        return int(self.relation_of.max()) + 1

    def beside(self, words: Ints, step: int) -> Ints:
        """The words that stand `step` places to the right of these, or `NONE`."""
        sentence, moved = self.sentence[words], words + step
        inside = (self.starts[sentence] <= moved) & (moved < self.starts[sentence + 1])
        return np.where(inside & (words != NONE), moved, NONE)

    def above(self, words: Ints) -> Ints:
        """The heads of these words. Above the root is the root."""
        return np.where(words == NONE, NONE, self.head[words])

    def word_id(self, words: Ints) -> Ints:
        """The numbers that these words have in their sentences."""
        return np.where(words == NONE, ROOT, words - self.starts[self.sentence[words]] + 1)


def _from_one(column: Coded) -> Ints:
    return np.append(column.codes + 1, 0).astype(np.int32)


def number(*columns: Ints | Flags) -> Ints:
    """Number the distinct rows of these columns from 0, in order of first appearance."""
    keys, size = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns:
        width = int(column.max(initial=0)) + 2  # Leaves room for NONE.
        if size * width >= 2**63:
            keys, size = pd.factorize(keys)[0], len(keys)
        keys, size = keys * width + column + 1, size * width
    return pd.factorize(keys)[0]


def firsts(numbers: Ints) -> Ints:
    """Where each of the numbers that `number` gave first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def occurrences(*columns: Ints | Flags) -> Ints:
    """For each row, how many rows are equal to it."""
    numbers = number(*columns)
    return np.bincount(numbers)[numbers]


def sole_winners(groups: Ints, labels: Ints, votes: Ints, size: int) -> Ints:
    """For each group, the label that has most votes, or `NONE` on a tie. Rows must be distinct."""
    most = np.zeros(size, dtype=votes.dtype)
    np.maximum.at(most, groups, votes)
    leads = votes == most[groups]
    winners = np.full(size, NONE)
    winners[groups[leads]] = labels[leads]
    return np.where(np.bincount(groups[leads], minlength=size) == 1, winners, NONE)
