"""The `beam` parser. Importing this does not import numba."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rehang.parsers.beam.settings import BeamSettings
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.beam.model import BeamModel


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
