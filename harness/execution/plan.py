"""From trials to cells, each with the key that it is stored under."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from rehang.harness.execution.cell import Cell
from rehang.harness.store.fingerprint import code_digest, data_digest, digest, object_digest
from rehang.harness.study.resolve import parser_digest, tags_digest
from rehang.harness.study.setup import Setup
from rehang.harness.study.splits import Fold, Split, halves
from rehang.harness.study.systems import System

_FOLD_SEED_STEP = 100_003


class Trial(NamedTuple):
    """One system with one seed, on all the folds of a split."""

    system: System
    seed: int
    split: Split
    on_halves: bool = False
    """Train on halves of the one training set instead, to see how much depends on it."""


class Plan:
    """Any trial can be added at any time, so a study may choose by what it has seen."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.data_digest = cache(lambda part: data_digest(setup.dataset.sentences(part)))
        self.parser_digests = {n: parser_digest(p, setup.request) for n, p in setup.parsers.items()}
        self.tags_digest = cache(tags_digest)
        self.code_digest = digest(code_digest(), version("numpy"), version("numba"))

    def uses_seed(self, system: System) -> bool:
        return system.level is not None or self.setup.recipe(system).uses_seed

    def cells(self, trial: Trial) -> Iterator[tuple[str, Cell]]:
        """Each fold's cell, with its key: the digest of its data, its settings and the code."""
        system, recipe = trial.system, self.setup.recipe(trial.system)
        level = system.level if system.level and system.level.vary != "tag-noise" else None
        method = digest(
            *(self.setup.scheme.source, self.code_digest, self.parser_digests[system.parser]),
            *(self.tags_digest(recipe.tags), recipe.inverse),
            [object_digest(transform) for transform in recipe.transforms],
        )
        folds = list(trial.split.folds)
        if other := system.other_training:
            folds = [Fold(self.setup.dataset.other_version(other, f), f.test) for f in folds]
        if trial.on_halves:
            folds = [Fold(half, folds[0].test) for half in halves(folds[0].train)]
        # Seeds that would all give the same parses share one training.
        first_seed = trial.seed if self.uses_seed(system) else self.setup.study.seed
        for number, (train, test) in enumerate(folds, int(trial.on_halves)):
            seed = (first_seed + number * _FOLD_SEED_STEP) % 2**31
            words = digest(self.data_digest(train), level)
            key = digest(method, words, self.data_digest(test), seed)
            yield key[:32], Cell(recipe, train, test, seed, words, level)
