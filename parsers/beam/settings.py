"""What a user can set of the `beam` parser, and what its model stores of that."""

from dataclasses import dataclass

from rehang.treebank.errors import RehangError

MAX_WIDTH = 15
"""The search has 16 lanes, and training needs one for the right state."""


@dataclass(frozen=True)
class BeamSettings:
    width: int = 6
    """How many partial trees the search keeps."""
    passes: int = 9
    """How often training goes through the treebank."""

    def __post_init__(self) -> None:
        if not isinstance(self.width, int) or not 1 <= self.width <= MAX_WIDTH:
            raise RehangError(f"The beam's width must be 1 to {MAX_WIDTH}; got {self.width!r}.")
        if not isinstance(self.passes, int) or self.passes < 1:
            raise RehangError(f"The number of passes must be 1 or more; got {self.passes!r}.")
