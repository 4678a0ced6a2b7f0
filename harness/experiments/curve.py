"""Curves: accuracy against tagging errors, wrong training arcs, or the size of the training set."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import NamedTuple

from rehang.harness.evaluation.scoreboard import BASELINE, Comparison, Name
from rehang.harness.experiments.experiment import Experiment, System, Trial
from rehang.harness.study.degrading import Degradation
from rehang.harness.study.settings import Given
from rehang.harness.study.variants import Variant
from rehang.transforms.tags.catalogue import tag_source
from rehang.treebank.errors import RehangError

LEVELS = {
    "tag-noise": [0, 0.05, 0.1, 0.2, 0.3],
    "arc-noise": [0, 0.05, 0.1, 0.2, 0.3],
    "size": [1, 0.5, 0.25, 0.125, 0.0625],
}
"""The defaults. The first leaves the data as it is, and is what the others are compared with."""


class _Point(NamedTuple):
    line: Name
    level: float
    system: System


class Curve(Experiment):
    kind = "curve"

    def __init__(self, given: Given) -> None:
        study = given.study
        if study.vary is None:
            raise RehangError(f"Say what the curve varies: --vary {'|'.join(LEVELS)}.")
        if study.vary == "tag-noise" and study.tags != ["gold"]:
            raise RehangError("--vary tag-noise puts errors into the gold tags. Leave --tags out.")
        if study.other_training or study.combine:
            raise RehangError("A curve takes neither other_training nor combine. Leave them out.")
        if study.vary == "size" and 0 in study.levels:
            raise RehangError("A size is a share of the training set above 0, such as 0.25.")
        super().__init__(given)
        self._vary, self._plain = study.vary, LEVELS[study.vary][0]
        levels = sorted({self._plain, *(study.levels or LEVELS[study.vary])})
        self.study = self.study.changed(levels=list(map(float, levels)))
        self._variants = list(map(self.variant, dict.fromkeys(study.transforms or ())))
        self._points: list[_Point] = []

    def _system_at(self, line: System, level: float) -> System:
        if level == self._plain:
            return line
        parser, tags, plain_name = line.name
        if self._vary == "tag-noise":
            tags = f"noise:{level:g}"
            recipe = replace(line.recipe, tags=tag_source(tags))
            return System(Name(parser, tags, plain_name), recipe, line.variant)
        name = f"{self._vary}={level:g}"
        name = name if plain_name == BASELINE else f"{plain_name}+{name}"
        degradation = Degradation(self._vary, level)
        return self.system(parser, tags, line.variant._replace(name=name, degradation=degradation))

    def first_trials(self) -> list[Trial]:
        split = self.corpus.test
        variants = [Variant(BASELINE), *self.with_instances(self._variants, split.folds)]
        lines = [self.system(*choice) for choice in product(self.parsers, self.sources, variants)]
        self._points = [
            _Point(line.name, level, self._system_at(line, level))
            for line, level in product(lines, self.study.levels)
        ]
        return [Trial(p.system, seed, split) for p in self._points for seed in self.study.seed_list]

    def conduct(self) -> list[Comparison]:
        self.measure(self.first_trials())
        points = {point.system.name: point for point in self._points}
        rows = []
        for row in self.board(self.corpus.test).accuracy_rows():
            point = points[Name(row["parser"], row["tags"], row["variant"])]
            rows.append(row | point.line._asdict() | {"vary": self._vary, "level": point.level})
        comparisons = [
            Comparison(name, line, line.tags if self._vary == "tag-noise" else line.variant)
            for name, (line, _, _) in points.items()
            if name != line
        ]
        self.files["curve"] = rows
        return comparisons
