"""`advise`: try every alternative to a treebank's conventions, and find the best combination.

All choosing is done on the tuning split. The test set is used once, to confirm the result.
"""

from __future__ import annotations

from rehang.harness.evaluation.scoreboard import BASELINE, Comparison, Name
from rehang.harness.experiments.ablate import PLACEBO
from rehang.harness.experiments.experiment import Experiment, Trial
from rehang.harness.experiments.recommendations import (
    METRIC,
    Guideline,
    advice_rows,
    confirmation,
    is_confirmed,
)
from rehang.harness.store.write_run import BEST
from rehang.harness.study import resolve as parts
from rehang.harness.study.settings import Given
from rehang.harness.study.splits import Split
from rehang.harness.study.variants import Variant
from rehang.transforms.catalogue import available
from rehang.transforms.practice import survey
from rehang.treebank.errors import RehangError

BUDGET = 80
"""Trainings per fold. Screening always runs whole; the later steps share what it leaves."""
CLOSE_CALLS = 8
COMBINATION = "combination"
LEARNED = "(learned)"
"""Ends the name of an alternative with the learned inverse, when both inverses are tried."""
_RESERVED = 7
"""Systems with all seeds that screening leaves room for: the baseline, the search and the test."""


class Advising(Experiment):
    kind = "advise"
    tunes = True

    def __init__(self, given: Given) -> None:
        study = given.study
        if len(study.parsers) > 1 or len(study.tags) > 1 or study.other_training:
            raise RehangError("advise takes one parser, one tag source and one training set.")
        super().__init__(given)
        if self.study.transforms is None:
            fitting = [t.name for t in parts.transforms_in_reach(given) if t.supports(self.scheme)]
            names = [name for name in (*fitting, *study.rules) if name != PLACEBO]
            self.study = self.study.changed(transforms=names)
        self._alternatives = list(map(self.variant, dict.fromkeys(self.study.transforms or ())))
        self._tuning = self.corpus.tuning_split(self.study.folds)
        self._seeds = self.study.seed_list
        self._screened: list[Variant] = []

    def _name(self, variant: str) -> Name:
        return Name(*self.parsers, *self.sources, variant)  # type: ignore[call-arg]

    def _trials(self, variants: list[Variant], seeds: list[int], split: Split) -> list[Trial]:
        parser, tags, _ = self._name(BASELINE)
        return [
            Trial(self.system(parser, tags, v), seed, split) for v in variants for seed in seeds
        ]

    def _gain(self, variant: Variant) -> float:
        board, name = self.board(self._tuning), self._name(variant.name)
        if name not in board.hits:
            return float("-inf")
        return board.overall(name, METRIC) - board.overall(self._name(BASELINE), METRIC)

    def first_trials(self) -> list[Trial]:
        self._screened = self.with_instances(self._alternatives, self._tuning.folds)
        if self.study.inverse is None:
            # Marks and a learned inverse win on different constructions.
            room = BUDGET - _RESERVED * len(self._seeds) - len(self._screened)
            self._screened += [
                variant._replace(name=variant.name + LEARNED, inverse="learned")
                for variant in self._screened
                if any(transform.overrides("undo") for transform in variant.transforms)
            ][: max(room, 0)]
        baseline = self._trials([Variant(BASELINE)], self._seeds, self._tuning)
        return baseline + self._trials(self._screened, self._seeds[:1], self._tuning)

    def conduct(self) -> list[Comparison]:
        self.measure(self.first_trials(), "Screening")
        if self._name(BASELINE) not in self.board(self._tuning).hits:
            return []
        close = self._close_calls()
        self.measure(self._trials(close, self._seeds, self._tuning), "Close calls")
        best = self._search(sorted(close, key=self._gain, reverse=True))

        final = [Variant(BASELINE)] + [best._replace(name=COMBINATION)] * bool(best.transforms)
        self.measure(self._trials(final, self._seeds, self.corpus.test), "Confirming on test")

        baseline = self._name(BASELINE)
        names = dict.fromkeys(name for _, name, _ in self.finished if name != baseline)
        comparisons = [Comparison(name, baseline, BASELINE) for name in names]
        chosen = [transform.name for transform in best.transforms]
        used = [
            variant.name
            for variant in self._screened
            if variant.inverse == best.inverse
            and all(t in best.transforms for t in variant.transforms)
        ]
        guidelines = self._guidelines()
        tuned, tested = (
            self.board(s).effect_rows(comparisons) for s in (self._tuning, self.corpus.test)
        )
        seeds = {name.variant: len(hits) for name, hits in self.board(self._tuning).hits.items()}
        self.about["minority"] = {g.choice: g.minority for g in guidelines if g.minority}
        self.about["combination"] = chosen
        errors = 100 - self.board(self.corpus.test).overall(baseline, METRIC) if tested else 0
        self.about["conclusion"] = confirmation(chosen, best.inverse, tested, errors)
        self.about["confirmed"] = confirmed = is_confirmed(tested)
        recipe = self.study.changed(
            transforms=["+".join(chosen)] if confirmed else [], inverse=best.inverse, combine=False
        )
        self.files |= {
            "advice": advice_rows(guidelines, tuned, seeds, used * confirmed),
            BEST: recipe.toml(),
        }
        return comparisons

    def _close_calls(self) -> list[Variant]:
        """The alternatives that could be gains, the best first, as far as the budget goes."""
        board, baseline = self.board(self._tuning), self._name(BASELINE)
        tried = [variant for variant in self._screened if self._name(variant.name) in board.hits]
        hopeful = [
            v for v in tried if board.difference(self._name(v.name), baseline, METRIC).high[0] > 0
        ]
        hopeful.sort(key=self._gain, reverse=True)
        # The best of each choice comes first, so that one choice cannot take all the places.
        firsts = list({(_choice(v), v.inverse): v for v in reversed(hopeful)}.values())
        firsts = [variant for variant in hopeful if variant in firsts and self._gain(variant) > 0]
        ranked = firsts + [variant for variant in hopeful if variant not in firsts]
        return ranked[
            : min(CLOSE_CALLS, self._trainings_left() // 2 // max(len(self._seeds) - 1, 1))
        ]

    def _trainings_left(self) -> int:
        return max(0, BUDGET - len(self.finished) - 2 * len(self._seeds))

    def _search(self, candidates: list[Variant]) -> Variant:
        """To the best alternative, add each other with its inverse that raises the score."""
        order = {name: place for place, name in enumerate(available())}
        best, step = Variant(BASELINE), 0
        for candidate in candidates:
            if self._gain(candidate) <= 0 or _choice(candidate) in {
                t.choice for t in best.transforms
            }:
                continue
            if not best.transforms:
                best = candidate
            elif candidate.inverse == best.inverse and self._trainings_left() >= len(self._seeds):
                step += 1
                joined = sorted(
                    best.transforms + candidate.transforms, key=lambda t: order.get(t.name, -1)
                )
                trial = Variant(f"{COMBINATION}-{step}", tuple(joined), best.inverse)
                self.measure(
                    self._trials([trial], self._seeds, self._tuning), f"Adding {candidate.name}"
                )
                best = max(best, trial, key=self._gain)
        return best

    def _guidelines(self) -> list[Guideline]:
        training = self.corpus.treebank.with_sentences(
            self.corpus.sentences(self.corpus.test.folds[0].train)
        )
        choices = dict.fromkeys(map(_choice, self._alternatives))
        return [
            Guideline.of(
                choice,
                survey(training, choice),
                training,
                [variant.name for variant in self._screened if _choice(variant) == choice],
            )
            for choice in choices
        ]


def _choice(variant: Variant) -> str:
    return "+".join(dict.fromkeys(transform.choice for transform in variant.transforms))
