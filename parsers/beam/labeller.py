"""Labels the arcs of finished trees, with a network of one hidden layer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam import vectors
from rehang.parsers.beam.label_features import label_features
from rehang.parsers.beam.vectors import HIDDEN, add_scaled, dot
from rehang.parsers.beam.words import Hashes, Indices, Words
from rehang.parsers.compiling import inlined, kernel

Floats = NDArray[np.float32]
ACTIVE, ERROR = range(2)


class Q:
    passes = 5
    rate = 0.03
    dropout = 0.15
    least = 2
    init = 0.05
    skip = 0.98
    out = 0.2


class Network(NamedTuple):
    embeddings: Floats
    """A vector for each feature. Row 0 is for unknown features, and stays zero."""
    outputs: Floats
    """A vector for each label."""


@inlined
def _forward(
    network: Network, features: Hashes, word: int, work: Floats, scores: Floats, row: int
) -> None:
    for unit in range(HIDDEN):
        work[ACTIVE, unit] = 0
    for n in range(features.shape[1]):
        add_scaled(work, ACTIVE, network.embeddings, features[word, n], 1)
    for unit in range(HIDDEN):
        work[ACTIVE, unit] = max(work[ACTIVE, unit], np.float32(0))
    for label in range(len(network.outputs)):
        scores[row, label] = dot(work, ACTIVE, network.outputs, label)


@kernel(vectors)
def _score(network: Network, features: Hashes, work: Floats, scores: Floats) -> None:
    for word in range(len(features)):
        _forward(network, features, word, work, scores, word)


@inlined
def _softmax(scores: Floats) -> None:
    best, total = scores[0, 0], np.float32(0)
    for label in range(scores.shape[1]):
        best = max(best, scores[0, label])
    for label in range(scores.shape[1]):
        gap = scores[0, label] - best
        scores[0, label] = np.exp(gap) if gap > -8 else np.float32(0)
        total += scores[0, label]
    for label in range(scores.shape[1]):
        scores[0, label] /= total


@kernel(vectors)
def _descend(
    network: Network,
    features: Hashes,
    labels: Indices,
    rates: Floats,
    work: Floats,
    scores: Floats,
    skip: float,
) -> None:
    for word in range(len(features)):
        _forward(network, features, word, work, scores, 0)
        _softmax(scores)
        if scores[0, labels[word]] > skip:
            continue
        scores[0, labels[word]] -= 1
        for unit in range(HIDDEN):
            work[ERROR, unit] = 0
        for label in range(len(network.outputs)):
            if scores[0, label]:
                step = -rates[word] * scores[0, label]
                add_scaled(work, ERROR, network.outputs, label, step)
                add_scaled(network.outputs, label, work, ACTIVE, step)
        for unit in range(HIDDEN):
            work[ERROR, unit] *= work[ACTIVE, unit] > 0
        for n in range(features.shape[1]):
            if features[word, n]:
                add_scaled(network.embeddings, features[word, n], work, ERROR, 1)


class Labeller:
    def __init__(self, known: NDArray[np.bool_], network: Network) -> None:
        self.known, self.network = known, network
        self._rows = (np.cumsum(known, dtype=np.uint32) * known).astype(np.uint32)

    def rows(self, hashes):
        return self._rows.take(hashes >> np.uint32(33 - len(self.known).bit_length()))

    @classmethod
    def train(cls, text: Words, heads: Indices, labels: Indices, random):
        hashes = label_features(text, heads)
        bits = min(max((len(labels) * 32).bit_length(), 12), 22)
        known = (
            np.bincount((hashes >> np.uint32(32 - bits)).ravel(), minlength=1 << bits) >= Q.least
        )
        known[0] = False
        embeddings = (random.random((known.sum() + 1, HIDDEN), np.float32) - 0.5) * np.float32(
            Q.init
        )
        embeddings[0] = 0
        outputs = (random.random((labels.max() + 1, HIDDEN), np.float32) - 0.5) * np.float32(Q.out)
        self = cls(known, Network(embeddings, outputs))
        features = self.rows(hashes)
        work, scores = np.zeros((2, HIDDEN), np.float32), np.zeros((1, len(outputs)), np.float32)
        rates = np.linspace(Q.rate, 0, Q.passes * len(labels), dtype=np.float32).reshape(
            Q.passes, -1
        )
        kept = random.random((4096, features.shape[1])) >= Q.dropout
        for done in range(Q.passes):
            order = random.permutation(len(labels))
            for first in range(0, len(order), 4096):
                batch = order[first : first + 4096]
                _descend(
                    self.network,
                    features.take(batch, axis=0) * kept[: len(batch)],
                    labels[batch],
                    rates[done, first:],
                    work,
                    scores,
                    Q.skip,
                )
        embeddings *= 1 - Q.dropout
        return self

    def scores(self, text: Words, heads: Indices) -> Floats:
        features = self.rows(label_features(text, heads))
        scores = np.empty((len(features), len(self.network.outputs)), np.float32)
        _score(self.network, features, np.zeros((2, HIDDEN), np.float32), scores)
        return scores
