"""Which words a parse gets right, and the attachment scores that follow."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rehang.treebank.alignment import align, have_same_words
from rehang.treebank.arrays import NOWHERE, ON_ROOT, Coded, Indices, Mask, Words
from rehang.treebank.sentence import NO_HEAD, ROOT, Sentence
from rehang.treebank.treebank import Treebank

METRICS = ("uas", "las", "las_full")

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Parse:
    """A system's answer for each gold word."""

    parent: Indices
    labels: Coded
    extra_words: int = 0
    """How many more scored words the system has than the gold, if it did its own tokenising."""
    content_words: int | None = None

    @classmethod
    def of(cls, system: Treebank, gold: Treebank, words: Words, punctuation: bool = True) -> Parse:
        theirs = Words(system.sentences, words.scheme)
        labels = theirs.column["labels"]
        if have_same_words(gold, system):
            return cls(theirs.parent, labels)
        partner = align(gold, system)
        matched = partner != NOWHERE
        parent = np.full(len(words), NOWHERE)
        mapped = np.where(theirs.parent >= 0, partner[np.maximum(theirs.parent, 0)], theirs.parent)
        parent[partner[matched]] = mapped[matched]
        codes = np.full(len(words), len(labels.values))
        codes[partner[matched]] = labels.codes[matched]
        extra = len(theirs) - len(words)
        if not punctuation:
            ours = words.is_punctuation
            left_out = np.where(matched, ours[np.maximum(partner, 0)], theirs.is_punctuation)
            extra += int(ours.sum() - left_out.sum())
        content = int(_is_content(labels, words).sum())
        return cls(parent, Coded(codes, [*labels.values, "_"]), extra, content)

    def sentences(self, words: Words) -> list[Sentence]:
        """The gold sentences with this parse's trees."""
        inside = (self.parent >= 0) & (words.sentence[np.maximum(self.parent, 0)] == words.sentence)
        elsewhere = np.where(self.parent == ON_ROOT, ROOT, NO_HEAD)
        heads = np.where(inside, self.parent - words.starts[words.sentence] + 1, elsewhere)
        labels = list(map(self.labels.values.__getitem__, self.labels.codes.tolist()))
        trees = zip(words.by_sentence(heads.tolist()), words.by_sentence(labels), strict=True)
        return [gold.reparsed(*tree) for gold, tree in zip(words.sentences, trees, strict=True)]


def _is_content(labels: Coded, words: Words) -> Mask:
    distinct = Sentence.of("_" * len(labels.values)).with_tree(
        [ROOT] * len(labels.values), labels.values
    )
    return np.array(words.scheme.pick("content", distinct))[labels.codes]


def without_subtype(label: str) -> str:
    return label.partition(":")[0]


class Hits(dict[str, Mask]):
    """For each metric, whether each gold word is right."""

    extra_words = 0

    def clas(self, scored: Indices) -> float:
        return float("nan")


class ParseHits(Hits):
    """Of a parse that is at hand, so that its content words can be told too."""

    def __init__(self, parse: Parse, words: Words) -> None:
        gold = words.column["labels"].recoded(words.scheme.canonical)
        system = parse.labels.recoded(words.scheme.canonical)
        heads = parse.parent == words.parent
        relations = _same(gold.recoded(without_subtype), system.recoded(without_subtype))
        super().__init__(uas=heads, las=heads & relations, las_full=heads & _same(gold, system))
        self.extra_words = parse.extra_words
        self._gold_content = _is_content(gold, words)
        self._system_content = _is_content(system, words)
        self._content_words = parse.content_words

    def clas(self, scored: Indices) -> float:
        """The F1 of LAS over content words; not a number if the scheme knows of none."""
        gold = self._gold_content[scored]
        system = self._content_words or self._system_content[scored].sum()
        return float(percent(2 * (self["las"][scored] & gold).sum(), gold.sum() + system))


def _same(gold: Coded, system: Coded) -> Mask:
    numbers = {value: code for code, value in enumerate(gold.values)}
    same: Mask = system.map(lambda value: numbers.get(value, -1)) == gold.codes
    return same


def percent(part: Any, whole: Any) -> Floats:
    """Not a number where there is no whole: no data is not 0%."""
    share: Floats = 100 * np.asarray(part, float) / np.where(whole, whole, np.nan)
    return share
