"""Systems side by side on one test set: the rows of scores.csv, accuracy.csv and effects.csv."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rehang.harness.evaluation import significance
from rehang.harness.evaluation.constructions import ALL, pick_constructions
from rehang.harness.evaluation.metrics import METRICS, Hits, Parse, Tally, percent
from rehang.harness.evaluation.significance import ENOUGH_WORDS, Difference, Runs, SeedNoise
from rehang.treebank.arrays import Words

BASELINE = "baseline"

Row = dict[str, Any]


class SystemName(NamedTuple):
    """What identifies a system in every table."""

    parser: str
    tags: str
    variant: str


class Comparison(NamedTuple):
    system: SystemName
    reference: SystemName

    @property
    def varies(self) -> str:
        """The column of the name in which the two differ."""
        return "variant" if self.system.tags == self.reference.tags else "tags"


class Scoreboard:
    def __init__(
        self,
        words: Words,
        *,
        split: str = "test",
        fold_sizes: Sequence[int] = (),
        own_constructions: Mapping[str, Any] | None = None,
        punctuation: bool = True,
    ) -> None:
        self.words, self.split, self.punctuation = words, split, punctuation
        sizes = fold_sizes or [len(words.sentences)]
        self.folds = np.repeat(np.arange(len(sizes)), sizes)
        """The fold of each sentence, from 0."""
        self.constructions = pick_constructions(words, own_constructions, punctuation=punctuation)
        self.tally = Tally(self.constructions, words)
        self.hits: dict[SystemName, dict[int, Hits]] = {}
        self._runs: dict[tuple[SystemName, str], Runs] = {}

    def add(self, name: SystemName, seed: int, parse: Parse) -> None:
        self.hits.setdefault(name, {})[seed] = Hits(parse, self.words)
        for metric in METRICS:
            self._runs.pop((name, metric), None)

    def runs(self, name: SystemName, metric: str) -> Runs:
        if (name, metric) not in self._runs:
            counts = [self.tally.counts(hits, metric) for hits in self.hits[name].values()]
            self._runs[name, metric] = Runs.of(counts, self.tally)
        return self._runs[name, metric]

    def _with_noise(self, name: SystemName, metric: str) -> tuple[Runs, SeedNoise]:
        kin = [self.runs(other, metric) for other in self.hits if other.parser == name.parser]
        return self.runs(name, metric), significance.pooled_seed_noise(kin)

    def overall(self, name: SystemName, metric: str) -> float:
        return float(self.runs(name, metric).scores[:, 0].mean())

    def difference(self, system: SystemName, reference: SystemName, metric: str) -> Difference:
        pair = self._with_noise(system, metric), self._with_noise(reference, metric)
        return significance.difference(*pair, self.tally)

    def _rows(self, shared: Row, **columns: Any) -> Iterator[Row]:
        """One row per construction, from arrays over the constructions."""
        lists = {"construction": self.tally.names} | {k: v.tolist() for k, v in columns.items()}
        for values in zip(*lists.values(), strict=True):
            yield shared | dict(zip(lists, values, strict=True)) | {"split": self.split}

    def score_rows(self) -> Iterator[Row]:
        """One row per system, seed, fold and construction."""
        tally, everything = self.tally, self.constructions[ALL]
        for name, seeds in self.hits.items():
            for seed, hits in sorted(seeds.items()):
                counts = {metric: tally.counts(hits, metric) for metric in METRICS}
                for fold in range(self.folds.max() + 1):
                    inside = self.folds[tally.sentence] == fold
                    words = tally.totals(tally.sizes * inside).astype(int)
                    scores = {m: percent(tally.totals(counts[m] * inside), words) for m in METRICS}
                    shared = name._asdict() | {"seed": seed, "fold": fold + 1}
                    first, *others = self._rows(shared, words=words, **scores)
                    scored = everything[self.folds[self.words.sentence[everything]] == fold]
                    yield from (first | {"clas": hits.clas(scored)}, *others)

    def accuracy_rows(self) -> Iterator[Row]:
        """One row per system, metric and construction, over all seeds and folds."""
        for name, seeds in self.hits.items():
            for metric in METRICS:
                score, low, high = significance.accuracy(
                    *self._with_noise(name, metric), self.tally
                )
                shared = name._asdict() | {"metric": metric, "seeds": len(seeds)}
                yield from self._rows(
                    shared, words=self.tally.words, score=score, low=low, high=high
                )

    def effect_rows(self, comparisons: Iterable[Comparison]) -> list[Row]:
        """One row per comparison, metric and construction, with corrected p-values."""
        rows: list[Row] = []
        for comparison in comparisons:
            system, reference = comparison
            called = {
                "reference": getattr(reference, comparison.varies),
                "varies": comparison.varies,
            }
            if system in self.hits and reference in self.hits:
                for metric in METRICS:
                    shared = system._asdict() | called | {"metric": metric}
                    columns = self.difference(system, reference, metric)._asdict()
                    rows += self._rows(shared, words=self.tally.words, **columns)
        for row in rows:
            row["p_uncorrected"] = row["p"]
        for metric in METRICS:
            tested = [
                row for row in rows if row["metric"] == metric and row["words"] >= ENOUGH_WORDS
            ]
            _correct([r for r in tested if r["construction"] == ALL], significance.holm)
            _correct(
                [r for r in tested if r["construction"] != ALL], significance.benjamini_hochberg
            )
        for row in rows:
            row["verdict"] = significance.verdict(row["words"], row["delta"], row["p"])
        return rows


def _correct(family: list[Row], correction: Any) -> None:
    for row, p in zip(
        family, correction(np.array([row["p"] for row in family])).tolist(), strict=True
    ):
        row["p"] = p
