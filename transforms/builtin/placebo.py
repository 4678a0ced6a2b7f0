"""The noise floor: the same trees in another order."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from rehang.transforms.protocol import Transform
from rehang.treebank.sentence import Sentence


@dataclass(frozen=True)
class Placebo(Transform):
    def order(self, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
        # Not the bare seed, with which a parser might make the very same shuffle.
        return Random(f"placebo {seed}").sample(list(sentences), len(sentences))
