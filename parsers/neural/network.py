"""The small network that is trained: from word vectors to scores of arcs and labels.

BiLSTMs alternate with rounds of refinement. In a round, the network guesses the arcs and tells each
word about its likely head and dependents, so that later scores can weigh grandparents and siblings
(after Ji, Wu and Lan 2019). The last scores are biaffine (Dozat and Manning 2017).
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rehang.parsers.neural.batches import Batch
from rehang.parsers.neural.dropout import Dropout

K = dict(W=384, plan="LR", A=192, R=192, M=96, din=0.2, dr=0.25, wdrop=0.0)
_EXACT_DISTANCES, _FARTHEST = 8, 16
_DISTANCES = 2 * _FARTHEST + 2
_SLOPE = 0.1
_IMPOSSIBLE = -1e4


class Scores(NamedTuple):
    arcs: list[Tensor]
    """By sentence, dependent and head: those of each round, and then the final ones."""
    as_dependent: Tensor
    as_head: Tensor
    """What `Network.labels` needs of each word."""


@lru_cache(maxsize=64)
def _distances(places: int, device: torch.device) -> Tensor:
    """By dependent and head, a class: exact nearby, coarser far off, and one for the root."""
    offsets = torch.arange(places) - torch.arange(places)[:, None]
    far = _EXACT_DISTANCES + (2 * torch.log2(offsets.abs() / _EXACT_DISTANCES)).ceil()
    sizes = torch.where(offsets.abs() <= _EXACT_DISTANCES, offsets.abs(), far.clamp(max=_FARTHEST))
    classes = sizes.long() * offsets.sign() + _FARTHEST
    classes[:, 0] = _DISTANCES - 1
    return classes.to(device)


class ArcScorer(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size + _DISTANCES)
        nn.init.zeros_(self.query.weight)

    def forward(self, dependents: Tensor, heads: Tensor, banned: Tensor) -> Tensor:
        query, by_distance = self.query(dependents).split([heads.shape[-1], _DISTANCES], -1)
        classes = _distances(heads.shape[1], heads.device).expand(len(heads), -1, -1)
        scores: Tensor = torch.baddbmm(by_distance.gather(2, classes), query, heads.mT, alpha=0.25)
        return scores.float() + banned


class Refinement(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 4 * size + _DISTANCES)
        self.update = nn.Linear(3 * size, width)

    def forward(
        self, states: Tensor, is_word: Tensor, banned: Tensor, drop: Dropout
    ) -> tuple[Tensor, Tensor]:
        roles = self.roles(drop(states, K["dr"]))
        query, key, as_head, as_dependent = functional.leaky_relu(
            roles[..., _DISTANCES:], _SLOPE
        ).chunk(4, -1)
        classes = _distances(key.shape[1], key.device).expand(len(key), -1, -1)
        arcs = torch.baddbmm(roles.gather(2, classes), query, key.mT, alpha=0.3).float() + banned
        likely = (arcs.softmax(-1) * is_word[..., None]).to(as_head.dtype)
        on_left, on_right = likely.triu().mT, likely.tril().mT
        news = torch.cat([likely @ as_head, on_left @ as_dependent, on_right @ as_dependent], -1)
        return states + self.update(drop(news, K["dr"])), arcs


class Network(nn.Module):
    mean: Tensor
    scale: Tensor
    embeddings: Tensor

    def __init__(self, vector_width: int, features: int, labels: int) -> None:
        super().__init__()
        width = K["W"]
        self.register_buffer("mean", torch.zeros(vector_width))
        self.register_buffer("scale", torch.ones(vector_width))
        # A buffer, because training updates only the rows that a batch uses.
        self.register_buffer("embeddings", torch.zeros(features, width))
        self.projection = nn.Linear(vector_width, width)
        self.root = nn.Parameter(0.3 * torch.randn(width))
        self.layers = nn.ModuleList(
            nn.LSTM(width, width // 2, bidirectional=True, batch_first=True)
            if kind == "L"
            else Refinement(width, K["M"])
            for kind in K["plan"]
        )
        self.roles = nn.Linear(width, 2 * K["A"] + 2 * K["R"])
        self.arcs = ArcScorer(K["A"])
        self.label_distances = nn.Parameter(torch.zeros(_DISTANCES, K["R"]))
        self.label_output = nn.Linear(3 * K["R"], labels)

    def forward(self, batch: Batch, embedded: Tensor, drop: Dropout) -> Scores:
        """`embedded` has, for each word, the weighted sum of its features' `embeddings`."""
        is_word = batch.is_word
        standard = ((batch.vectors - self.mean) * self.scale).to(drop.dtype)
        states = functional.gelu(self.projection(drop(standard, K["din"])))
        states = states * drop(is_word[..., None].to(states.dtype), K["wdrop"])
        states = (
            states.index_put((is_word,), embedded.to(states.dtype), accumulate=True)
            if 0
            else states + torch.zeros_like(states).index_put((is_word,), embedded.to(states.dtype))
        )
        states[:, 0] = self.root
        banned = _banned(is_word)
        arcs = []
        for layer in self.layers:
            if isinstance(layer, Refinement):
                states, guessed = layer(states, is_word, banned, drop)
                arcs.append(guessed)
            else:
                states = states + layer(drop(states, K["dr"]))[0]
        roles = drop(functional.leaky_relu(self.roles(drop(states, K["dr"])), _SLOPE), K["dr"])
        dependents, heads, *for_labels = roles.split([K["A"], K["A"], K["R"], K["R"]], -1)
        return Scores([*arcs, self.arcs(dependents, heads, banned)], *for_labels)

    def labels(self, as_dependent: Tensor, as_head: Tensor, heads: Tensor) -> Tensor:
        """By sentence and place, the score of each label under the given head."""
        places = heads.shape[1]
        head = as_head.gather(1, heads[..., None].expand_as(as_head))
        classes = _distances(places, heads.device)[torch.arange(places, device=heads.device), heads]
        distance = functional.embedding(classes, self.label_distances).to(head.dtype)
        joined = torch.cat([as_dependent, head, as_dependent * (head + distance)], -1)
        scores: Tensor = self.label_output(joined)
        return scores.float()


def _banned(is_word: Tensor) -> Tensor:
    """No word hangs on padding, or on itself."""
    is_padding = ~is_word
    is_padding[:, 0] = False
    itself = torch.eye(is_word.shape[1], dtype=torch.bool, device=is_word.device)
    return (is_padding[:, None] | itself) * _IMPOSSIBLE


def embed(table: Tensor, columns, starts, weights) -> Tensor:
    """The product of a sparse matrix and a table."""
    columns, starts, weights = (
        torch.as_tensor(a, device=table.device) for a in (columns, starts, weights)
    )
    return functional.embedding_bag(
        columns.long(), table, starts[:-1].long(), mode="sum", per_sample_weights=weights
    )
