"""Fitting a tag source, and tagging its training set as if it were new text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rehang.parsers.tagset import Word
from rehang.transforms.tags.dictionary import (
    DICTIONARY,
    check_tag_set,
    has_analyser_tags,
    listed_readings,
    with_dictionary,
)
from rehang.transforms.tags.narrowing import Narrowing
from rehang.transforms.tags.noise import TagConfusions
from rehang.transforms.tags.spec import Spec
from rehang.transforms.tags.tagging import Tagging, best_or_all
from rehang.transforms.tags.views import blank_readings
from rehang.treebank.sentence import Readings, Sentence
from rehang.treebank.speed import garbage_collection_paused
from rehang.treebank.supplied_tags import (
    POSSIBLE,
    column_readings,
    ready_made,
    require_supplied,
    supplied,
)
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from rehang.parsers.tagger.lexicon import Lexicon
    from rehang.parsers.tagger.model import Tagger

FOLDS = 5
Value = TypeVar("Value")


@dataclass(frozen=True)
class Fitting:
    train: Treebank
    seed: int
    cache: dict[Any, Any]
    lexicon: Path | None

    def fit(self, spec: Spec) -> tuple[list[Sentence], Tagging]:
        tagging = Tagging(spec, self.train.scheme, self.seed)
        if spec == Spec("gold"):
            return list(self.train), tagging
        with garbage_collection_paused():
            if spec.kind == "gold":
                readings = list(map(column_readings, self.train))
            elif spec.kind == "none":
                readings = list(map(blank_readings, self.train))
            elif spec.ready_made:
                require_supplied(self.train, spec.argument, self.train.name)
                readings = [ready_made(sentence, spec.argument) for sentence in self.train]
            elif spec.kind == "noise":
                confusions = TagConfusions.between(self.train, self._jackknifed(unranked=False))
                tagging = replace(tagging, confusions=confusions)
                readings = confusions.spoil(self.train, float(spec.argument), self.seed)
            else:
                tagging = self._with_guesser(tagging)
                readings = best_or_all(spec, self._jackknifed(spec.unranked))
            return tagging.show(self.train, tagging.offer(readings)), tagging

    def _with_guesser(self, tagging: Tagging) -> Tagging:
        tagging = replace(tagging, listed_in=self._listed_in, lexicon=self.lexicon)
        if tagging.spec.unranked:
            return replace(tagging, guesser=self._memo("lexicon", lambda: _lexicon(self.train)))
        tagger = self._memo("tagger", lambda: self._tagger(self.train))
        if tagging.spec.kind == "narrowed":
            narrowing = Narrowing.fit(self.train, self._jackknifed(unranked=False), tagger.traits)
            tagging = replace(tagging, narrowing=narrowing)
        return replace(tagging, guesser=tagger)

    def _jackknifed(self, unranked: bool) -> list[Readings]:
        """Each fold, tagged by a guesser that has seen only the other folds."""

        def tag_folds() -> list[Readings]:
            sentences, readings = self.train.sentences, []
            # Folds are runs of text, so that they hold as many new words as a new text does.
            cuts = sorted({len(sentences) * fold // FOLDS for fold in range(FOLDS + 1)})
            for start, end in pairwise(cuts):
                others = sentences[:start] + sentences[end:] or sentences
                forms = [sentence.forms for sentence in sentences[start:end]]
                guesser = _lexicon(others) if unranked else self._tagger(others)
                readings += guesser.readings(forms, self._listed)
            return readings

        return self._memo(("jackknifed", unranked), tag_folds)

    def _tagger(self, sentences: Sequence[Sentence]) -> Tagger:
        from rehang.parsers.tagger.model import Tagger

        return Tagger.train(sentences, self.train.scheme, self.seed, self._listed)

    @cached_property
    def _listed_in(self) -> str | None:
        if self.lexicon:
            return DICTIONARY
        return POSSIBLE if has_analyser_tags(self.train) else None

    @cached_property
    def _listed(self) -> dict[str, Word]:
        sentences: Sequence[Sentence] = self.train
        if self.lexicon and any(supplied(sentence, DICTIONARY) is None for sentence in sentences):
            sentences = with_dictionary(sentences, self.lexicon)
        listed = listed_readings(sentences, self._listed_in)
        if self.lexicon:
            check_tag_set(sentences, listed, self.lexicon)
        return listed

    def _memo(self, what: object, make: Callable[[], Value]) -> Value:
        key = ("tags", what, self.lexicon)
        if key not in self.cache:
            self.cache[key] = make()
        return cast(Value, self.cache[key])


def _lexicon(sentences: Sequence[Sentence]) -> Lexicon:
    from rehang.parsers.tagger.lexicon import Lexicon

    return Lexicon.of(sentences)
