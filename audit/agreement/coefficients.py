"""Raw agreement and Krippendorff's alpha, with intervals. docs/agreement.md gives the reasons."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rehang.audit.agreement.overlap import MISSING, Overlap
from rehang.harness.evaluation import uncertainty
from rehang.harness.evaluation.clusters import Clusters
from rehang.harness.evaluation.metrics import Floats, without_subtype
from rehang.treebank.arrays import NOWHERE, ON_ROOT, Indices, Mask, Words

RAW = ("uas", "las", "las_full", "label")
ALPHAS = {"uas": "alpha_head", "label": "alpha_label"}
"""The coefficient that corrects a raw agreement for chance."""
MEASURES = (*RAW, *ALPHAS.values())

Figures = dict[str, Any]
"""`sentences`, `words`, and each of `MEASURES` with its `_interval`. None is no data."""


def categories(overlap: Overlap) -> dict[str, Indices]:
    """For each of `RAW`, what each annotator chose for each word, or `MISSING`.

    A head is the root, or a distance and a side: only that means the same from word to word.
    """
    parent, relation = overlap.parent, overlap.codes(overlap.labels.recoded(without_subtype))
    offset = np.where(parent >= 0, parent - np.arange(parent.shape[1]), 0)
    head = np.select([parent == NOWHERE, parent == ON_ROOT], [MISSING, 0], 2 * abs(offset))
    head -= offset < 0

    def with_head(label: Indices) -> Indices:
        arc = head * len(overlap.labels.values) + label
        return np.where((head == MISSING) | (label == MISSING), MISSING, arc)

    return dict(
        zip(RAW, (head, with_head(relation), with_head(overlap.label), relation), strict=True)
    )


def figures(
    chosen: Mapping[str, Indices], counted: Mask, text: Words, groups: Mapping[str, Mask]
) -> dict[str, Figures]:
    """For each group of words. Only the `counted` choices count, and all of them set the chance."""
    found: dict[str, Figures] = {name: {} for name in groups}
    compared = np.zeros(len(text), bool)
    for measure, values in chosen.items():
        values = np.where(counted, values, MISSING)
        values[:, np.sum(values != MISSING, axis=0) < 2] = MISSING
        compared |= np.any(values != MISSING, axis=0)
        results = {measure: (raw := _observed(values, text, groups))}
        if measure in ALPHAS:
            results[ALPHAS[measure]] = 1 - (1 - raw / 100) / _disagreement_by_chance(values)
        for key, result in results.items():
            for name, (value, *interval) in zip(groups, result.T.tolist(), strict=True):
                pair = (None, None) if math.isnan(value) else (value, interval)
                found[name][key], found[name][f"{key}_interval"] = pair
    for name, members in groups.items():
        sentences = text.sentence[members & compared]
        sizes = {"sentences": len(np.unique(sentences)), "words": len(sentences)}
        found[name] = sizes | found[name]
    return found


def _observed(values: Indices, text: Words, groups: Mapping[str, Mask]) -> Floats:
    """How often another annotator of a word shares a choice, in percent: value, low and high."""
    given = values != MISSING
    choices = given.sum(axis=0)
    alike = sum(
        given[row] * (np.sum(values == values[row], axis=0) - 1) for row in range(len(given))
    )
    share = alike / np.maximum(choices * (choices - 1), 1)
    # A word counts once for each choice made for it, as in Krippendorff's coincidences.
    members = {name: np.repeat(np.flatnonzero(m), choices[m]) for name, m in groups.items()}
    if not any(map(len, members.values())):
        return np.full((3, len(groups)), np.nan)
    clusters = Clusters(members, text, np.zeros(len(text.sentences), np.int64))
    starts = (np.cumsum(clusters.sizes) - clusters.sizes).astype(int)
    counts = np.add.reduceat(share[np.concatenate(list(members.values()))], starts)
    score = uncertainty.estimate(clusters, uncertainty.Counts(counts, counts))
    return np.array([score.value, *uncertainty.wilson_interval(clusters, score)])


def _disagreement_by_chance(values: Indices) -> float:
    """How often two of all the choices differ. Not a number if they never do."""
    counts = np.bincount(values[values != MISSING]).astype(float)
    total = counts.sum()
    differing = total**2 - np.sum(counts**2)
    return float(differing / (total * (total - 1))) if differing else math.nan
