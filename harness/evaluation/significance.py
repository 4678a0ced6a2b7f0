"""Intervals, paired tests and corrections. docs/statistics.md gives the reasons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rehang.harness.evaluation.metrics import Floats, Tally, percent

ALPHA = 0.05
POWER = 0.8
ENOUGH_WORDS = 30
_Z = 1.959964


class Runs(NamedTuple):
    """One system on one metric: what its seeds have in common, and how they differ."""

    counts: Floats
    """Right words per construction and sentence, averaged over the seeds."""
    scores: Floats
    """Seeds by constructions."""

    @classmethod
    def of(cls, per_seed: Sequence[Floats], tally: Tally) -> "Runs":
        scores = [percent(tally.totals(counts), tally.words) for counts in per_seed]
        return cls(np.mean(per_seed, axis=0), np.array(scores))


class SeedNoise(NamedTuple):
    """The variance of one training's score for each construction, and its degrees of freedom."""

    variance: Floats
    freedom: int


def pooled_seed_noise(systems: Sequence[Runs]) -> SeedNoise:
    freedom = sum(len(runs.scores) - 1 for runs in systems)
    squares = sum(runs.scores.var(axis=0) * len(runs.scores) for runs in systems)
    return SeedNoise(np.asarray(squares) / max(freedom, 1), freedom)


def bootstrap_variance(counts: Floats, tally: Tally) -> Floats:
    """The variance of a percentage when whole sentences are resampled.

    This is the limit of the bootstrap for many resamples, by the delta method: it costs one
    pass, and adds no random noise of its own.
    """
    share = tally.totals(counts) / np.maximum(tally.words, 1)
    squares = tally.totals((counts - share[tally.construction] * tally.sizes) ** 2)
    unbiased = squares * tally.sentences / np.maximum(tally.sentences - 1, 1)
    return percent(np.sqrt(unbiased), tally.words) ** 2


class Estimate(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


def accuracy(runs: Runs, noise: SeedNoise, tally: Tally) -> Estimate:
    """Wilson's 95% interval, on as many independent words as the variance is worth."""
    share = runs.scores.mean(axis=0) / 100
    variance = (bootstrap_variance(runs.counts, tally) + noise.variance / len(runs.scores)) / 100**2
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = np.where(variance > 1e-18, share * (1 - share) / variance, tally.sentences)
        pull = _Z**2 / np.clip(effective, 1, tally.words)
        centre = (share + pull / 2) / (1 + pull)
        radius = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        100 * share, 100 * (centre - radius).clip(0), 100 * (centre + radius).clip(0, 1)
    )


class Difference(NamedTuple):
    delta: Floats
    low: Floats
    high: Floats
    p: Floats
    detectable: Floats
    """The smallest true difference that this test would find four times in five."""


def difference(
    system: tuple[Runs, SeedNoise], reference: tuple[Runs, SeedNoise], tally: Tally
) -> Difference:
    """A paired t-test whose variance is that of the sentences plus that of the seeds."""
    from scipy.special import stdtr, stdtrit

    changes = system[0].counts - reference[0].counts
    delta = percent(tally.totals(changes), tally.words)
    # One word's worth on top, or a handful of words that all flip alike would seem certain.
    sentences = bootstrap_variance(changes, tally) + percent(1, tally.words) ** 2
    seeds = sum(noise.variance / len(runs.scores) for runs, noise in (system, reference))
    seed_freedom = max(1, min(system[1].freedom, reference[1].freedom))
    error = np.sqrt(sentences + seeds)
    freedom = error**4 / (
        sentences**2 / np.maximum(tally.sentences - 1, 1) + seeds**2 / seed_freedom
    )

    critical = stdtrit(freedom, 1 - ALPHA / 2)
    identical = tally.totals(abs(changes)) == 0
    radius = np.where(identical, 0, critical * error)
    p = 2 * stdtr(freedom, -abs(delta) / error)
    detectable = (critical + stdtrit(freedom, POWER)) * error
    return Difference(
        delta, (delta - radius).clip(-100), (delta + radius).clip(max=100), p, detectable
    )


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def benjamini_hochberg(p: Floats) -> Floats:
    # scipy.stats has this, and takes longer to import than `score` takes to run.
    order = np.argsort(-p, kind="stable")
    stepped = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def verdict(words: int, delta: float, corrected_p: float) -> str:
    if words < ENOUGH_WORDS:
        return "too-few"
    if corrected_p >= ALPHA:
        return "unclear"
    return "better" if delta > 0 else "worse"
