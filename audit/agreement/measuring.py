"""From annotators' files to their agreement."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rehang.audit.agreement.annotators import read_annotators, shared_scheme
from rehang.audit.agreement.coefficients import Figures, categories, figures
from rehang.audit.agreement.disagreements import (
    Disagreement,
    Ranked,
    disagreements,
    ranked_patterns,
)
from rehang.audit.agreement.overlap import Overlap
from rehang.audit.agreement.result import KIND, Agreement
from rehang.audit.agreement.settling import Settlement
from rehang.audit.review.conventions import Conventions
from rehang.harness.evaluation.constructions import ALL
from rehang.harness.store.fingerprint import SHOWN, digest, signature
from rehang.treebank.arrays import Mask
from rehang.treebank.reading import ReadOptions
from rehang.treebank.sources import Source

log = logging.getLogger("rehang")

EXAMPLES = 3
PATTERNS_DRAWN = 100


def measure_agreement(
    sources: Sequence[Source],
    options: ReadOptions,
    constructions: Mapping[str, Any],
    punctuation: bool,
) -> Agreement:
    given = read_annotators(sources, options)
    # In an order of their own, so that the order of the arguments can change no figure.
    annotators = sorted(given, key=lambda annotator: (annotator.digest, annotator.name))
    overlap = Overlap(annotators, scheme := shared_scheme(annotators, options))
    scored = ~overlap.is_punctuation | punctuation
    pairs = combinations(range(len(annotators)), 2)
    found = [one for pair in pairs for one in disagreements(overlap, pair)]
    ranked = ranked_patterns(one for one in found if scored[list(one.words)].any())
    stamp = signature(
        command=KIND,
        scheme=scheme.name,
        punctuation="yes" if punctuation else "no",
        data=digest([annotator.digest for annotator in annotators], constructions)[:SHOWN],
    )
    summary: dict[str, Any] = _figures(overlap, scored, constructions) | {
        "patterns": [_pattern(overlap, one) for one in ranked],
        "signature": stamp,
    }
    _warn_of_other_words(summary["annotators"])

    first = given[0]
    trees = [sentence for n, sentence in enumerate(first.sentences) if n not in first.lacks]
    conventions = Conventions.of(scheme, trees)
    ranks = {one.pattern: rank for rank, one in enumerate(ranked)}
    settlement = Settlement(overlap, annotators.index(first), conventions.structure, ranks)
    drawn = (_examples(overlap, one) for one in ranked[:PATTERNS_DRAWN])
    return Agreement(
        *settlement.rows(found, scored.tolist()),
        tables={"annotators": pd.DataFrame(summary["annotators"])},
        signature=stamp,
        treebank=first.name,
        conventions=conventions,
        summary=summary,
        examples=[[_drawing(overlap, case) for case in cases] for cases in drawn],
    )


def _figures(overlap: Overlap, scored: Mask, own: Mapping[str, Any]) -> dict[str, Any]:
    chosen, rows = categories(overlap), np.arange(len(overlap.annotators))
    groups = overlap.constructions(own)
    by_construction = figures(chosen, overlap.is_annotated & scored, overlap.text, groups)

    def overall(counted: Mask) -> Figures:
        return figures(chosen, counted & scored, overlap.text, {ALL: groups[ALL]})[ALL]

    by_name = sorted(rows.tolist(), key=lambda row: overlap.annotators[row].name)
    is_all_finished = not np.any(overlap.is_annotated & ~overlap.is_finished)
    return by_construction[ALL] | {
        "annotators": list(map(overlap.coverage, by_name)),
        "finished": None if is_all_finished else overall(overlap.is_finished),
        "pairs": [
            {"annotators": [overlap.annotators[row].name for row in pair]}
            | overall(np.isin(rows, pair)[:, None])
            for pair in combinations(by_name, 2)
        ],
        "constructions": by_construction,
    }


def _warn_of_other_words(coverage: Sequence[Mapping[str, Any]]) -> None:
    if counts := [f"{c['other_words']:,} of {c['name']}" for c in coverage if c["other_words"]]:
        log.warning(
            "Sentences that are left out, as the annotators spell or split their words "
            "differently: %s.",
            ", ".join(counts),
        )


def _examples(overlap: Overlap, ranked: Ranked) -> list[Disagreement]:
    """From the shortest sentences, one from each."""
    by_sentence = {case.sentence: case for case in reversed(ranked.cases)}
    shortest = sorted(by_sentence, key=lambda sentence: (overlap.text.lengths[sentence], sentence))
    return [by_sentence[sentence] for sentence in shortest[:EXAMPLES]]


def _place(overlap: Overlap, case: Disagreement) -> dict[str, Any]:
    row, index = min(overlap.shared[case.sentence].items())
    annotator = overlap.annotators[row]
    sentence, place = annotator.sentences[index], annotator.places[index]
    words = [word + 1 - int(overlap.text.starts[case.sentence]) for word in case.words]
    return {
        "sentence": sentence.id or f"{place.file or annotator.name}, sentence {place.number}",
        "words": words,
        "form": sentence.forms[words[0] - 1],
    }


def _pattern(overlap: Overlap, ranked: Ranked) -> dict[str, Any]:
    taken = {
        annotator.name: [ranked.taken[row, 0], ranked.taken[row, 1]]
        for row, annotator in enumerate(overlap.annotators)
    }
    return {
        "kind": ranked.pattern.kind,
        "sides": ranked.pattern.worded(),
        "cases": len(ranked.cases),
        "taken": dict(sorted(taken.items())) if ranked.pattern.is_sided else {},
        "examples": [_place(overlap, case) for case in _examples(overlap, ranked)],
    }


def _drawing(overlap: Overlap, case: Disagreement) -> dict[str, Any]:
    versions = {
        overlap.annotators[row].name: overlap.words[row].sentences[case.sentence]
        for row in overlap.shared[case.sentence]
    }
    return _place(overlap, case) | {
        "forms": overlap.text.sentences[case.sentence].forms,
        "trees": [
            {"name": name, "heads": versions[name].heads, "labels": versions[name].labels}
            for name in sorted(versions)
        ],
    }
