"""A parser of the kind in Zeman's paper: relative frequencies of dependencies, and no learning."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.counts.model import CountsModel

_SECONDS_PER_WORD = 1e-5


@dataclass(frozen=True)
class CountsParser:
    name: ClassVar[str] = "counts"
    takes_weighted_tags: ClassVar[bool] = True
    ignores_seed: ClassVar[bool] = True

    def train(self, treebank: Treebank, seed: int) -> CountsModel:
        """Counting involves no chance, so every seed gives the same model."""
        from rehang.parsers.counts.model import CountsModel

        return CountsModel.train(treebank)

    def load(self, folder: Path) -> CountsModel:
        from rehang.parsers.counts.model import CountsModel

        return CountsModel.load(folder)

    def seconds(self, words: int) -> float:
        return _SECONDS_PER_WORD * words

    def precompute_seconds(self, sentences: Sequence[Sentence]) -> float:
        return 0.0
