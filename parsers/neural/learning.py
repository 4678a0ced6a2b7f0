"""Training the network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import cross_entropy

from rehang.parsers.neural.batches import Batch, Numbers, Text
from rehang.parsers.neural.dropout import Dropout
from rehang.parsers.neural.features import is_lexical
from rehang.parsers.neural.hardware import Hardware
from rehang.parsers.neural.network import Network, embed
from rehang.parsers.neural.settings import Schedule
from rehang.parsers.progress import for_each

_LEARNING_RATE, _LEXICAL_RATE, _TAG_RATE = 3e-3, 0.015, 0.1
_LEXICAL_DROPOUT, _TAG_DROPOUT = 0.4, 0.1
_WEIGHT_DECAY = 0.1
_WARM_UP = 0.06
_GUESS_WEIGHT = 0.5
_VECTOR_DEVIATION = 0.4
"""Larger vectors drown the embeddings, which matter most where the encoder lacks the language."""
_SAMPLED_SENTENCES = 1000
_IGNORED = -100


class Trainer:
    """AdamW for the layers, and AdaGrad by row for the embeddings, of which a batch uses few."""

    def __init__(
        self,
        network: Network,
        features: Sequence[str],
        schedule: Schedule,
        hardware: Hardware,
        seed: int,
    ) -> None:
        self._network, self._schedule, self._hardware = network, schedule, hardware
        self._random = np.random.default_rng(seed % 2**64)
        self._drop = Dropout(hardware, self._random, schedule.dropout)
        self._parameters = list(network.parameters())
        self._optimizer = torch.optim.AdamW(
            self._parameters, _LEARNING_RATE, (0.9, 0.95), weight_decay=_WEIGHT_DECAY, fused=True
        )
        lexical = np.array(list(map(is_lexical, features)), bool)
        self._feature_dropout = np.where(lexical, _LEXICAL_DROPOUT, _TAG_DROPOUT).astype(np.float32)
        self._feature_rates = self._tensor(np.where(lexical, _LEXICAL_RATE, _TAG_RATE)).float()
        self._squared_gradients = torch.full_like(self._feature_rates, 1e-12)

    def train(self, text: Text, heads: Numbers, labels: Numbers) -> None:
        """`heads` and `labels` are those of all the words of the text."""
        self._standardise(text)
        passes = self._schedule.passes

        def one_pass(number: int) -> None:
            batches = text.shuffled(self._schedule.batch_size, self._random)
            for step, sentences in enumerate(batches):
                done = (number + (step + 0.5) / len(batches)) / passes
                pace = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                batch = text.batch(sentences, self._hardware.device)
                self._step(batch, heads[batch.rows], labels[batch.rows], pace)

        for_each(range(passes), one_pass, "Training passes")
        self._optimizer.zero_grad()

    def _standardise(self, text: Text) -> None:
        every = 1 + len(text.vectors) // _SAMPLED_SENTENCES
        sample = self._tensor(np.concatenate(text.vectors[::every])).float()
        deviation, mean = torch.std_mean(sample, 0, correction=0)
        self._network.mean.copy_(mean)
        self._network.scale.copy_(_VECTOR_DEVIATION / deviation.clamp(min=0.01))

    def _step(self, batch: Batch, heads: Numbers, labels: Numbers, pace: float) -> None:
        used, weights = self._thinned(batch.features)
        rows = self._network.embeddings.index_select(0, used).requires_grad_()
        embedded = embed(weights, rows)
        with self._hardware.autocast():
            loss = self._loss(batch, embedded, heads, labels)
        self._optimizer.zero_grad()
        (loss / self._schedule.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        self._optimizer.param_groups[0]["lr"] = _LEARNING_RATE * pace
        self._optimizer.step()
        self._squared_gradients[used] += rows.grad.square().mean(1)
        rates = pace * self._feature_rates[used] * self._squared_gradients[used].rsqrt()
        self._network.embeddings.index_add_(0, used, rows.grad.mul_(-rates[:, None]))

    def _thinned(self, features: csr_array) -> tuple[Tensor, csr_array]:
        """The features that are left after dropout, and their weights with a column for each."""
        dropout = self._feature_dropout[features.indices]
        kept = self._random.random(features.nnz, np.float32) >= dropout
        used, columns = np.unique(features.indices[kept], return_inverse=True)
        starts = np.r_[0, kept.cumsum()][features.indptr]
        values = (features.data / (1 - dropout))[kept]
        shape = features.shape[0], len(used)
        return self._tensor(used).long(), csr_array((values, columns, starts), shape)

    def _loss(self, batch: Batch, embedded: Tensor, heads: Numbers, labels: Numbers) -> Tensor:
        gold = torch.full((2, *batch.is_word.shape), _IGNORED, device=self._hardware.device)
        gold[:, batch.is_word] = self._tensor(np.stack([heads, labels]))
        gold_heads, gold_labels = gold
        arcs, as_dependent, as_head = self._network(batch, embedded, self._drop)
        *guessed, final = (_surprise(scores, gold_heads) for scores in arcs)
        by_label = self._network.labels(as_dependent, as_head, gold_heads.clamp(min=0))
        return final + _surprise(by_label, gold_labels) + _GUESS_WEIGHT * sum(guessed)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self._hardware.device)


def _surprise(scores: Tensor, gold: Tensor) -> Tensor:
    return cross_entropy(
        scores.flatten(0, 1), gold.flatten(), ignore_index=_IGNORED, reduction="sum"
    )
