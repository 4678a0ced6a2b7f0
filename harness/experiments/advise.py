"""`advise`: try every alternative to a treebank's conventions, and find the best combination.

All choosing is done on the tuning split. The test set is used once, to confirm the result.
"""

from __future__ import annotations

from dataclasses import replace

from rehang.harness.evaluation.scoreboard import Comparison, SystemName
from rehang.harness.execution.plan import Trial
from rehang.harness.execution.runner import Runner
from rehang.harness.experiments.ablate import PLACEBO
from rehang.harness.experiments.experiment import Experiment, trials_of
from rehang.harness.experiments.recommendations import (
    METRIC,
    Guideline,
    advice_rows,
    confirmation,
    is_confirmed,
)
from rehang.harness.store.write_run import BEST, Analysis, Choice
from rehang.harness.study.resolve import transforms_in_reach
from rehang.harness.study.settings import Request
from rehang.harness.study.splits import Split
from rehang.harness.study.systems import Variant
from rehang.transforms.catalogue import available
from rehang.transforms.practice import survey
from rehang.treebank.errors import RehangError

BUDGET = 80
"""Trainings per fold. Screening always runs whole; the later steps share what it leaves."""
CLOSE_CALLS = 8
COMBINATION = "combination"
_RESERVED = 7
"""Systems with all seeds that screening leaves room for: the baseline, the search and the test."""


class Advising(Experiment):
    kind = "advise"
    tunes = True

    def __init__(self, request: Request) -> None:
        study = request.study
        if len(study.parsers) > 1 or len(study.tags) > 1 or study.other_training:
            raise RehangError("advise takes one parser, one tag source and one training set.")
        super().__init__(request)
        setup = self.setup
        if study.transforms is None:
            fitting = [t.name for t in transforms_in_reach(request) if t.supports(setup.scheme)]
            names = [name for name in (*fitting, *study.rules) if name != PLACEBO]
            setup.study = setup.study.changed(transforms=names)
        self._alternatives = setup.variants()
        (self._baseline,) = setup.baselines()
        self._tuning = setup.dataset.tuning_split(study.folds)
        self._seeds = study.seed_list
        self._screened: list[Variant] = []

    def _name(self, variant: Variant) -> SystemName:
        return replace(self._baseline, variant=variant).name

    def _trials(self, variants: list[Variant], seeds: list[int], split: Split) -> list[Trial]:
        return trials_of((replace(self._baseline, variant=v) for v in variants), seeds, split)

    def _gain(self, variant: Variant) -> float:
        board, name = self._runner.board(self._tuning), self._name(variant)
        if name not in board.hits:
            return float("-inf")
        return board.overall(name, METRIC) - board.overall(self._baseline.name, METRIC)

    def first_trials(self) -> list[Trial]:
        self._screened = self.setup.with_instances(self._alternatives, self._tuning)
        if self.setup.study.inverse is None:
            # Marks and a learned inverse win on different constructions.
            room = BUDGET - _RESERVED * len(self._seeds) - len(self._screened)
            self._screened += [
                variant._replace(inverse="learned", names_inverse=True)
                for variant in self._screened
                if any(transform.overrides("undo") for transform in variant.transforms)
            ][: max(room, 0)]
        baseline = self._trials([Variant()], self._seeds, self._tuning)
        return baseline + self._trials(self._screened, self._seeds[:1], self._tuning)

    def analyse(self, runner: Runner) -> Analysis:
        self._runner = runner
        self._runner.run(self.first_trials(), "Screening")
        if self._baseline.name not in self._runner.board(self._tuning).hits:
            return Analysis([])
        close = self._close_calls()
        self._runner.run(self._trials(close, self._seeds, self._tuning), "Close calls")
        best = self._search(sorted(close, key=self._gain, reverse=True))

        final = [Variant()] + [best._replace(name=COMBINATION, names_inverse=False)] * bool(
            best.transforms
        )
        self._runner.run(
            self._trials(final, self._seeds, self.setup.dataset.test), "Confirming on test"
        )

        baseline = self._baseline.name
        names = dict.fromkeys(name for _, name, _ in self._runner.finished if name != baseline)
        comparisons = [Comparison(name, baseline) for name in names]
        chosen = [transform.name for transform in best.transforms]
        used = [
            variant.label
            for variant in self._screened
            if variant.inverse == best.inverse
            and all(t in best.transforms for t in variant.transforms)
        ]
        guidelines = self._guidelines()
        tuned, tested = (
            self._runner.board(s).effect_rows(comparisons)
            for s in (self._tuning, self.setup.dataset.test)
        )
        seeds = {
            name.variant: len(hits) for name, hits in self._runner.board(self._tuning).hits.items()
        }
        test_board = runner.board(self.setup.dataset.test)
        errors = 100 - test_board.overall(baseline, METRIC) if tested else 0
        confirmed = is_confirmed(tested)
        recipe = self.setup.study.changed(
            transforms=["+".join(chosen)] if confirmed else [], inverse=best.inverse, combine=False
        )
        return Analysis(
            comparisons,
            tables={"advice": advice_rows(guidelines, tuned, seeds, used * confirmed)},
            files={BEST: recipe.toml()},
            choice=Choice(
                chosen,
                confirmed,
                confirmation(chosen, best.inverse, tested, errors),
                {g.choice: g.minority for g in guidelines if g.minority},
            ),
        )

    def _close_calls(self) -> list[Variant]:
        """The alternatives that could be gains, the best first, as far as the budget goes."""
        board, baseline = self._runner.board(self._tuning), self._baseline.name
        tried = [variant for variant in self._screened if self._name(variant) in board.hits]
        hopeful = [
            v for v in tried if board.difference(self._name(v), baseline, METRIC).high[0] > 0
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
        return max(0, BUDGET - len(self._runner.finished) - 2 * len(self._seeds))

    def _search(self, candidates: list[Variant]) -> Variant:
        """To the best alternative, add each other with its inverse that raises the score."""
        order = {name: place for place, name in enumerate(available())}
        best, step = Variant(), 0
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
                self._runner.run(
                    self._trials([trial], self._seeds, self._tuning), f"Adding {candidate.label}"
                )
                best = max(best, trial, key=self._gain)
        return best

    def _guidelines(self) -> list[Guideline]:
        training = self.setup.dataset.treebank.with_sentences(
            self.setup.dataset.sentences(self.setup.dataset.test.folds[0].train)
        )
        choices = dict.fromkeys(map(_choice, self._alternatives))
        return [
            Guideline.of(
                choice,
                survey(training, choice),
                training,
                [variant.label for variant in self._screened if _choice(variant) == choice],
            )
            for choice in choices
        ]


def _choice(variant: Variant) -> str:
    return "+".join(dict.fromkeys(transform.choice for transform in variant.transforms))
