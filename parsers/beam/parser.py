"""The `beam` parser. Importing this does not import numba."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rehang.parsers.beam.settings import BeamSettings
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.beam.model import BeamModel

_SECONDS_PER_STEP = 6.5e-7
"""For one word, pass and place in the beam."""


@dataclass(frozen=True)
class BeamParser(BeamSettings):
    name: ClassVar[str] = "beam"
    takes_weighted_tags: ClassVar[bool] = True

    def train(self, treebank: Treebank, seed: int) -> BeamModel:
        from rehang.parsers.beam.model import BeamModel

        return BeamModel.train(treebank, self, seed)

    def load(self, folder: Path) -> BeamModel:
        from rehang.parsers.beam.model import BeamModel

        return BeamModel.load(folder)

    def seconds(self, words: int) -> float:
        return _SECONDS_PER_STEP * words * self.passes * self.width

    def precompute_seconds(self, sentences: Sequence[Sentence]) -> float:
        return 0.0
