"""Labels the arcs of finished trees, with a network that has one hidden layer.

Only the last layer grows with the number of labels, and a marked label shares all the rest with
its plain one.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam import vectors
from rehang.parsers.beam.encoding import Hashes, Indices, WordTable
from rehang.parsers.beam.label_features import BATCH_WORDS, batches, label_features
from rehang.parsers.beam.vectors import HIDDEN, add_rows, add_scaled, aligned_zeros, dot
from rehang.parsers.compiling import inlined, kernel

Floats = NDArray[np.float32]
Features = NDArray[np.uint16]
"""Rows of the embeddings, by word, view and feature."""
Examples = tuple[Features, Indices]

PASSES, MOST_PASSES, WANTED_STEPS = 8, 30, 200_000
"""A small treebank gets more passes, to come nearer to so many steps."""
RATE = 0.03
DROPOUT = 0.15
LEAST_COUNT, WORDS_PER_COUNT = 4, 4000
"""Rarer features are left out. A small treebank has none to spare, so it demands less."""
MOST_FEATURES = (1 << 16) - 1
SURE = 0.98
"""Nothing is learnt from a word whose label has this probability already."""
NEGLIGIBLE = -8
"""A label with this score, compared with the best, counts as impossible in training."""
SLOTS_PER_WORD, FEWEST_BITS, MOST_BITS = 32, 12, 22
_MIXED_BATCHES, _KEPT_BATCHES = 16, 400
"""Beyond the kept batches, features are made anew in each pass, so that memory stays flat."""
_EMBEDDING_SPREAD, _OUTPUT_SPREAD = 0.05, 0.2

ACTIVE, ERROR = range(2)
"""The rows of a kernel's `work`: the hidden layer, and its gradient."""


