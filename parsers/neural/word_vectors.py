"""An encoder's vectors for sentences: from the cache, or computed and then stored there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from rehang.parsers.neural.encoder_files import EncoderFiles
from rehang.parsers.neural.settings import NeuralSettings
from rehang.parsers.neural.vector_cache import (
    Forms,
    VectorCache,
    Vectors,
    cache_root,
    key_of,
    stored_keys,
)
from rehang.parsers.progress import for_each, in_batches, shows_progress
from rehang.treebank.sentence import Sentence

if TYPE_CHECKING:
    from rehang.parsers.neural.encoder import Encoder

_SENTENCES_PER_STEP = 400
RECIPE = 1
"""Raise this when the same encoder comes to give other vectors."""


@dataclass(frozen=True)
class WordVectors:
    files: EncoderFiles
    layers: tuple[int, ...]
    width: int

    @classmethod
    def of_encoder(cls, files: EncoderFiles, settings: NeuralSettings) -> Self:
        depth = _size(files, "num_hidden_layers", "n_layers", "num_layers", "n_layer")
        width = _size(files, "hidden_size", "dim", "d_model", "emb_dim", "n_embd")
        return cls(files, settings.layers_of(depth), width)

    @property
    def name(self) -> str:
        return f"{self.files.revision}-layers-{'-'.join(map(str, self.layers))}-v{RECIPE}"

    def of(self, sentences: Sequence[Sentence]) -> list[Vectors]:
        """For sentences that have words."""
        from rehang.parsers.neural.hardware import Hardware

        hardware = Hardware.best()

        def encode(batch: Sequence[Forms]) -> list[Vectors]:
            with hardware.repeatable():
                return _encoder(self.files, self.layers).encode(batch)

        cache = VectorCache(cache_root(), f"{self.name}/{hardware.name}", self.width)
        if shows_progress():
            cache.demand_room(sum(map(len, {sentence.forms for sentence in sentences})))
            batches = in_batches(self.missing(sentences), _SENTENCES_PER_STEP)
            for_each(batches, lambda batch: cache.vectors(batch, encode), "Encoding batches")
        return cache.vectors([sentence.forms for sentence in sentences], encode)

    def missing(self, sentences: Sequence[Sentence]) -> list[Forms]:
        """Only torch could tell this machine's precision, so vectors in any count as stored."""
        stored = stored_keys((cache_root() / self.name).glob("*/*.shard"))
        distinct = dict.fromkeys(sentence.forms for sentence in sentences)
        return [forms for forms in distinct if key_of(forms) not in stored]


@lru_cache(maxsize=1)
def _encoder(files: EncoderFiles, layers: tuple[int, ...]) -> Encoder:
    from rehang.parsers.neural.encoder import Encoder
    from rehang.parsers.neural.hardware import Hardware

    return Encoder(files, layers, Hardware.best())


def release_encoder() -> None:
    _encoder.cache_clear()


def _size(files: EncoderFiles, *names: str) -> int:
    config = files.config
    for name in names:
        if isinstance(config.get(name), int):
            return int(config[name])
    raise files.unusable(f"its configuration does not state {names[0]}.")
