"""The ablation: the baseline and each variant, for every parser and tag source."""

from __future__ import annotations

from itertools import combinations, product

from rehang.harness.evaluation.scoreboard import BASELINE, Comparison
from rehang.harness.experiments.experiment import Experiment, Trial
from rehang.harness.study.settings import Given
from rehang.harness.study.variants import Variant
from rehang.transforms.catalogue import TRANSFORMS
from rehang.transforms.protocol import Transform
from rehang.treebank.errors import RehangError

PLACEBO = "placebo"
PAPERS_ADVICE = "compound-preposition-chain+numeral-dependent"
PAPERS_TRANSFORMS = (
    *("compound-preposition-chain", "compound-preposition-flat", "numeral-dependent"),
    *("numeral-head", "foreign-chain", "foreign-first", "foreign-last"),
)
COMBINED = "combined"
NAMED_IN_FULL = 3


class Ablation(Experiment):
    kind = "ablate"

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        if self.study.transforms is None:
            self.study = self.study.changed(transforms=self._default_variants())
        self._variants = list(map(self.variant, dict.fromkeys(self.study.transforms or ())))
        if any(variant.name == BASELINE for variant in self._variants):
            raise RehangError(f"'{BASELINE}' is the name of the plain run. Rename that rule.")

    def _default_variants(self) -> list[str]:
        if self.study.rules:
            return [*self.study.rules, PLACEBO]
        if self.corpus.other_training or len(self.sources) > 1:
            return []  # The question is then about the training sets, or the tags.
        names = [name for name in PAPERS_TRANSFORMS if TRANSFORMS[name].supports(self.scheme)]
        if set(PAPERS_ADVICE.split("+")) <= set(names):
            names.append(PAPERS_ADVICE)
        return [*(names or ["projective"]), PLACEBO]

    def first_trials(self) -> list[Trial]:
        split = self.corpus.test
        variants = self.with_instances(self._variants, split.folds)
        if self.study.combine and variants:
            variants += self.with_instances(_combinations(variants), split.folds)
        variants += [
            Variant(f"train:{name}", other_training=name) for name in self.corpus.other_training
        ]
        axes = product(self.parsers, self.sources, [Variant(BASELINE), *variants])
        crossed = list(self.sources)[: None if self.study.cross_tags else 1]
        systems = [
            self.system(parser, tags, variant)
            for parser, tags, variant in axes
            if tags in crossed or variant.name == BASELINE
        ]
        return [Trial(system, seed, split) for system in systems for seed in self.study.seed_list]

    def conduct(self) -> list[Comparison]:
        trials = self.first_trials()
        self.measure(trials)
        names = list(dict.fromkeys(trial.system.name for trial in trials))
        comparisons = [
            Comparison(name, name._replace(variant=BASELINE), BASELINE)
            for name in names
            if name.variant != BASELINE
        ]
        plain = [name for name in names if name.variant == BASELINE]
        comparisons += [
            Comparison(later, earlier, earlier.tags)
            for earlier, later in combinations(plain, 2)
            if earlier.parser == later.parser
        ]
        return comparisons


def _combinations(variants: list[Variant]) -> list[Variant]:
    """All the transforms together, and all but each one, unless that is a variant already."""
    every = {t.name: t for variant in variants for t in variant.transforms if t.name != PLACEBO}

    def joined(transforms: list[Transform], short_name: str) -> Variant:
        full_name = "+".join(transform.name for transform in transforms)
        name = full_name if len(every) <= NAMED_IN_FULL else short_name
        return variants[0]._replace(name=name, transforms=tuple(transforms))

    added = [joined(list(every.values()), COMBINED)] + [
        joined([t for t in every.values() if t.name != name], f"{COMBINED}-without-{name}")
        for name in every
    ]
    known = [variant.transforms for variant in variants]
    return [variant for variant in added if variant.transforms and variant.transforms not in known]
