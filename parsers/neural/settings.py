"""What a user can set of the `neural` parser, and the defaults that follow from the data."""

from dataclasses import dataclass
from pathlib import Path

from rehang.treebank.errors import RehangError

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"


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
        return self.passes or min(40, max(3, round(18 * (20_000 / max(words, 1)) ** 0.5)))
