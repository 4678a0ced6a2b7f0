"""All the detectors of an audit, from a treebank to what they say of its words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rehang.audit.corpus import CodedCorpus, Ints
from rehang.audit.detectors.arcs import Arcs
from rehang.audit.detectors.committee import Votes
from rehang.audit.detectors.correctors import best_corrector
from rehang.audit.detectors.nuclei import Nils, Unit, Variation, find_pairs, find_variation
from rehang.audit.detectors.surroundings import Shape
from rehang.audit.detectors.violations import Violations
from rehang.audit.ranking.proposals import MIN_PROPOSED, Cloze, propose
from rehang.harness.execution.workers import Workers
from rehang.treebank.treebank import Treebank


@dataclass(frozen=True)
class Detection:
    shape: Shape
    votes: Votes
    neural: Arcs | None
    violations: Violations
    variation: Variation
    corrected: Ints
    """The label that the paper's best corrector gives to each pair that varies."""
    cloze: Cloze


def detect(
    treebank: Treebank,
    corpus: CodedCorpus,
    votes: Votes,
    neural: Arcs | None,
    workers: Workers,
    seed: int,
    unit: Unit = "form",
    nils: Nils = "strict",
) -> Detection:
    variation, corrected = _nuclei(corpus, unit, nils)
    shape, violations = Shape(corpus), Violations(treebank, corpus)
    member, at = np.nonzero((votes.head != corpus.head) | (votes.label != corpus.label[:-1]))
    sources = [(at, votes.head[member, at], votes.label[member, at]), variation.arcs(corrected)]
    sources.append(violations.ways_out())
    if neural is not None:
        sources.append(neural.likely(MIN_PROPOSED))
    word, head, label = map(np.concatenate, zip(*sources, strict=True))
    cloze = propose(shape, (word, head, label), violations.words, seed, workers)
    return Detection(shape, votes, neural, violations, variation, corrected, cloze)


def _nuclei(corpus: CodedCorpus, unit: Unit, nils: Nils) -> tuple[Variation, Ints]:
    """Apart from the rest, so that the pairs, which are many, are freed."""
    pairs = find_pairs(corpus, unit)
    variation = find_variation(pairs, nils)
    return variation, best_corrector(pairs, variation.positions)
