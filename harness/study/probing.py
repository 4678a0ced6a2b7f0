"""Checking a variant for instances before it costs a training."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rehang.harness.pipeline import clean
from rehang.harness.store.write_run import SOURCE
from rehang.harness.study.systems import Variant
from rehang.transforms.engine.composition import Composition
from rehang.transforms.protocol import Transform
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence

PROBE = 400
READABLE_LENGTH = 8


class Probe(NamedTuple):
    effective: tuple[Transform, ...]
    """The transforms that have instances."""
    example: tuple[Sentence, ...]
    """A short sentence before and after, if any tree changed."""


def probe(variant: Variant, sentences: Sequence[Sentence], scheme: Scheme) -> Probe:
    """Apply the transforms to a few sentences at a time, until each has shown an instance."""
    composition = Composition(variant.transforms, scheme)
    idle = set(range(len(variant.transforms)))
    changes: list[tuple[Sentence, Sentence]] = []
    for start in range(0, len(sentences), PROBE):
        before = clean(sentences[start : start + PROBE], scheme)
        applied = composition.apply(before)
        idle -= {index for index, tally in enumerate(applied.tallies) if tally.transformed}
        for index in applied.changed:
            name = training_name(sentences, start + index)
            named = replace(before[index], comments=(f"# sent_id = {name}",))
            changes.append((named, applied.sentences[index]))
        if not idle:
            break
    effective = tuple(t for index, t in enumerate(variant.transforms) if index not in idle)
    return Probe(effective, example(variant.name, changes))


def training_name(sentences: Sequence[Sentence], index: int) -> str:
    return sentences[index].id or f"training-sentence-{index + 1}"


def example(variant: str, pairs: Iterable[tuple[Sentence, Sentence]]) -> tuple[Sentence, ...]:
    """A short sentence before and after, if any tree changed."""
    changes = [(a, b) for a, b in pairs if (a.heads, a.labels) != (b.heads, b.labels)]
    best = min(changes, key=lambda pair: abs(len(pair[0]) - READABLE_LENGTH), default=())
    source = [f"{SOURCE}{sentence.id}" for sentence in best[:1] if sentence.id]
    return tuple(
        replace(sentence.bare(), comments=(f"# variant = {variant}", f"# stage = {stage}", *source))
        for sentence, stage in zip(best, ("before", "after"), strict=False)
    )
