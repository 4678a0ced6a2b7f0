"""What Rehang asks of a parser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank


class Model(Protocol):
    """What `Parser.train` returns."""

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The same sentences in the same order, with heads and labels."""

    def save(self, folder: Path) -> None:
        """Write the model into an existing, empty folder."""


class Parser(Protocol):
    """Holds settings only, and can be pickled. Its `repr` should tell all of those settings."""

    @property
    def name(self) -> str: ...

    @property
    def takes_weighted_tags(self) -> bool:
        """Whether it reads `Sentence.readings`."""

    def train(self, treebank: Treebank, seed: int) -> Model:
        """The same treebank and seed must give the same model."""

    def load(self, folder: Path) -> Model:
        """Read what `Model.save` wrote. The folder may be deleted afterwards."""


@runtime_checkable
class StatesMemory(Protocol):
    """A parser may say what it needs, so that no more workers start than fit."""

    def memory(self, words: int) -> int:
        """The bytes that one training on so many words takes."""


@runtime_checkable
class Precomputing(Protocol):
    """A parser may have work that depends on the forms alone, which all its trainings share."""

    def precompute(self, sentences: Sequence[Sentence]) -> None:
        """Do it for these sentences, and keep it on disk. Training must work without, too."""


@runtime_checkable
class StatesCost(Protocol):
    """A parser may say how long it takes: rough figures for one core, found without delay."""

    def seconds(self, words: int) -> float:
        """One training on so many words."""

    def precompute_seconds(self, sentences: Sequence[Sentence]) -> float:
        """`Precomputing.precompute` for those of the sentences that are not yet stored."""
