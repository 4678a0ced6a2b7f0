"""What the scheme forbids, as evidence against the arcs that take part in it."""

from __future__ import annotations

from collections import Counter

import numpy as np

from rehang.audit.corpus import NONE, CodedCorpus, Flags, Ints
from rehang.audit.detectors.arcs import VotedArcs
from rehang.audit.ranking.completing import sinking
from rehang.treebank.schemes.structure import Arc, Structure
from rehang.treebank.treebank import Treebank


class Violations:
    """Those that an audit cannot mend are left out: it proposes nothing for punctuation alone."""

    def __init__(self, treebank: Treebank, corpus: CodedCorpus) -> None:
        self.sentences, self.corpus = treebank.sentences, corpus
        self.structure = Structure.of(treebank.scheme, treebank.sentences)
        self.rule_names = ("", *self.structure.says)
        self.broken = np.zeros(len(corpus), dtype=np.int16)
        """For each word, the number of a rule that speaks of it and is broken, or 0."""
        self.involved = self.broken.copy()
        """The same, where the word is the other party: the head, or the first of two subjects."""
        for start, sentence in zip(corpus.starts.tolist(), self.sentences, strict=False):
            for rule, (word, *others) in self.structure.tree(sentence).violations:
                if rule not in self.structure.movable:
                    self.broken[start + word - 1] = number = self.rule_names.index(rule)
                    self.involved[[start + other - 1 for other in others if other]] = number

    @property
    def words(self) -> Flags:
        return (self.broken > 0) | (self.involved > 0)

    def ways_out(self) -> VotedArcs:
        """Where a word may not stand under its head: it moves up, or the head moves under it."""
        corpus = self.corpus
        words = np.flatnonzero((self.broken > 0) & (corpus.head != NONE))
        words = words[self.involved[corpus.head[words]] == self.broken[words]]
        heads = corpus.head[words]
        moved = np.r_[words, heads]
        return moved, np.r_[corpus.head[heads], words], corpus.label[moved]

    def mended_by(self, words: Ints, heads: Ints, labels: Ints) -> Ints:
        """For each arc, the number of a rule that its word breaks now and would then not, or 0.

        An arc that would break some rule anew mends nothing.
        """
        corpus, mended = self.corpus, np.zeros(len(words), dtype=np.int16)
        asked = np.flatnonzero(self.words[words])
        word_id, head_id = corpus.word_id(words[asked]), corpus.word_id(heads[asked])
        table = np.c_[asked, corpus.sentence[words[asked]], word_id, head_id, labels[asked]]
        movable, last = self.structure.movable, None
        for at, index, word, head, label in table.tolist():
            sentence, arc = self.sentences[index], Arc(word, head, corpus.label_names[label])
            if index != last:
                tree, last = self.structure.tree(sentence), index
            arcs = sinking(sentence, arc) if head and sentence.heads[head - 1] == word else [arc]
            now, then = (
                Counter(found for found in violations if found.rule not in movable)
                for violations in (tree.violations, tree.violations_with(arcs))
            )
            if then < now:
                mended[at] = self.rule_names.index(next(iter(now - then)).rule)
        return mended
