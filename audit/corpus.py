"""A treebank as flat arrays of numbers, one item a word, and counting over such arrays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rehang.treebank.repeats import texts
from rehang.treebank.sentence import ROOT, Reading
from rehang.treebank.speed import Memo
from rehang.treebank.treebank import Treebank

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

NONE = -1
"""In place of a word: the root, or the edge of the sentence."""
SINGLE_ROOT_SHARE = 0.99


@dataclass(frozen=True)
class Corpus:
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
    def of(cls, treebank: Treebank) -> Corpus:
        def column(name: str) -> list[str]:
            return list(chain.from_iterable(getattr(sentence, name) for sentence in treebank))

        scheme = treebank.scheme
        lengths = np.array([len(sentence) for sentence in treebank])
        starts = np.append(0, lengths.cumsum())
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        heads = np.array(column("heads"))
        form, forms = number_text(column("forms"))
        lemma, lemmas = number_text(column("lemmas"))
        label, labels = number_text(column("labels"))
        lower = _renamed(form, map(str.lower, forms[1:]))
        if "_" in lemmas:
            lemma = np.where(lemma == lemmas.index("_"), lower + len(lemmas), lemma)

        known = Memo[tuple[str, str, str], int](lambda _: len(known) + 1)
        analyses = zip(column("upos"), column("xpos"), column("feats"), strict=True)
        analysis = np.array([*map(known.__getitem__, analyses), 0])
        readings = [Reading("_", *tags) for tags in known]
        reduced = [scheme.reduced_tag(reading) for reading in readings]
        coarse = [tag[0] if scheme.positional_tags else tag.split(".")[0] for tag in reduced]

        if scheme.knows("punctuation"):
            marks = np.array(
                [*chain.from_iterable(scheme.pick("punctuation", s) for s in treebank)]
            )
        else:
            marks = np.array([not any(map(str.isalnum, text)) for text in forms])[form[:-1]]
        roots = np.bincount(sentence[heads == ROOT])
        return cls(
            starts=starts,
            text=number_text(texts(treebank.sentences))[0][:-1] - 1,
            sentence=sentence,
            head=np.where(heads == ROOT, NONE, heads - 1 + starts[sentence]),
            form=form,
            lower=lower,
            lemma=lemma,
            tag=_renamed(analysis, coarse),
            tag_names=number_text(coarse)[1],
            fine_tag=_renamed(analysis, (r.upos if r.xpos == "_" else r.xpos for r in readings)),
            reduced_tag=_renamed(analysis, reduced),
            feats=_renamed(analysis, (reading.feats for reading in readings)),
            label=label,
            label_names=labels,
            relation_of=np.roll(number_text(map(scheme.relation, labels[1:]))[0], 1),
            punctuation=marks,
            single_root=scheme.single_root or bool(np.mean(roots == 1) >= SINGLE_ROOT_SHARE),
        )

    def __len__(self) -> int:
        return len(self.head)

    @property
    def relation(self) -> Ints:
        return self.relation_of[self.label]

    def beside(self, words: Ints, step: int) -> Ints:
        """The words that stand `step` places to the right of these, or `NONE`."""
        sentence, moved = self.sentence[words], words + step
        inside = (self.starts[sentence] <= moved) & (moved < self.starts[sentence + 1])
        return np.where(inside & (words != NONE), moved, NONE)

    def word_id(self, words: Ints) -> Ints:
        """The numbers that these words have in their sentences."""
        return np.where(words == NONE, ROOT, words - self.starts[self.sentence[words]] + 1)


def number_text(texts: Iterable[str]) -> tuple[Ints, tuple[str, ...]]:
    """Numbers from 1 with a closing 0, and the text of each number."""
    known = Memo[str, int](lambda _: len(known) + 1)
    return np.array([*map(known.__getitem__, texts), 0], dtype=np.int32), ("", *known)


def _renamed(numbers: Ints, names: Iterable[str]) -> Ints:
    return np.roll(number_text(names)[0], 1)[numbers]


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
