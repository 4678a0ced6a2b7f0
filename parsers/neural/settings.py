"""What a user can set of the `neural` parser, and the defaults that follow from the data."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rehang.treebank.errors import RehangError

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
_SMALL_TREEBANK = 20_000
"""Words."""


class Schedule(NamedTuple):
    passes: int
    batch_size: int
    """In words, with roots and padding."""
    dropout: float


@dataclass(frozen=True)
class NeuralSettings:
    encoder: str = DEFAULT_ENCODER
    """A name on the Hugging Face Hub, or a folder."""
    revision: str | None = None
    """A commit, tag or branch on the Hub. By default, the main branch as first downloaded."""
    layers: tuple[int, ...] | None = None
    """The encoder's layers whose mean is a word's vector. By default, 5 to 10 of 12."""
    passes: int | None = None
    """How often training goes through the treebank. By default, more often the smaller it is."""

    def __post_init__(self) -> None:
        if self.passes is not None and self.passes < 1:
            raise RehangError(f"The number of passes must be 1 or more; got {self.passes!r}.")
        if self.layers is not None and min(self.layers, default=0) < 1:
            raise RehangError(f"The encoder's layers count from 1; got {list(self.layers)}.")
        if str(self.encoder).strip() and (folder := Path(self.encoder).expanduser()).is_dir():
            object.__setattr__(self, "encoder", str(folder.resolve()))

    def layers_of(self, depth: int) -> tuple[int, ...]:
        """Syntax is plainest a little above the middle of an encoder."""
        if self.layers is None:
            return tuple(range(max(1, round(depth * 5 / 12)), round(depth * 10 / 12) + 1))
        if max(self.layers) > depth:
            raise RehangError(
                f"The encoder {self.encoder} has {depth} layers, so it has no layer "
                f"{max(self.layers)}. Change layers under [options.neural]."
            )
        return tuple(sorted(set(self.layers)))

    def passes_over(self, words: int) -> int:
        return self.passes or min(
            40, max(4, round(24 * (max(words, 1) / _SMALL_TREEBANK) ** -0.55))
        )

    def schedule(self, words: int) -> Schedule:
        """A small treebank gets more passes, in smaller steps, with more dropout."""
        size = max(words, 1) / _SMALL_TREEBANK
        return Schedule(
            passes=self.passes_over(words),
            batch_size=max(200, round(440 * size**0.15)),
            dropout=min(0.3, max(0.15, 0.3 - 0.1 * math.log10(size))),
        )
