"""Word pairs and variation nuclei (Boyd, Dickinson and Meurers 2008).

A pair of words has its dependency's label, with -L or -R for the side of the head. The same two
words elsewhere, with no dependency between them, are NIL. A pair varies if it has several labels
although the words on both sides of both its words are the same: the shortest non-fringe context.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, CodedCorpus, Flags, Ints, number, occurrences

NIL = 0
Unit = Literal["form", "lemma"]
Nils = Literal["strict", "plain"]


@dataclass(frozen=True)
class Pairs:
    """Every dependency, and every unrelated pair of words that is a dependency elsewhere."""

    corpus: CodedCorpus
    text: Ints
    """The column that says which words are the same."""
    left: Ints
    right: Ints
    label: Ints

    def __len__(self) -> int:
        return len(self.left)

    def nucleus(self, column: Ints) -> list[Ints]:
        return [column[self.left], column[self.right]]

    def context(self, column: Ints) -> list[Ints]:
        words = np.arange(len(self.corpus))
        shifted = [column[self.corpus.beside(words, step)] for step in (-1, 1)]
        return [neighbour[side] for side in (self.left, self.right) for neighbour in shifted]


def pair_label(label: Ints, head_on_right: Flags | bool) -> Ints:
    """A dependency's label and its direction as one number, which is never `NIL`."""
    return 2 * label + head_on_right


def pair_labels(head: Ints, label: Ints, left: Ints, right: Ints) -> Ints:
    headed_right = np.where(head[left] == right, pair_label(label[left], True), NIL)
    return np.where(head[right] == left, pair_label(label[right], False), headed_right)


def relations_of(corpus: CodedCorpus, labels: Ints) -> Ints:
    """Labels of pairs without their subtypes."""
    return 2 * corpus.relation_of[labels // 2] + labels % 2


def label_name(corpus: CodedCorpus, label: int) -> str:
    return "NIL" if label == NIL else f"{corpus.label_names[label // 2]}-{'LR'[label % 2]}"


def find_pairs(corpus: CodedCorpus, unit: Unit = "form") -> Pairs:
    text = corpus.lemma if unit == "lemma" else corpus.form
    width = np.int64(text.max() + 1)
    words = np.flatnonzero(corpus.head != NONE)
    heads = corpus.head[words]
    related = text[np.minimum(words, heads)] * width + text[np.maximum(words, heads)]
    lexicon = pd.Index(related).unique()

    left, ends = np.arange(len(corpus)), corpus.starts[corpus.sentence + 1]
    lefts, rights = [], []
    for distance in range(1, np.diff(corpus.starts).max() + 1):
        left = left[left + distance < ends[left]]
        listed = lexicon.get_indexer(pd.Index(text[left] * width + text[left + distance])) >= 0
        lefts.append(left[listed])
        rights.append(left[listed] + distance)
    left, right = np.concatenate(lefts), np.concatenate(rights)
    order = np.argsort(left, kind="stable")
    left, right = left[order], right[order]
    return Pairs(corpus, text, left, right, pair_labels(corpus.head, corpus.label, left, right))


@dataclass(frozen=True)
class Variation:
    positions: Ints
    """The pairs that vary."""
    nucleus: Ints
    """For each of them, the number of its words and context."""
    left: Ints
    right: Ints
    label: Ints

    def arcs(self, labels: Ints) -> tuple[Ints, Ints, Ints]:
        """Word, head and label of the dependencies, if the pairs that vary had these labels."""
        is_arc, head_on_right = labels != NIL, labels % 2 == 1
        word = np.where(head_on_right, self.left, self.right)
        return word[is_arc], (self.left + self.right - word)[is_arc], labels[is_arc] // 2

    def index(self, words: Ints, heads: Ints) -> Ints:
        """Where each pair of a word and a head stands among those that vary, or `NONE`."""
        left, right = np.minimum(words, heads), np.maximum(words, heads)
        found = number(np.r_[self.left, left], np.r_[self.right, right])[len(self.left) :]
        return np.where(found < len(self.left), found, NONE)


def find_variation(pairs: Pairs, nils: Nils = "strict") -> Variation:
    """Punctuation is no part of a nucleus. A strict NIL also has a dependency's words between."""
    nucleus = number(*pairs.nucleus(pairs.text), *pairs.context(pairs.text))
    marks = pairs.corpus.punctuation
    positions = np.flatnonzero(~marks[pairs.left] & ~marks[pairs.right])
    positions = positions[_varies(nucleus[positions], pairs.label[positions])]
    if nils == "strict":
        spans = zip(pairs.left[positions], pairs.right[positions], strict=True)
        between = np.array([pairs.text[a:b].tobytes() for a, b in spans], dtype=object)
        whole = number(nucleus[positions], pd.factorize(between)[0])
        is_dependency = pairs.label[positions] != NIL
        positions = positions[np.isin(whole, whole[is_dependency])]
        positions = positions[_varies(nucleus[positions], pairs.label[positions])]
    columns = (column[positions] for column in (pairs.left, pairs.right, pairs.label))
    return Variation(positions, number(nucleus[positions]), *columns)


def _varies(nucleus: Ints, label: Ints) -> Flags:
    return occurrences(nucleus, label) < occurrences(nucleus)
