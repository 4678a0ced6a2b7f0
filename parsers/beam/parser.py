"""The settings of the `beam` parser. Importing this does not import numba."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rehang.treebank.errors import RehangError
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.beam.model import BeamModel

MAX_WIDTH = 15
"""The search has 16 lanes, and training needs one for the right state."""


@dataclass(frozen=True)
class BeamParser:
    name: ClassVar[str] = "beam"
    takes_weighted_tags: ClassVar[bool] = True

    width: int = 6
    """How many partial trees the search keeps."""
    passes: int = 9
    """How often training goes through the treebank."""

    def __post_init__(self) -> None:
        if not isinstance(self.width, int) or not 1 <= self.width <= MAX_WIDTH:
            raise RehangError(f"The beam's width must be 1 to {MAX_WIDTH}; got {self.width!r}.")
        if not isinstance(self.passes, int) or self.passes < 1:
            raise RehangError(f"The number of passes must be 1 or more; got {self.passes!r}.")

    def train(self, treebank: Treebank, seed: int) -> BeamModel:
        from rehang.parsers.beam.model import BeamModel

        return BeamModel.train(treebank, self, seed)

    def load(self, folder: Path) -> BeamModel:
        from rehang.parsers.beam.model import BeamModel

        return BeamModel.load(folder)
