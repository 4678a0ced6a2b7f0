"""The layers of the network. States are by sentence and place, and arcs by dependent and head."""

from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, pad, silu

from rehang.parsers.neural.dropout import Dropout

_EXACT_DISTANCES, _FARTHEST = 8, 16
DISTANCES = 2 * _FARTHEST + 2
SLOPE = 0.1
_IMPOSSIBLE = -1e4


@lru_cache(maxsize=64)
def distances(places: int, device: torch.device) -> Tensor:
    """A class for each arc: exact nearby, coarser far off, and one for the root."""
    offsets = torch.arange(places) - torch.arange(places)[:, None]
    far = _EXACT_DISTANCES + (2 * torch.log2(offsets.abs() / _EXACT_DISTANCES)).ceil()
    sizes = torch.where(offsets.abs() <= _EXACT_DISTANCES, offsets.abs(), far.clamp(max=_FARTHEST))
    classes = sizes.long() * offsets.sign() + _FARTHEST
    classes[:, 0] = DISTANCES - 1
    return classes.to(device)


def penalties(is_word: Tensor) -> Tensor:
    """No word hangs on padding, or on itself."""
    is_padding = ~is_word
    is_padding[:, 0] = False
    itself = torch.eye(is_word.shape[1], dtype=torch.bool, device=is_word.device)
    return (is_padding[:, None] | itself) * _IMPOSSIBLE


def arc_scores(queries: Tensor, keys: Tensor, by_distance: Tensor, penalty: Tensor) -> Tensor:
    """How well a dependent's query fits a head's key, plus how it likes a head so far off."""
    classes = distances(keys.shape[1], keys.device).expand(len(keys), -1, -1)
    return torch.baddbmm(by_distance.gather(2, classes), queries, keys.mT, alpha=0.25) + penalty


class Norm(nn.LayerNorm):
    def forward(self, states: Tensor) -> Tensor:
        return 0.5 * super().forward(states)


class Convolution(nn.Module):
    """A gated one, over each word and its two neighbours."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.norm = Norm(width)
        self.parts = nn.Linear(width, 4 * size)
        self.update = nn.Linear(size, width)

    def forward(self, states: Tensor, drop: Dropout) -> Tensor:
        states = self.norm(states)
        for_next, own, for_previous, gate = self.parts(drop(states)).chunk(4, -1)
        window = own + pad(for_next, (0, 0, 1, -1)) + pad(for_previous, (0, 0, -1, 1))
        return states + self.update(silu(window) * (1 + gate))


class Refinement(nn.Module):
    """Guesses the arcs, and tells each word about its likely head and dependents on either side."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.norm = Norm(width)
        self.parts = nn.Linear(width, DISTANCES + 4 * size)
        self.update = nn.Linear(3 * size, width)

    def forward(
        self, states: Tensor, is_word: Tensor, penalty: Tensor, drop: Dropout
    ) -> tuple[Tensor, Tensor]:
        states = self.norm(states)
        by_distance, parts = self.parts(drop(states)).tensor_split([DISTANCES], -1)
        queries, keys, as_head, as_dependent = leaky_relu(parts, SLOPE).chunk(4, -1)
        arcs = arc_scores(queries, keys, by_distance, penalty)
        likely = (arcs.softmax(-1) * is_word[..., None]).to(parts.dtype)
        on_left, on_right = likely.triu().mT, likely.tril().mT
        news = torch.cat([likely @ as_head, on_left @ as_dependent, on_right @ as_dependent], -1)
        return states + self.update(drop(news)), arcs
