"""All the detectors of an audit, from a treebank to the evidence about its words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rehang.audit.corpus import CodedCorpus, Ints
from rehang.audit.detectors.committee import Votes
from rehang.audit.detectors.correctors import best_corrector
from rehang.audit.detectors.nuclei import Nils, Pairs, Unit, Variation, find_pairs, find_variation
from rehang.audit.detectors.surroundings import Shape
from rehang.audit.ranking.evidence import Evidence, gather
from rehang.audit.ranking.proposals import propose
from rehang.harness.execution.workers import Workers


@dataclass(frozen=True)
class Detection:
    shape: Shape
    pairs: Pairs
    variation: Variation
    corrected: Ints
    """The label that the paper's best corrector gives to each pair that varies."""
    evidence: Evidence


def detect(
    corpus: CodedCorpus,
    votes: Votes,
    workers: Workers,
    seed: int,
    unit: Unit = "form",
    nils: Nils = "strict",
) -> Detection:
    shape, pairs = Shape(corpus), find_pairs(corpus, unit)
    variation = find_variation(pairs, nils)
    corrected = best_corrector(pairs, variation.positions)
    member, at = np.nonzero((votes.head != corpus.head) | (votes.label != corpus.label[:-1]))
    parsed = at, votes.head[member, at], votes.label[member, at]
    word, head, label = map(np.concatenate, zip(parsed, variation.arcs(corrected), strict=True))
    annotated, proposals = propose(shape, (word, head, label), seed, workers)
    evidence = gather(shape, annotated, proposals, votes, variation, corrected)
    return Detection(shape, pairs, variation, corrected, evidence)
