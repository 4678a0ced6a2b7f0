"""A first-order conditional random field over each word's candidate tags, trained by AdaGrad.

A feature of the context has a weight for every part of a tag. Those weights lie side by side in
one hashed table, at the feature's hash plus the part's number.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers import hashing
from rehang.parsers.compiling import inlined, kernel
from rehang.parsers.hashing import mix
from rehang.parsers.tagger import guessing, tag_parts
from rehang.parsers.tagger.guessing import MAX_CANDIDATES, Floats, Ints
from rehang.parsers.tagger.tag_parts import PART, SLOTS

HERE = 2
"""The column of `Text.places` that holds the word itself."""
PRIOR_WEIGHT = 0.6
RATE = 0.06
DAMPING = 1.0
NEGLIGIBLE = 0.02
"""Smaller gradients are skipped, which spares most of the updates."""
MAX_SCORE = 30.0

_COARSE, _REDUCED, _FINE, _SLOTS, _WHOLE = (
    PART[name] for name in ("coarse", "reduced", "fine", "slots", "whole")
)
_PAIR_FEATURES = 6


class Text(NamedTuple):
    starts: NDArray[np.int64]
    places: Ints
    attributes: NDArray[np.uint32]
    templates: Ints
    sizes: Ints
    tags: Ints
    log_priors: Floats
    evidence: Ints


class Model(NamedTuple):
    parts: Ints
    weights: Floats
    """A power of two of them, and then room for the parts of the last feature."""
    squares: Floats
    """AdaGrad's sums of squared gradients. Empty when tagging."""
    mask: int


class _Work(NamedTuple):
    """Buffers for the longest sentence."""

    emissions: NDArray[np.float64]
    transitions: NDArray[np.float64]
    forward: NDArray[np.float64]
    backward: NDArray[np.float64]
    norms: NDArray[np.float64]
    features: NDArray[np.int64]
    pair: NDArray[np.int64]
    active: Ints
    owners: Ints
    sums: NDArray[np.float64]


def untrained(parts: Ints, bits: int) -> Model:
    size = (1 << bits) + int(parts.max()) + 1
    squares = np.full(size, DAMPING, np.float32)
    return Model(parts, np.zeros(size, np.float32), squares, (1 << bits) - 1)


def learn(model: Model, text: Text, order: NDArray[np.int64], answers: Ints) -> None:
    """Train on the sentences in `order`. `answers` holds each word's right candidate."""
    _run(model, text, order, answers, np.zeros((0, 0), np.float32), _work(model, text))


def posteriors(model: Model, text: Text) -> Floats:
    """The probability of each candidate of each word, given its sentence."""
    result = np.zeros((len(text.places), MAX_CANDIDATES), np.float32)
    order = np.arange(len(text.starts) - 1)
    _run(model, text, order, np.zeros(0, np.int32), result, _work(model, text))
    return result


def _work(model: Model, text: Text) -> _Work:
    longest, part_count = np.diff(text.starts).max(initial=0), model.parts.max() + 1
    by_candidate = (longest, MAX_CANDIDATES)
    return _Work(
        emissions=np.zeros(by_candidate),
        transitions=np.zeros((*by_candidate, MAX_CANDIDATES)),
        forward=np.zeros(by_candidate),
        backward=np.zeros(by_candidate),
        norms=np.zeros(longest),
        features=np.zeros((longest, len(text.templates)), np.int64),
        pair=np.zeros(_PAIR_FEATURES, np.int64),
        active=np.zeros(part_count, np.int32),
        owners=np.zeros(part_count, np.int32),
        sums=np.zeros(part_count),
    )


@kernel(hashing, guessing, tag_parts)
def _run(
    model: Model, text: Text, order: NDArray[np.int64], answers: Ints, result: Floats, work: _Work
) -> None:
    for sentence in order:
        start = text.starts[sentence]
        length = text.starts[sentence + 1] - start
        rows = text.places[start : start + length, HERE]
        for word in range(length):
            _score_candidates(model, text, text.places[start + word], word, work)
            if word:
                _score_pairs(model, text, rows[word - 1], rows[word], word, work)
        _forward_backward(text.sizes, rows, work)
        for word in range(length):
            if len(answers):
                _learn_candidates(model, text, rows[word], answers[start + word], word, work)
                if word:
                    _learn_pairs(model, text, rows, answers[start:], word, work)
            else:
                for rank in range(text.sizes[rows[word]]):
                    result[start + word, rank] = (
                        work.forward[word, rank] * work.backward[word, rank]
                    )


@inlined
def _telling_parts(model: Model, text: Text, row: int, work: _Work) -> int:
    """List in `work.active` the parts that some of the word's candidates have, and some lack."""
    count = kept = 0
    for rank in range(text.sizes[row]):
        for part in model.parts[text.tags[row, rank]]:
            if work.owners[part] == 0:
                work.active[count] = part
                count += 1
            work.owners[part] += 1
    for place in range(count):
        part = work.active[place]
        if work.owners[part] < text.sizes[row]:
            work.active[kept] = part
            kept += 1
        work.owners[part] = 0
        work.sums[part] = 0
    return kept


