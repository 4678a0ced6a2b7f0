"""Hashed features inside kernels. Importing this imports numba."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.compiling import inlined


@inlined
def mix(hashed: int, value: int) -> int:
    """A hash of both, in 64 bits that wrap around."""
    hashed = (hashed ^ value) * 0x2545F4914F6CDD1D + 0x632BE59BD9B4E019
    return hashed ^ (hashed >> 29)


@inlined
def add_weights(scores: NDArray[Any], weights: NDArray[Any], features: NDArray[np.integer]) -> None:
    """Score each class. A feature's weights for the classes lie side by side, from its hash on."""
    for feature in features:
        own = weights[feature : feature + len(scores)]
        for number in range(len(scores)):
            scores[number] += own[number]
