"""Parting a study's sentences into training, tuning and test sentences."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

TUNING_WORDS = 30_000
"""With no dev file, inner folds are added until they hold this many words."""

Part = range | tuple[int, ...]
"""Indices into `Dataset.treebank`."""


class Fold(NamedTuple):
    train: Part
    test: Part


class Split(NamedTuple):
    """Folds whose test sentences, one after the other, are scored as one set."""

    name: str
    folds: tuple[Fold, ...]
    description: str

    @property
    def tested(self) -> Part:
        return tuple(index for fold in self.folds for index in fold.test)


@dataclass
class Dataset:
    """Every sentence that a study needs, in one treebank, and what each is for."""

    treebank: Treebank
    texts: list[str]
    """For each sentence, what its copies share."""
    has_test_set: bool
    """Whether the test sentences came apart from the training ones, or had to be held out."""
    test: Split = field(init=False)
    dev: Part = ()
    other_training: dict[str, Part] = field(default_factory=dict)
    """Other versions of the training set. With no test set, they run parallel to the corpus."""
    files: dict[str, list[str]] = field(default_factory=dict)
    """The files that were read for each part."""
    notes: list[str] = field(default_factory=list)

    def sentences(self, part: Iterable[int]) -> list[Sentence]:
        return [self.treebank.sentences[index] for index in part]

    def words(self, part: Part) -> int:
        return sum(map(len, self.sentences(part)))

    def hold_out(self, part: Iterable[int], test: Part) -> Fold:
        """Train on all of `part` that is neither tested nor a copy of something tested."""
        tested = {self.texts[index] for index in test}
        train = tuple(index for index in part if self.texts[index] not in tested)
        if not train:
            raise RehangError(
                "One sentence cannot be both trained and tested on. Give more, or --test."
            )
        return Fold(train, test)

    def cross_validation(self, part: Part, folds: int) -> tuple[Fold, ...]:
        """Unbroken stretches, so that a document seldom stands on both sides."""
        folds = min(folds, len(part))
        bounds = [len(part) * fold // folds for fold in range(folds + 1)]
        return tuple(self.hold_out(part, part[start:end]) for start, end in pairwise(bounds))

    def every_nth(self, part: Part, n: int) -> Fold:
        if len(part) < n:
            raise RehangError(f"Testing on one sentence in {n} needs {n} or more; got {len(part)}.")
        return self.hold_out(part, part[n - 1 :: n])

    def other_version(self, name: str, fold: Fold) -> Part:
        """The fold's training sentences, as another version of the treebank has them."""
        other = self.other_training[name]
        if self.has_test_set:
            return other
        # The versions need only be mostly parallel, so a test sentence may have moved.
        return self.hold_out((other[index] for index in fold.train), fold.test).train

    def tuning_split(self, folds: int) -> Split:
        """The dev set, or else folds inside the training set. It never holds test sentences."""
        train = self.test.folds[0].train
        if self.dev:
            return Split("dev", (Fold(train, self.dev),), "the dev set")
        if len(train) < 2:
            raise RehangError(
                "One training sentence is left, and advise must tune on another. Give more."
            )
        inner = self.cross_validation(train, folds)
        enough = 1 + TUNING_WORDS * len(inner) // self.words(train)
        count = min(enough, len(inner))
        return Split("dev", inner[:count], f"{count} of {len(inner)} folds of the training set")
