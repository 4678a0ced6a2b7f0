"""A log-linear model over hashed features, which picks one row of a group and one class for it."""

from __future__ import annotations

import numpy as np

from rehang.audit.corpus import Floats, Ints
from rehang.parsers import hashing
from rehang.parsers.compiling import inlined, kernel
from rehang.parsers.hashing import add_weights

BITS = 22
PASSES = 3
RATE = 0.12
DAMPING = 0.2
"""AdaGrad's starting sum. It keeps a feature that is seen once from explaining its example."""
NEGLIGIBLE = 0.003


def held_out_probabilities(
    features: Ints, starts: Ints, classes: int, answers: Ints, folds: Ints, seed: int
) -> Floats:
    """For each row and class its probability, from a model that never saw the group's fold.

    Group n has the rows from `starts[n]` up to `starts[n + 1]`. Its answer is its right row,
    counted from its start, times `classes`, plus the right class; a negative one teaches nothing.
    """
    random = np.random.default_rng(seed)
    probabilities = np.zeros(len(features) * classes, dtype=np.float32)
    scratch = np.zeros(np.diff(starts).max(initial=0) * classes, dtype=np.float32)
    for fold in np.unique(folds):
        weights = np.zeros(2**BITS + classes, dtype=np.float32)
        squares = np.full_like(weights, DAMPING)
        examples = np.flatnonzero((folds != fold) & (answers >= 0))
        order = np.concatenate([random.permutation(examples) for _ in range(PASSES)])
        _train(features, starts, classes, answers, order, weights, squares, scratch)
        _predict(features, starts, classes, np.flatnonzero(folds == fold), weights, probabilities)
    return probabilities.reshape(-1, classes)


@inlined
def _softmax(rows: Ints, classes: int, weights: Floats, out: Floats) -> None:
    size = len(rows) * classes
    out[:size] = 0
    for row in range(len(rows)):
        add_weights(out[row * classes : (row + 1) * classes], weights, rows[row])
    highest, total = out[0], 0.0
    for at in range(size):
        highest = max(highest, out[at])
    for at in range(size):
        out[at] = np.exp(out[at] - highest)
        total += out[at]
    for at in range(size):
        out[at] /= total


@kernel(hashing)
def _train(
    features: Ints,
    starts: Ints,
    classes: int,
    answers: Ints,
    order: Ints,
    weights: Floats,
    squares: Floats,
    errors: Floats,
) -> None:
    for group in order:
        rows = features[starts[group] : starts[group + 1]]
        _softmax(rows, classes, weights, errors)
        errors[answers[group]] -= 1
        for at in range(len(rows) * classes):
            error, label = errors[at], at % classes
            if abs(error) > NEGLIGIBLE:
                for feature in rows[at // classes]:
                    squares[feature + label] += error * error
                    weights[feature + label] -= RATE * error / np.sqrt(squares[feature + label])


@kernel(hashing)
def _predict(
    features: Ints, starts: Ints, classes: int, groups: Ints, weights: Floats, out: Floats
) -> None:
    for group in groups:
        rows = features[starts[group] : starts[group + 1]]
        _softmax(rows, classes, weights, out[starts[group] * classes :])