class Labeller:
    """The hidden layer is the sum of the features' embeddings, less its negative parts.

    Args:
        known: Which hashes, cut to its length, are features that have an embedding.
        embeddings: A vector for each of those, after a zero vector for all others.
        outputs: A vector for each label.
    """

    def __init__(self, known: NDArray[np.bool_], embeddings: Floats, outputs: Floats) -> None:
        self.known = known
        self.embeddings = aligned_zeros(embeddings.shape, np.float32)
        self.outputs = aligned_zeros(outputs.shape, np.float32)
        self.embeddings[:], self.outputs[:] = embeddings, outputs
        self._rows = np.cumsum(known, dtype=np.uint16) * known

    @classmethod
    def train(
        cls, text: WordTable, heads: Indices, labels: Indices, random: np.random.Generator
    ) -> Self:
        known = _frequent_features(text, heads)
        embeddings = random.random((known.sum() + 1, HIDDEN), np.float32) - 0.5
        embeddings *= _EMBEDDING_SPREAD
        embeddings[0] = 0
        outputs = (random.random((labels.max() + 1, HIDDEN), np.float32) - 0.5) * _OUTPUT_SPREAD
        labeller = cls(known, embeddings, outputs)
        labeller._fit(text, heads, labels, random)
        return labeller

    def scores(self, text: WordTable, heads: Indices, batch: slice) -> Floats:
        """Each word's score for each label."""
        features, work = self._features(text, heads, batch), aligned_zeros((2, HIDDEN), np.float32)
        scores = np.empty((len(features), len(self.outputs)), np.float32)
        _score(self.embeddings, self.outputs, features, work, scores)
        return scores

    def _features(self, text: WordTable, heads: Indices, batch: slice) -> Features:
        slots = _slots(label_features(text, heads, batch), len(self.known))
        return np.ascontiguousarray(self._rows.take(slots).transpose(2, 0, 1))

    def _fit(
        self, text: WordTable, heads: Indices, labels: Indices, random: np.random.Generator
    ) -> None:
        parts = list(batches(text))

        @lru_cache(_KEPT_BATCHES // len(text.views))
        def examples(number: int) -> Examples:
            return self._features(text, heads, parts[number]), labels[parts[number]]

        work = aligned_zeros((2, HIDDEN), np.float32)
        scores = np.zeros(len(self.outputs), np.float32)
        passes = min(max(WANTED_STEPS // len(labels), PASSES), MOST_PASSES)
        rates = np.linspace(RATE, 0, passes * len(labels), dtype=np.float32)
        for _ in range(passes):
            in_new_order = map(examples, random.permutation(len(parts)))
            for features, answers in _shuffled(in_new_order, random):
                _descend(self.embeddings, self.outputs, features, answers, rates, work, scores)
                rates = rates[len(answers) :]
        self.embeddings *= 1 - DROPOUT
        # The model is stored in half precision, and must be the same after loading.
        self.embeddings[:] = self.embeddings.astype(np.float16)


def _shuffled(examples: Iterator[Examples], random: np.random.Generator) -> Iterator[Examples]:
    """Mix the words of several batches at a time, and drop some of their features."""
    while mixed := list(islice(examples, _MIXED_BATCHES)):
        features, labels = map(np.concatenate, zip(*mixed, strict=True))
        kept = random.random((min(len(labels), BATCH_WORDS), 1, features.shape[2])) >= DROPOUT
        order = random.permutation(len(labels))
        for picked in np.array_split(order, ceil(len(order) / len(kept))):
            yield features.take(picked, axis=0) * kept[: len(picked)], labels[picked]


def _slots(hashes: Hashes, size: int) -> Hashes:
    hashes >>= 33 - size.bit_length()
    return hashes


def _frequent_features(text: WordTable, heads: Indices) -> NDArray[np.bool_]:
    bits = min(max((len(text.rows) * SLOTS_PER_WORD).bit_length(), FEWEST_BITS), MOST_BITS)
    counts = np.zeros(1 << bits, np.int32)
    for batch in batches(text):
        slots = _slots(label_features(text, heads, batch), len(counts))
        np.add.at(counts, slots.ravel(), np.int32(1))
    least = min(LEAST_COUNT, ceil(len(text.rows) / WORDS_PER_COUNT)) * len(text.views)
    frequent = np.sort(counts[counts >= least])
    if len(frequent) > MOST_FEATURES:
        least = frequent[-MOST_FEATURES - 1] + 1
    return counts >= least


@inlined
def _forward(
    embeddings: Floats, outputs: Floats, features: Features, word: int, work: Floats, scores: Floats
) -> None:
    _, views, count = features.shape
    for unit in range(HIDDEN):
        work[ACTIVE, unit] = 0
    add_rows(work, ACTIVE, embeddings, features, word * views * count, views * count)
    for unit in range(HIDDEN):
        work[ACTIVE, unit] = max(work[ACTIVE, unit], np.float32(0)) * np.float32(1 / views)
    for label in range(len(outputs)):
        scores[label] = dot(work, ACTIVE, outputs, label)


@kernel(vectors)
def _score(
    embeddings: Floats, outputs: Floats, features: Features, work: Floats, scores: Floats
) -> None:
    for word in range(len(features)):
        _forward(embeddings, outputs, features, word, work, scores[word])


@inlined
def _softmax(scores: Floats) -> None:
    best, total = scores[0], np.float32(0)
    for label in range(len(scores)):
        best = max(best, scores[label])
    for label in range(len(scores)):
        gap = scores[label] - best
        scores[label] = np.exp(gap) if gap > NEGLIGIBLE else np.float32(0)
        total += scores[label]
    for label in range(len(scores)):
        scores[label] /= total


@inlined
def _backward(outputs: Floats, errors: Floats, rate: float, work: Floats) -> None:
    """Correct the last layer, and leave the step for the hidden one in `work`."""
    for unit in range(HIDDEN):
        work[ERROR, unit] = 0
    for label in range(len(outputs)):
        if errors[label]:
            add_scaled(work, ERROR, outputs, label, -rate * errors[label])
            add_scaled(outputs, label, work, ACTIVE, -rate * errors[label])
    for unit in range(HIDDEN):
        work[ERROR, unit] *= work[ACTIVE, unit] > 0


@kernel(vectors)
def _descend(
    embeddings: Floats,
    outputs: Floats,
    features: Features,
    labels: Indices,
    rates: Floats,
    work: Floats,
    scores: Floats,
) -> None:
    """A step of stochastic gradient descent for each word."""
    _, views, count = features.shape
    for word in range(len(features)):
        _forward(embeddings, outputs, features, word, work, scores)
        _softmax(scores)
        if scores[labels[word]] > SURE:
            continue
        scores[labels[word]] -= 1
        _backward(outputs, scores, rates[word], work)
        for view in range(views):
            for n in range(count):
                if features[word, view, n]:
                    add_scaled(embeddings, features[word, view, n], work, ERROR, 1 / views)
