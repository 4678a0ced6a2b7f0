"""The variance of a score or a difference. docs/statistics.md gives the reasons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rehang.harness.evaluation.clusters import Clusters
from rehang.harness.evaluation.metrics import Floats, percent

Z = 1.959964
FOLD_WEIGHT = 0.5
"""A few folds give a noisy excess, and cutting it off at zero about doubles its mean."""
HALF_WEIGHT = 0.5
"""A model of all the training set varies about half as much as one of half of it."""
HALF_NOISE = 1.5
"""Halves count only beyond this many times what their single sentences explain."""
_FREEDOM_OF_HALVES = 4


class Estimate(NamedTuple):
    """For each construction, in points."""

    value: Floats
    variance: Floats
    freedom: Floats


class Counts(NamedTuple):
    """Right words per construction and sentence, or a difference of such between systems."""

    mean: Floats
    """Over the seeds."""
    first: Floats
    """Of the first seed."""
    halves: Sequence[Floats] = ()
    """Of trainings on half of the training set; each two in a row share no sentence."""


def estimate(clusters: Clusters, counts: Counts, floor: Floats | float = 0) -> Estimate:
    """The variance between sentences, plus only what each larger unit shows beyond it."""
    residuals = clusters.residuals(counts.mean)
    sentences = clusters.by_sentence.variance(residuals)
    parts: list[tuple[Floats, Floats | int]] = [
        (np.maximum(sentences, floor), clusters.by_sentence.freedom)
    ]
    for grouping, weight in ((clusters.by_document, 1), (clusters.by_fold, FOLD_WEIGHT)):
        if grouping:
            excess = grouping.variance(residuals) - sum(variance for variance, _ in parts)
            parts.append((weight * excess.clip(0), grouping.freedom))
    if counts.halves:
        one_seed = clusters.by_sentence.variance(clusters.residuals(counts.first))
        # Further seeds average out as much of this as they did of the sentences' variance.
        left = np.minimum(1, (sentences + 1e-12) / (one_seed + 1e-12))
        shared = _shared_by_sentences(clusters, counts.halves)
        parts.append((HALF_WEIGHT * left * shared, _FREEDOM_OF_HALVES))
    variance = np.sum([variance for variance, _ in parts], axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = variance**2 / sum(part**2 / freedom for part, freedom in parts)  # Satterthwaite
    return Estimate(percent(clusters.totals(counts.mean), clusters.words), variance, freedom)


def _shared_by_sentences(clusters: Clusters, halves: Sequence[Floats]) -> Floats:
    """The variance of one training that moves many test sentences the same way."""
    gaps = [one - other for one, other in zip(halves[::2], halves[1::2], strict=True)]
    products = [clusters.totals(gap) ** 2 - HALF_NOISE * clusters.totals(gap**2) for gap in gaps]
    return percent(np.sqrt(np.mean(products, axis=0).clip(0) / 2), clusters.words) ** 2


def difference(clusters: Clusters, counts: Counts) -> Estimate:
    # At least one word's worth, or a handful of words that all flip alike would seem certain.
    return estimate(clusters, counts, floor=percent(1, clusters.words) ** 2)


def wilson_interval(clusters: Clusters, score: Estimate) -> tuple[Floats, Floats]:
    """The 95% interval of an accuracy, on as many independent words as its variance is worth."""
    share, variance = score.value / 100, score.variance / 100**2
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = np.where(variance > 1e-18, share * (1 - share) / variance, clusters.sentences)
        pull = Z**2 / np.clip(effective, 1, clusters.words)
        centre = (share + pull / 2) / (1 + pull)
        radius = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return 100 * (centre - radius).clip(0), 100 * (centre + radius).clip(0, 1)
