"""Training the network."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from rehang.parsers.neural.batches import Batch, Numbers, Text
from rehang.parsers.neural.dropout import Dropout
from rehang.parsers.neural.features import is_lexical
from rehang.parsers.neural.hardware import Hardware
from rehang.parsers.neural.network import K, Network, embed
from rehang.parsers.progress import for_each

K.update(bs=400, lr=3e-3, wd=0.1, elr=0.1, llr=0.03, ldrop=0.3, tdrop=0.1, ls=0.0, aw=0.5, b2=0.95)
_WARM_UP = 0.06
_SAMPLED_SENTENCES = 1000
_IGNORED = -100


class Trainer:
    """AdamW for the layers, and Adagrad by row for the embeddings, of which a batch uses few."""

    def __init__(
        self,
        network: Network,
        features: Sequence[str],
        hardware: Hardware,
        random: np.random.Generator,
    ) -> None:
        self._network, self._hardware, self._random = network, hardware, random
        self._drop = Dropout(hardware, random)
        self._optimizer = torch.optim.AdamW(
            network.parameters(), K["lr"], (0.9, K["b2"]), weight_decay=K["wd"], fused=True
        )
        lexical = np.array(list(map(is_lexical, features)), bool)
        self._feature_dropout = np.where(lexical, K["ldrop"], K["tdrop"]).astype(np.float32)
        self._feature_rates = self._tensor(np.where(lexical, K["llr"], K["elr"])).float()
        self._squared_gradients = torch.full_like(self._feature_rates, 1e-12)

    def train(self, text: Text, heads: Numbers, labels: Numbers, passes: int) -> None:
        """`heads` and `labels` are those of all the words of the text."""
        self._standardise(text)

        def one_pass(number: int) -> None:
            batches = text.shuffled(K["bs"], self._random)
            for step, sentences in enumerate(batches):
                done = (number + (step + 0.5) / len(batches)) / passes
                batch = text.batch(sentences, self._hardware.device)
                pace = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                self._step(batch, heads[batch.rows], labels[batch.rows], pace)

        for_each(range(passes), one_pass, "Training passes")

    def _standardise(self, text: Text) -> None:
        every = -(-len(text.vectors) // _SAMPLED_SENTENCES)
        sample = self._tensor(np.concatenate(text.vectors[::every])).float()
        deviation, mean = torch.std_mean(sample, 0, correction=0)
        self._network.mean.copy_(mean)
        self._network.scale.copy_(1 / deviation.clamp(min=0.01))

    def _step(self, batch: Batch, heads: Numbers, labels: Numbers, pace: float) -> None:
        network, features = self._network, batch.features
        dropout = self._feature_dropout[features.indices]
        kept = self._random.random(features.nnz, np.float32) >= dropout
        distinct, columns = np.unique(features.indices, return_inverse=True)
        used = self._tensor(distinct).long()
        rows = network.embeddings.index_select(0, used).requires_grad_()
        embedded = embed(rows, columns, features.indptr, features.data * kept / (1 - dropout))
        with self._hardware.autocast():
            loss = self._loss(batch, embedded, heads, labels)
        self._optimizer.zero_grad()
        (loss / K["bs"]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        self._optimizer.param_groups[0]["lr"] = K["lr"] * pace
        self._optimizer.step()
        self._squared_gradients[used] += rows.grad.square().mean(1)
        rates = pace * self._feature_rates[used] * self._squared_gradients[used].rsqrt()
        network.embeddings.index_add_(0, used, rows.grad.mul_(-rates[:, None]))

    def _loss(self, batch: Batch, embedded: Tensor, heads: Numbers, labels: Numbers) -> Tensor:
        scores = self._network(batch, embedded, self._drop)
        gold_heads, gold_labels = (
            torch.full_like(batch.is_word, _IGNORED, dtype=torch.long).masked_scatter(
                batch.is_word, self._tensor(gold)
            )
            for gold in (heads, labels)
        )
        by_label = self._network.labels(
            scores.as_dependent, scores.as_head, gold_heads.clamp(min=0)
        )
        *guessed, final = (
            cross_entropy(arcs.flatten(0, 1), gold_heads.flatten(), reduction="sum")
            for arcs in scores.arcs
        )
        labelling = cross_entropy(
            by_label.flatten(0, 1), gold_labels.flatten(), reduction="sum", label_smoothing=K["ls"]
        )
        return final + labelling + K["aw"] * sum(guessed)

    def _tensor(self, array) -> Tensor:
        return torch.as_tensor(array, device=self._hardware.device)
