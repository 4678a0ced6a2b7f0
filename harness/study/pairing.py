"""The second annotation that `compare` takes, laid beside the first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rehang.treebank.errors import RehangError
from rehang.treebank.matching import by_id_and_words, by_words, pair_sentences
from rehang.treebank.reading import ReadOptions
from rehang.treebank.scheme import NO_SCHEME
from rehang.treebank.sentence import Sentence
from rehang.treebank.sources import load
from rehang.treebank.treebank import Treebank

LEAST_PAIRED = 0.5
"""Of the smaller treebank's sentences."""
_FEW_TAGS = 0.05


class Pairing(NamedTuple):
    other: Treebank
    partners: dict[int, Sentence]
    """By the index of the first annotation's sentence."""
    notes: list[str]


def pair_with(ours: Treebank, source: Path | Treebank, options: ReadOptions) -> Pairing:
    """Sentences pair if they have the same words, wherever they stand. The scheme is its own."""
    other = load(source, replace(options, scheme=NO_SCHEME if ours.scheme == NO_SCHEME else None))
    other = replace(
        other,
        name=other.name + " (2)" * (other.name == ours.name),
        scheme=ours.scheme if other.scheme == NO_SCHEME else other.scheme,
    )
    indices = pair_sentences(ours, other, (by_id_and_words, by_words))
    if len(indices) < LEAST_PAIRED * min(len(ours), len(other)):
        raise RehangError(
            f"Only {len(indices):,} of the {len(ours):,} sentences of {ours.name} have the same "
            f"words in {other.name}, and compare needs two annotations of one text, tokenised "
            "alike. To try a transform on several treebanks, add -t NAME."
        )
    partners = {index: other.sentences[partner] for index, partner in indices.items()}
    notes = [
        f"{len(partners):,} sentences have the same words on both sides. The others were left "
        f"out: {len(ours) - len(partners):,} of {ours.name}, and {len(other) - len(partners):,} "
        f"of {other.name} (scheme {other.scheme.name})."
    ]
    pairs = [(ours.sentences[index], partner) for index, partner in partners.items()]
    if (share := _tagged_otherwise(pairs)) > _FEW_TAGS:
        notes.append(
            f"The tags differ too, on {share:.0%} of the words, and each side is parsed with its "
            "own. To compare the trees alone, use --tags none."
        )
    return Pairing(other, partners, notes)


def _tagged_otherwise(pairs: Sequence[tuple[Sentence, Sentence]]) -> float:
    def tags(sentence: Sentence) -> zip[tuple[str, str, str]]:
        return zip(sentence.upos, sentence.xpos, sentence.feats, strict=True)

    differing = [
        a != b for ours, theirs in pairs for a, b in zip(tags(ours), tags(theirs), strict=True)
    ]
    return sum(differing) / len(differing)
