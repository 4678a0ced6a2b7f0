"""Simulated parsers with a known difference, to measure how often the verdicts are right."""

import numpy as np

from rehang.harness.evaluation.metrics import Parse
from rehang.harness.evaluation.scoreboard import BASELINE, Comparison, Scoreboard, SystemName
from rehang.treebank.arrays import NOWHERE, Words
from rehang.treebank.scheme import NO_SCHEME
from rehang.treebank.sentence import Sentence


class Simulation:
    """Errors come in bunches within a sentence, and each training has its own luck.

    A tenth of the words are wrong, two seeds differ on 8% of them, and seeds' scores deviate by
    0.2 points on 17,000 words. That is somewhat noisier than `beam` is on real data.
    """

    def __init__(self, words, seed, sentence_length=13):
        self.random = np.random.default_rng(seed)
        lengths = self.random.geometric(1 / sentence_length, words // sentence_length)
        sentences = [Sentence.of("x" * n, heads=[0] * n) for n in lengths]
        self.words = Words(sentences, NO_SCHEME)
        self.difficulty = 0.5 * self._per_sentence() + 0.75 * self._per_word()

    def _per_sentence(self):
        return self.random.normal(size=len(self.words.sentences))[self.words.sentence]

    def _per_word(self):
        return self.random.normal(size=len(self.words))

    def training(self, loss):
        """Which words are right, with `loss` of all words lost on top."""
        luck = 0.2 * self._per_sentence() + 0.35 * self._per_word() + self.random.normal(0, 0.003)
        right = self.difficulty + luck < 1.25
        return right & (self.random.random(len(right)) >= loss / right.mean())

    def board(self):
        return Scoreboard(self.words)

    def effects(self, systems):
        """The overall UAS row of each system but the baseline."""
        board = self.board()
        for variant, runs in systems.items():
            for seed, right in enumerate(runs):
                parse = Parse(
                    np.where(right, self.words.parent, NOWHERE), self.words.column["labels"]
                )
                board.add(SystemName("", "", variant), seed, parse)
        base = SystemName("", "", BASELINE)
        rows = board.effect_rows(Comparison(name, base) for name in board.hits if name != base)
        return [row for row in rows if (row["construction"], row["metric"]) == ("all", "uas")]

    def verdict_rates(self, studies, placebos=7, seeds=3):
        """How often a placebo gets a verdict, and how often a planted loss of one point does."""
        called = found = 0
        for _ in range(studies):
            losses = {BASELINE: 0, "planted": 0.01} | {f"placebo-{n}": 0 for n in range(placebos)}
            systems = {
                name: [self.training(loss) for _ in range(seeds)] for name, loss in losses.items()
            }
            planted, *others = self.effects(systems)
            found += planted["verdict"] == "worse"
            called += sum(row["verdict"] != "unclear" for row in others)
        return {"placebo": called / (studies * placebos), "planted": found / studies}
