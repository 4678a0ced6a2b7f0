"""One effect over many treebanks, by a random-effects meta-analysis."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rehang.harness.evaluation.uncertainty import Z
from rehang.harness.evaluation.verdicts import ALPHA

_NORMAL = 1e9
"""Degrees of freedom at which Student's distribution is the normal one."""


class Pooled(NamedTuple):
    delta: float
    variance: float
    freedom: float
    tau: float
    """The standard deviation of the true effects between treebanks."""
    i2: float
    """The share of the scatter between treebanks, in per cent, that is not noise."""
    expected_low: float
    """Where the true effect in a new treebank lies, 19 times in 20. It takes three treebanks."""
    expected_high: float


def pool(deltas: Sequence[float], errors: Sequence[float]) -> Pooled:
    """DerSimonian and Laird's estimate from two or more effects and their standard errors.

    Its usual interval is too narrow if a few treebanks differ much, and Hartung and Knapp's
    if they happen to agree, so the wider of the two counts.
    """
    from scipy.special import stdtrit

    effects, variances, count = np.array(deltas), np.square(errors), len(deltas)
    weights = 1 / variances
    q = weights @ (effects - np.average(effects, weights=weights)) ** 2
    excess = max(0.0, q - (count - 1))
    between = excess / (weights.sum() - weights @ weights / weights.sum())

    weights = 1 / (variances + between)
    delta = np.average(effects, weights=weights)
    variance, freedom = 1 / weights.sum(), _NORMAL
    scattered = weights @ (effects - delta) ** 2 / (count - 1) * variance
    reach = stdtrit(count - 2, 1 - ALPHA / 2) * math.sqrt(between + variance)
    if stdtrit(count - 1, 1 - ALPHA / 2) ** 2 * scattered > Z**2 * variance:
        variance, freedom = scattered, count - 1
    i2 = 100 * excess / q if excess else 0
    numbers = delta, variance, freedom, math.sqrt(between), i2, delta - reach, delta + reach
    return Pooled(*map(float, numbers))
