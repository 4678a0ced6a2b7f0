"""Several transforms as one: applied first to last, undone last to first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import ne
from typing import NamedTuple

from rehang.transforms.engine.misc import for_retagging
from rehang.transforms.engine.stage import Stage, Step
from rehang.transforms.protocol import Tally, Transform
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import garbage_collection_paused


class Applied(NamedTuple):
    sentences: list[Sentence]
    tallies: tuple[Tally, ...]
    changed: list[int]
    """The indices of the sentences whose heads or labels are not what they were."""


class Composition:
    def __init__(self, transforms: Iterable[Transform], scheme: Scheme) -> None:
        self.transforms = tuple(transforms)
        self.scheme = scheme
        self.stages = [Stage(transform, scheme) for transform in self.transforms]
        self._retagging = {t.name: for_retagging(scheme, t.name) for t in self.transforms}

    def __reduce__(self) -> tuple[type["Composition"], tuple[tuple[Transform, ...], Scheme]]:
        return Composition, (self.transforms, self.scheme)

    def __repr__(self) -> str:
        return f"Composition({self.transforms!r}, {self.scheme!r})"

    def apply(self, sentences: Iterable[Sentence], marked: bool = True) -> Applied:
        """Transform gold trees. Without `marked`, they hold nothing to undo them by."""
        originals = current = list(sentences)
        tallies = []
        for stage, steps in self.steps(originals, marked):
            tallies.append(self.tally(stage, steps))
            current = [step.sentence for step in steps]
        changed = [
            index
            for index, (old, new) in enumerate(zip(originals, current, strict=True))
            if old is not new and (old.heads != new.heads or old.labels != new.labels)
        ]
        return Applied(current, tuple(tallies), changed)

    def steps(
        self, sentences: Sequence[Sentence], marked: bool
    ) -> Iterator[tuple[Stage, list[Step]]]:
        """Each stage in turn, with what it made of each sentence."""
        for stage in self.stages:
            with garbage_collection_paused():
                steps = [stage.apply(sentence, marked) for sentence in sentences]
            yield stage, steps
            sentences = [step.sentence for step in steps]

    def tally(self, stage: Stage, steps: Sequence[Step]) -> Tally:
        """Retagged words and reordered sentences count too, so that zero means no effect."""
        transform = stage.transform
        touched = len(steps) if transform.overrides("order") else 0
        if transform.overrides("prepare"):
            touched += sum(self._retagged(transform, step.sentence) for step in steps)
        return stage.tally(steps, touched)

    def _retagged(self, transform: Transform, sentence: Sentence) -> int:
        prepared = self._prepare(transform, sentence)
        return 0 if prepared is sentence else sum(map(ne, _words(sentence), _words(prepared)))

    def undo(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Turn a parser's marked trees into the treebank's own style."""
        current = list(sentences)
        with garbage_collection_paused():
            for stage in reversed(self.stages):
                current = list(map(stage.undo, current))
        return current

    def prepare(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Change what the parser sees of the words. Trees pass through, hidden from transforms."""
        current = list(sentences)
        for transform in self.transforms:
            if transform.overrides("prepare"):
                current = [self._prepare(transform, sentence) for sentence in current]
        return current

    def _prepare(self, transform: Transform, sentence: Sentence) -> Sentence:
        blind = sentence.blind()
        prepared = transform.prepare(blind, self._retagging[transform.name])
        if prepared is blind:
            return sentence
        seen = ("forms", "lemmas", "upos", "xpos", "feats", "readings")
        return replace(sentence, **{column: getattr(prepared, column) for column in seen})

    def order(self, sentences: Iterable[Sentence], seed: int) -> list[Sentence]:
        """The order in which the parser gets its training sentences."""
        current: Sequence[Sentence] = list(sentences)
        for transform in self.transforms:
            current = transform.order(current, seed)
        return list(current)


def _words(sentence: Sentence) -> Iterator[object]:
    return zip(sentence.forms, sentence.lemmas, sentence.tags, strict=True)
