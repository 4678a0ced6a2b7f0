"""The `neural` parser. Importing this does not import torch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rehang.parsers.neural.encoder_files import find_encoder, find_on_disk
from rehang.parsers.neural.settings import NeuralSettings
from rehang.parsers.neural.word_vectors import WordVectors
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.neural.model import NeuralModel

_SECONDS_PER_WORD_AND_PASS = 9e-5
_SECONDS_PER_ENCODED_WORD = 6e-4
"""With the default encoder, whose ten layers of 768 numbers are `_USUAL_WORK`."""
_USUAL_WORK = 10 * 768**2
_BYTES_AT_REST = 1_500_000_000
_BYTES_PER_WORD = 3000


@dataclass(frozen=True)
class NeuralParser(NeuralSettings):
    name: ClassVar[str] = "neural"
    takes_weighted_tags: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not all(map(find_spec, ("torch", "transformers"))):
            raise RehangError(
                "The parser neural needs torch and transformers: in Rehang's folder, run "
                "pip install '.[neural]'. On Linux without a GPU, save some gigabytes by running "
                "pip install torch --index-url https://download.pytorch.org/whl/cpu before it."
            )
        super().__post_init__()
        if Path(self.encoder).is_dir():
            # Results are stored under the settings, and must go stale when the folder changes.
            object.__setattr__(self, "revision", find_encoder(self.encoder, self.revision).revision)

    def vectors(self) -> WordVectors:
        """Downloads the encoder if need be."""
        return WordVectors.of_encoder(find_encoder(self.encoder, self.revision), self)

    def precompute(self, sentences: Sequence[Sentence]) -> None:
        self.vectors().of([sentence for sentence in sentences if sentence.forms])

    def train(self, treebank: Treebank, seed: int) -> NeuralModel:
        from rehang.parsers.neural.model import NeuralModel

        return NeuralModel.train(treebank, self.vectors(), self.schedule(treebank.words), seed)

    def load(self, folder: Path) -> NeuralModel:
        """If this parser's encoder is a folder, the model's encoder is looked for there."""
        from rehang.parsers.neural.model import NeuralModel

        return NeuralModel.load(folder, self.encoder if Path(self.encoder).is_dir() else None)

    def memory(self, words: int) -> int:
        return _BYTES_AT_REST + _BYTES_PER_WORD * words

    def seconds(self, words: int) -> float:
        return _SECONDS_PER_WORD_AND_PASS * words * self.passes_over(words)

    def precompute_seconds(self, sentences: Sequence[Sentence]) -> float:
        """Nothing is downloaded for this: an encoder that is not here is taken to be usual."""
        files = find_on_disk(self.encoder, self.revision)
        if files is None:
            return _SECONDS_PER_ENCODED_WORD * sum(map(len, {s.forms for s in sentences}))
        vectors = WordVectors.of_encoder(files, self)
        work = max(vectors.layers) * vectors.width**2 / _USUAL_WORK
        return _SECONDS_PER_ENCODED_WORD * work * sum(map(len, vectors.missing(sentences)))