@inlined
def _score_candidates(model: Model, text: Text, places: Ints, word: int, work: _Work) -> None:
    row = places[HERE]
    if text.sizes[row] == 1:
        work.emissions[word, 0] = 1
        return
    features = work.features[word]
    for number in range(len(features)):
        hashed = mix(1, number)
        for place, attribute in text.templates[number]:
            hashed = mix(hashed, text.attributes[places[place], attribute])
        features[number] = hashed & model.mask
    for part in work.active[: _telling_parts(model, text, row, work)]:
        total = np.float32(0)
        for feature in features:
            total += model.weights[np.uint64(feature + part)]
        work.sums[part] = total
    for rank in range(text.sizes[row]):
        score = PRIOR_WEIGHT * text.log_priors[row, rank]
        for part in model.parts[text.tags[row, rank]]:
            score += work.sums[part]
        for kind, code in enumerate(text.evidence[row, rank]):
            score += model.weights[mix(mix(2, kind), code) & model.mask]
        work.emissions[word, rank] = _exp(score)


@inlined
def _exp(score: float) -> float:
    return np.exp(min(max(score, -MAX_SCORE), MAX_SCORE))  # type: ignore[no-any-return]


@inlined
def _pair_features(model: Model, left: int, right: int, features: NDArray[np.int64]) -> None:
    a, b = model.parts[left], model.parts[right]
    agreement = 0
    for slot in range(SLOTS):
        empty = a[slot] == slot or b[slot] == slot
        agreement = agreement * 3 + (0 if empty else 1 if a[slot] == b[slot] else 2)
    features[0] = mix(a[_WHOLE] << 32, b[_WHOLE])
    features[1] = mix(a[_REDUCED] << 32, b[_REDUCED])
    features[2] = mix(a[_SLOTS] << 32, b[_SLOTS])
    features[3] = mix((a[_COARSE] << 8) + agreement << 32, b[_COARSE])
    features[4] = mix((a[_FINE] << 8) + agreement << 32, b[_FINE])
    features[5] = mix(3 << 60, agreement)
    for number in range(_PAIR_FEATURES):
        features[number] &= model.mask


@inlined
def _score_pairs(model: Model, text: Text, left: int, right: int, word: int, work: _Work) -> None:
    for a in range(text.sizes[left]):
        for b in range(text.sizes[right]):
            _pair_features(model, text.tags[left, a], text.tags[right, b], work.pair)
            score = 0.0
            for feature in work.pair:
                score += model.weights[feature]
            work.transitions[word, a, b] = _exp(score)


@inlined
def _forward_backward(sizes: Ints, rows: Ints, work: _Work) -> None:
    """Both are scaled so that their product is a candidate's probability."""
    for word in range(len(rows)):
        norm = 0.0
        for b in range(sizes[rows[word]]):
            total = 0.0 if word else 1.0
            for a in range(sizes[rows[word - 1]] if word else 0):
                total += work.forward[word - 1, a] * work.transitions[word, a, b]
            work.forward[word, b] = total * work.emissions[word, b]
            norm += work.forward[word, b]
        work.norms[word] = norm
        for b in range(sizes[rows[word]]):
            work.forward[word, b] /= norm
            work.backward[word, b] = 1
    for word in range(len(rows) - 1, 0, -1):
        for a in range(sizes[rows[word - 1]]):
            total = 0.0
            for b in range(sizes[rows[word]]):
                total += work.transitions[word, a, b] * _onward(work, word, b)
            work.backward[word - 1, a] = total


@inlined
def _onward(work: _Work, word: int, rank: int) -> float:
    return work.emissions[word, rank] * work.backward[word, rank] / work.norms[word]  # type: ignore[no-any-return]


@inlined
def _step(model: Model, place: int, gradient: float) -> None:
    model.squares[place] += gradient * gradient
    model.weights[place] += RATE * gradient / np.sqrt(model.squares[place])


@inlined
def _learn_candidates(
    model: Model, text: Text, row: int, answer: int, word: int, work: _Work
) -> None:
    if 1 - work.forward[word, answer] * work.backward[word, answer] < NEGLIGIBLE:
        return
    count = _telling_parts(model, text, row, work)
    for rank in range(text.sizes[row]):
        gradient = (rank == answer) - work.forward[word, rank] * work.backward[word, rank]
        for part in model.parts[text.tags[row, rank]]:
            work.sums[part] += gradient
        for kind, code in enumerate(text.evidence[row, rank]):
            _step(model, mix(mix(2, kind), code) & model.mask, gradient)
    for part in work.active[:count]:
        if abs(work.sums[part]) >= NEGLIGIBLE:
            for feature in work.features[word]:
                _step(model, feature + part, work.sums[part])


@inlined
def _learn_pairs(
    model: Model, text: Text, rows: Ints, answers: Ints, word: int, work: _Work
) -> None:
    left, right = rows[word - 1], rows[word]
    for b in range(text.sizes[right]):
        onward = _onward(work, word, b)
        for a in range(text.sizes[left]):
            expected = work.forward[word - 1, a] * work.transitions[word, a, b] * onward
            gradient = (a == answers[word - 1] and b == answers[word]) - expected
            if abs(gradient) >= NEGLIGIBLE:
                _pair_features(model, text.tags[left, a], text.tags[right, b], work.pair)
                for feature in work.pair:
                    _step(model, feature, gradient)
