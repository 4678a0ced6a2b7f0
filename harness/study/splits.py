"""Parting a study's sentences into training, tuning and test sentences."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

_HALVES = ((0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2))
"""By quarters. Each two in a row share no sentence."""
_STRETCHES = 32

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
    test_set: int = 0
    """If it scores more than the test set, how many of its first sentences are that set."""

    @property
    def needs_halves(self) -> bool:
        """One training set cannot show how much depends on it, but its halves can."""
        return len(self.folds) == 1 and len(self.folds[0].train) >= len(_HALVES)

    @property
    def tested(self) -> Part:
        return tuple(index for fold in self.folds for index in fold.test)


def halves(part: Part) -> list[Part]:
    """Each quarter takes stretches from all over, so that no half lacks a genre."""
    quarters = [place * min(_STRETCHES, len(part)) // len(part) % 4 for place in range(len(part))]
    return [
        tuple(index for index, quarter in zip(part, quarters, strict=True) if quarter in half)
        for half in _HALVES
    ]


class Annotation(NamedTuple):
    """Another annotation of the same sentences."""

    start: int
    """Where its version of the first sentence stands. The others follow in the same order."""
    scheme: Scheme


@dataclass
class Dataset:
    """Every sentence that a study needs, in one treebank, and what each is for."""

    treebank: Treebank
    texts: list[str]
    """For each sentence, what its copies share."""
    has_test_set: bool
    """Whether the test sentences came apart from the training ones, or had to be held out."""
    test: Split = field(init=False)
    scored: Split = field(init=False)
    """What verdicts rest on: the test split, or more than that; when tuning, all but that."""
    dev: Part = ()
    other_training: dict[str, Part] = field(default_factory=dict)
    """Other versions of the training set. For folds, they run parallel to it."""
    annotations: dict[str, Annotation] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)
    """The files that were read for each part."""
    notes: list[str] = field(default_factory=list)

    def sentences(self, part: Iterable[int], annotation: str | None = None) -> list[Sentence]:
        return [self.treebank.sentences[index] for index in self.moved(part, annotation)]

    def moved(self, part: Iterable[int], annotation: str | None) -> Part:
        """The same sentences in another annotation."""
        start = self.annotations[annotation].start if annotation else 0
        return tuple(start + index for index in part)

    def add_annotation(self, name: str, sentences: Iterable[Sentence], scheme: Scheme) -> None:
        self.annotations[name] = Annotation(len(self.treebank), scheme)
        self.treebank = self.treebank.with_sentences((*self.treebank, *sentences))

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
        if self.has_test_set and fold.train == self.test.folds[0].train:
            return other
        # The versions need only be mostly parallel, so a test sentence may have moved.
        return self.hold_out((other[index] for index in fold.train), fold.test).train
