"""The reasons for a row that come from the reviewer's own answers."""

from __future__ import annotations

from collections import Counter

from rehang.audit.corpus import NONE
from rehang.audit.learning.examples import Examples
from rehang.audit.ranking.explaining import Explainer

LIKENESS = ("lemma", "tag", "")
"""What like words share besides their relation, from the narrowest."""
MIN_SHARE = 0.25
"""Answers on like words are cited if at least this share of them made the same change."""


class Lessons:
    def __init__(self, explainer: Explainer, examples: Examples) -> None:
        self.explainer, self.corpus, self.examples = explainer, explainer.corpus, examples
        self.relation_of = examples.labels.relation_of.tolist()
        self.answered: Counter[tuple[str, int, int]] = Counter()
        self.changed: Counter[tuple[object, ...]] = Counter()
        columns = examples.word, examples.wrong, examples.move, examples.label
        for word, wrong, move, label in zip(*(c.tolist() for c in columns), strict=True):
            for family in self._families(word):
                self.answered[family] += 1
                self.changed[family, move, self.relation_of[label]] += wrong

    def _families(self, word: int) -> list[tuple[str, int, int]]:
        corpus = self.corpus
        relation = self.relation_of[corpus.label[word]]
        shared = int(corpus.lemma[word]), int(corpus.tag[word]), 0
        return [(name, code, relation) for name, code in zip(LIKENESS, shared, strict=True)]

    def reasons(self, word: int, head: int, label: int, move: int) -> list[str]:
        corpus, examples, reasons = self.corpus, self.examples, []
        if not self.answered:
            return []
        for family in self._families(word):
            changed = self.changed[family, move, self.relation_of[label]]
            if changed and changed >= MIN_SHARE * self.answered[family]:
                share = f"{changed} of {self.answered[family]}"
                reasons.append(
                    f"You made this change in {share} answers on {self._told(word, family[0])}."
                )
                break
        if head != NONE and examples.successor[corpus.head[word]] == head:
            reasons.append("An answer has put the new head in the place of the old one.")
        elif examples.changed_by[corpus.head[word]] != NONE:
            reasons.append("An answer has changed the arc of its head.")
        return reasons

    def _told(self, word: int, likeness: str) -> str:
        corpus = self.corpus
        relation = self.explainer.relation(corpus.label_names[corpus.label[word]])
        if likeness == "lemma":
            return f"{relation} with the lemma {self.explainer.lemma(word)}"
        return f"{relation} tagged {corpus.tag_names[corpus.tag[word]]}" if likeness else relation
