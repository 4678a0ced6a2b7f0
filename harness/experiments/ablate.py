"""The ablation: the baseline and each variant, for every parser and tag source."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import combinations

from rehang.harness.evaluation.scoreboard import BASELINE, Comparison
from rehang.harness.experiments.experiment import Experiment
from rehang.harness.study.request import Request
from rehang.harness.study.resolve import VOTE
from rehang.harness.study.systems import PLAIN, System, Variant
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

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        setup = self.setup
        if setup.study.transforms is None:
            setup.study = setup.study.changed(transforms=self._default_variants())
        self._variants = setup.variants()
        if any(variant.name == BASELINE for variant in self._variants):
            raise RehangError(f"'{BASELINE}' is the name of the plain run. Rename that rule.")

    def _default_variants(self) -> list[str]:
        setup = self.setup
        if setup.study.rules:
            return [*setup.study.rules, PLACEBO]
        if setup.dataset.other_training or len(setup.sources) > 1:
            return []  # The question is then about the training sets, or the tags.
        names = [name for name in PAPERS_TRANSFORMS if TRANSFORMS[name].supports(setup.scheme)]
        if set(PAPERS_ADVICE.split("+")) <= set(names):
            names.append(PAPERS_ADVICE)
        return [*(names or ["projective"]), PLACEBO]

    @cached_property
    def systems(self) -> list[System]:
        setup, split = self.setup, self.split
        variants = setup.with_instances(self._variants, split)
        if setup.study.combine and variants:
            variants += setup.with_instances(_combinations(variants), split)
        # Seeds alone gain something, so a vote gets as many seeds of the baseline beside it.
        sizes = dict.fromkeys(len(variant.voters) for variant in variants if variant.voters)
        plain = [Variant(f"{VOTE}{BASELINE}*{size}", voters=(PLAIN,) * size) for size in sizes]
        variants += [vote for vote in plain if all(vote.voters != v.voters for v in variants)]
        systems = []
        for baseline in setup.baselines():
            systems.append(baseline)
            if setup.study.cross_tags or baseline.tags == next(iter(setup.sources)):
                systems += [replace(baseline, variant=variant) for variant in variants]
                systems += [
                    replace(baseline, other_training=n) for n in setup.dataset.other_training
                ]
        return systems

    def comparisons(self) -> list[Comparison]:
        baselines = [system.name for system in self.setup.baselines()]
        names = [system.name for system in self.systems if system.name not in baselines]
        comparisons = [Comparison(name, name._replace(variant=BASELINE)) for name in names]
        comparisons += [
            Comparison(later, earlier)
            for earlier, later in combinations(baselines, 2)
            if earlier.parser == later.parser
        ]
        return comparisons


def _combinations(variants: list[Variant]) -> list[Variant]:
    """All the transforms together, and all but each one, unless that is a variant already."""
    every = {t.name: t for variant in variants for t in variant.transforms if t.name != PLACEBO}

    def joined(transforms: list[Transform], short_name: str) -> Variant:
        full_name = "+".join(transform.name for transform in transforms)
        name = full_name if len(every) <= NAMED_IN_FULL else short_name
        return Variant(
            name, tuple(transforms), max(variants, key=lambda v: len(v.transforms)).inverse
        )

    added = [joined(list(every.values()), COMBINED)] + [
        joined([t for t in every.values() if t.name != name], f"{COMBINED}-without-{name}")
        for name in every
    ]
    known = [variant.transforms for variant in variants]
    return [variant for variant in added if variant.transforms and variant.transforms not in known]
