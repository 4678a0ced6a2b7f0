"""Dropout that draws few random numbers. On a CPU, torch's own takes longer than the layers."""

import numpy as np
import torch
from torch import Tensor

from rehang.parsers.neural.hardware import Hardware

_POOL = 1 << 21


class Dropout:
    """Each mask is a random stretch of one long mask. Without `random`, nothing is dropped."""

    def __init__(self, hardware: Hardware, random: np.random.Generator | None = None) -> None:
        self.dtype, self._device, self._random = hardware.dtype, hardware.device, random
        self._masks: dict[float, Tensor] = {}

    def __call__(self, values: Tensor, rate: float) -> Tensor:
        if self._random is None or not rate:
            return values
        size = values.numel()
        if len(self._masks.get(rate, ())) < 2 * size:
            kept = self._random.random(max(_POOL, 2 * size), np.float32) >= rate
            self._masks[rate] = (torch.from_numpy(kept) / (1 - rate)).to(self._device, self.dtype)
        start = int(self._random.integers(len(self._masks[rate]) - size))
        return values * self._masks[rate][start : start + size].view(values.shape)
