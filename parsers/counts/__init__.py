"""A parser of the kind in Zeman's paper: relative frequencies of dependencies, and no learning."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.counts.model import CountsModel


@dataclass(frozen=True)
class CountsParser:
    name: ClassVar[str] = "counts"
    takes_weighted_tags: ClassVar[bool] = True

    def train(self, treebank: Treebank, seed: int) -> CountsModel:
        """Counting involves no chance, so every seed gives the same model."""
        from rehang.parsers.counts.model import CountsModel

        return CountsModel.train(treebank)

    def load(self, folder: Path) -> CountsModel:
        from rehang.parsers.counts.model import CountsModel

        return CountsModel.load(folder)
