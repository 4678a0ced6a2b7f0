"""The small network that is trained: from word vectors to scores of arcs and labels.

In each round it guesses the arcs and passes messages along them, so that later scores can weigh
grandparents and siblings (after Ji, Wu and Lan 2019). The last arc scores are biaffine (Dozat and
Manning 2017).
"""

from typing import NamedTuple

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, glu, leaky_relu

from rehang.parsers.neural.batches import Batch
from rehang.parsers.neural.dropout import Dropout
from rehang.parsers.neural.layers import (
    DISTANCES,
    SLOPE,
    Convolution,
    Refinement,
    arc_scores,
    distances,
    penalties,
)

WIDTH = 384
ROUNDS = 2
_ROLE_SIZE = 192
_MESSAGE_SIZE = 96


class Scores(NamedTuple):
    arcs: list[Tensor]
    """By sentence, dependent and head: the guesses of each round, and then the final scores."""
    as_dependent: Tensor
    as_head: Tensor
    """What `Network.labels` needs of each word."""


class Network(nn.Module):
    def __init__(self, vector_width: int, features: int, labels: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(vector_width))
        self.scale = nn.Buffer(torch.ones(vector_width))
        # No parameter, because training updates only the rows that a batch uses.
        self.embeddings = nn.Buffer(torch.zeros(features, WIDTH))
        self.projection = nn.Linear(vector_width, 2 * WIDTH)
        self.root = nn.Parameter(0.3 * torch.randn(WIDTH))
        self.convolutions = nn.ModuleList(Convolution(WIDTH, _ROLE_SIZE) for _ in range(ROUNDS))
        self.refinements = nn.ModuleList(Refinement(WIDTH, _MESSAGE_SIZE) for _ in range(ROUNDS))
        self.roles = nn.Linear(WIDTH, 4 * _ROLE_SIZE)
        self.queries = nn.Linear(_ROLE_SIZE, DISTANCES + _ROLE_SIZE)
        nn.init.zeros_(self.queries.weight)
        self.label_distances = nn.Parameter(torch.zeros(DISTANCES, _ROLE_SIZE))
        self.label_output = nn.Linear(3 * _ROLE_SIZE, labels)

    def forward(self, batch: Batch, embedded: Tensor, drop: Dropout) -> Scores:
        """`embedded` has, for each word, the weighted sum of its features' `embeddings`."""
        states, penalty, arcs = self._read(batch, embedded, drop), penalties(batch.is_word), []
        for convolution, refinement in zip(self.convolutions, self.refinements, strict=True):
            states, guessed = refinement(convolution(states, drop), batch.is_word, penalty, drop)
            arcs.append(guessed)
        dependents, keys, *roles = drop(leaky_relu(self.roles(drop(states)), SLOPE)).chunk(4, -1)
        by_distance, queries = self.queries(dependents).tensor_split([DISTANCES], -1)
        return Scores([*arcs, arc_scores(queries, keys, by_distance, penalty)], *roles)

    def _read(self, batch: Batch, embedded: Tensor, drop: Dropout) -> Tensor:
        standard = batch.vectors.float().sub_(self.mean).mul_(self.scale).to(drop.dtype)
        states = glu(self.projection(drop(standard))) * drop.words(batch.is_word)[..., None]
        states[:, 0] = self.root
        places = batch.is_word.flatten().nonzero()[:, 0]
        return states.flatten(0, 1).index_add(0, places, embedded.to(drop.dtype)).view_as(states)

    def labels(self, as_dependent: Tensor, as_head: Tensor, heads: Tensor) -> Tensor:
        """By sentence and place, the score of each label under the given head."""
        head = as_head.gather(1, heads[..., None].expand_as(as_head))
        classes = distances(heads.shape[1], heads.device).gather(1, heads.T).T
        distance = embedding(classes, self.label_distances).to(head.dtype)
        joined = torch.cat([as_dependent, head, as_dependent * (head + distance)], -1)
        return self.label_output(joined).float()


def embed(weights: csr_array, table: Tensor) -> Tensor:
    """The product of a sparse matrix and a table."""
    columns, starts, values = (
        torch.as_tensor(array, device=table.device)
        for array in (weights.indices, weights.indptr[:-1], weights.data)
    )
    return embedding_bag(
        columns.long(), table, starts.long(), mode="sum", per_sample_weights=values
    )
