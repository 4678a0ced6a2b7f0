"""Sentences as the tensors that the network reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from rehang.parsers.neural.vector_cache import Vectors

Numbers = NDArray[np.int64]


class Batch(NamedTuple):
    """Sentences padded to one length. The root has place 0, as in `Sentence.heads`."""

    vectors: Tensor
    is_word: Tensor
    """By sentence and place."""
    rows: Numbers
    """The number of each word in its `Text`."""
    features: csr_array
    """A row for each word."""


@dataclass(frozen=True)
class Text:
    vectors: Sequence[Vectors]
    features: csr_array

    @cached_property
    def lengths(self) -> Numbers:
        return np.array([len(vectors) for vectors in self.vectors])

    @cached_property
    def starts(self) -> Numbers:
        return np.concatenate([[0], self.lengths.cumsum()[:-1]]).astype(np.int64)

    @cached_property
    def _padded_lengths(self) -> Numbers:
        return np.array(list(map(padded_length, self.lengths)))

    def batch(self, sentences: Numbers, device: torch.device) -> Batch:
        lengths = self.lengths[sentences]
        places = np.arange(padded_length(lengths.max()))
        is_word = (places > 0) & (places <= lengths[:, None])
        rows = (self.starts[sentences, None] + places - 1)[is_word]
        vectors = np.zeros((*is_word.shape, self.vectors[0].shape[1]), np.float16)
        for padded, sentence, length in zip(vectors, sentences, lengths, strict=True):
            padded[1 : length + 1] = self.vectors[sentence]
        tensors = (torch.from_numpy(array).to(device) for array in (vectors, is_word))
        return Batch(next(tensors), next(tensors), rows, self.features[rows])

    def shuffled(self, places: int, random: np.random.Generator) -> list[Numbers]:
        """Batches with about so many places, of sentences of about one length."""
        order = np.argsort(random.random(len(self.lengths)) - self._padded_lengths, kind="stable")
        batches, start = [], 0
        while start < len(order):
            size = max(1, places // self._padded_lengths[order[start]])
            batches.append(order[start : start + size])
            start += size
        return [batches[number] for number in random.permutation(len(batches))]

    def in_order(self, places: int) -> Iterator[Numbers]:
        """Batches in which a sentence's padding does not depend on its neighbours."""
        order = np.argsort(self.lengths, kind="stable")
        for length, group in groupby(order, self._padded_lengths.__getitem__):
            alike, size = np.array(list(group)), max(1, places // int(length))
            yield from np.split(alike, range(size, len(alike), size))


def padded_length(words: int) -> int:
    """With the root. There are few such lengths, as torch compiles code for each new shape."""
    step = 1 << max(0, int(words).bit_length() - 3)
    return (int(words) // step + 1) * step
