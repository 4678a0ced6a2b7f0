"""Dropout that draws few random numbers, which are slow to draw on a CPU."""

import numpy as np
import torch
from torch import Tensor

from rehang.parsers.neural.hardware import Hardware

_SHORTEST_MASK = 1 << 21
_WORD_RATE = 0.05


class Dropout:
    """Each mask is a random stretch of one long mask. Without `random`, nothing is dropped."""

    def __init__(
        self, hardware: Hardware, random: np.random.Generator | None = None, rate: float = 0
    ) -> None:
        self.dtype, self._device = hardware.dtype, hardware.device
        self._random, self._rate = random, rate
        self._mask = torch.zeros(0)

    def __call__(self, values: Tensor) -> Tensor:
        if self._random is None:
            return values
        size = values.numel()
        if len(self._mask) < 2 * size:
            kept = self._random.random(max(_SHORTEST_MASK, 2 * size), np.float32) >= self._rate
            self._mask = (torch.from_numpy(kept) / (1 - self._rate)).to(self._device, self.dtype)
        start = int(self._random.integers(len(self._mask) - size))
        return values * self._mask[start : start + size].view(values.shape)

    def words(self, is_word: Tensor) -> Tensor:
        """The words that keep their vectors. Scaling those up, as is usual, costs accuracy."""
        if self._random is None:
            return is_word
        kept = self._random.random(tuple(is_word.shape)) >= _WORD_RATE
        return is_word & torch.from_numpy(kept).to(self._device)
