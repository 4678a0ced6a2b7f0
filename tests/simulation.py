"""Simulated parsers with a known difference, to measure how often the verdicts are right."""

from dataclasses import replace

import numpy as np

from rehang.harness.evaluation.metrics import Parse
from rehang.harness.evaluation.scoreboard import BASELINE, Comparison, Scoreboard, SystemName
from rehang.harness.experiments.stopping import worth_another_seed
from rehang.treebank.arrays import NOWHERE, Words
from rehang.treebank.scheme import NO_SCHEME
from rehang.treebank.sentence import Sentence

BASE = SystemName("", "", BASELINE)


class Simulation:
    """Errors come in bunches within a sentence, and each training has its own luck.

    A tenth of the words are wrong, and two seeds differ on 8% of them. That is somewhat noisier
    than `beam` is on real data.
    """

    def __init__(self, words, seed, sentence_length=13, document_length=None):
        self.random = np.random.default_rng(seed)
        lengths = self.random.geometric(1 / sentence_length, words // sentence_length)
        sentences = [Sentence.of("x" * n, heads=[0] * n, labels="x" * n) for n in lengths]
        if document_length:
            for index in range(0, len(sentences), document_length):
                sentences[index] = replace(sentences[index], comments=("# newdoc",))
        self.words = Words(sentences, NO_SCHEME)
        self.difficulty = 0.5 * self._per_sentence() + 0.75 * self._per_word()

    def _per_sentence(self):
        return self.random.normal(size=len(self.words.sentences))[self.words.sentence]

    def _per_word(self):
        return self.random.normal(size=len(self.words))

    def training(self, loss=0):
        """A parse that has lost the share `loss` of all words, or of each word, on top."""
        right = self.difficulty + 0.2 * self._per_sentence() + 0.35 * self._per_word() < 1.25
        right &= self.random.random(len(right)) >= loss / right.mean()
        return Parse(np.where(right, self.words.parent, NOWHERE), self.words.column["labels"])

    def board(self, systems, **settings):
        board = Scoreboard(self.words, **settings)
        for variant, parses in systems.items():
            for seed, parse in enumerate(parses):
                board.add(BASE._replace(variant=variant), seed, parse)
        return board

    def study(self, losses, budget, **settings):
        """The overall UAS rows under the stopping rule, and each variant's number of seeds."""
        board = self.board({v: [self.training(loss)] for v, loss in losses.items()}, **settings)
        while (room := budget - sum(map(len, board.hits.values()))) > 0:
            wanted = worth_another_seed(board, comparisons(board), dict.fromkeys(board.hits, True))
            if not wanted:
                break
            for name in wanted[:room]:
                board.add(name, len(board.hits[name]), self.training(losses[name.variant]))
        return effects(board), {name.variant: len(hits) for name, hits in board.hits.items()}


def comparisons(board):
    return [Comparison(name, BASE) for name in board.hits if name != BASE]


def effects(board):
    """The overall UAS row of each variant."""
    rows = board.effect_rows(comparisons(board), ["uas"])
    return {row["variant"]: row for row in rows if row["construction"] == "all"}
