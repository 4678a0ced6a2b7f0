"""A fitted tag source: it tags new sentences and has them parsed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.transforms.tags import views
from rehang.transforms.tags.dictionary import (
    DICTIONARY,
    has_analyser_tags,
    listed_readings,
    with_dictionary,
)
from rehang.transforms.tags.narrowing import Narrowing
from rehang.transforms.tags.noise import TagConfusions
from rehang.transforms.tags.spec import Spec
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Readings, Sentence
from rehang.treebank.speed import garbage_collection_paused
from rehang.treebank.supplied_tags import column_readings, ready_made, require_supplied, supplied

if TYPE_CHECKING:
    from rehang.parsers.tagger.lexicon import Lexicon
    from rehang.parsers.tagger.model import Tagger

FORMAT = ModelFormat()
Parse = Callable[[Sequence[Sentence]], list[Sentence]]


class Tagged(NamedTuple):
    parsed: list[Sentence]
    """The parser's output, with the tag columns that it was shown."""
    readings: list[Readings]
    """What was offered for each word, best first. For `multi`, the tags within the long tag."""
    chose: bool = False
    """Whether parsing chose among the readings, so that each word's first is worth writing out."""


@dataclass(frozen=True)
class Tagging:
    spec: Spec
    scheme: Scheme
    seed: int = 0
    guesser: Lexicon | Tagger | None = None
    confusions: TagConfusions | None = None
    narrowing: Narrowing | None = None
    listed_in: str | None = None
    """The name in `Sentence.supplied` of the possible tags, if they come from outside."""
    lexicon: Path | None = None
    trusts_columns: bool = False
    """A loaded model of an outside tagger's tags takes its input to be tagged by that tagger."""

    def parse(self, sentences: Sequence[Sentence], parse: Parse) -> Tagged:
        """Only `gold` and `noise` let the sentences' lemmas, tags and features reach the parser."""
        blind = [sentence.blind() for sentence in sentences]
        with garbage_collection_paused():
            readings = self._read(sentences)
            offered = self.offer(readings)
        parsed = parse(blind if self.spec == Spec("gold") else self.show(blind, offered))
        if not self.narrowing:
            return Tagged(parsed, offered)
        sharpen = self.narrowing.sharpen
        parsed = parse(self.show(blind, self.offer(list(map(sharpen, parsed, readings)))))
        return Tagged(parsed, self.offer(list(map(sharpen, parsed, readings))), chose=True)

    def offer(self, readings: list[Readings]) -> list[Readings]:
        """The readings in the tag set and with the weights that the source is named for."""
        if self.spec.reduced:
            merge = partial(views.merge_reduced, scheme=self.scheme)
            readings = views.for_each_word(merge, readings)
            if not self.spec.unranked:
                readings = views.for_each_word(views.heaviest_first, readings)
        if self.spec.unranked:
            readings = views.for_each_word(views.evenly, readings)
        return readings

    def show(self, sentences: Sequence[Sentence], offered: list[Readings]) -> list[Sentence]:
        """The sentences with the offered tags in place of their own."""
        if self.spec.kind == "multi":
            offered = views.for_each_word(views.as_one_tag, offered)
        pairs = zip(sentences, offered, strict=True)
        return [views.showing(sentence, words, self.spec.weighted) for sentence, words in pairs]

    def _read(self, sentences: Sequence[Sentence]) -> list[Readings]:
        if self.spec.kind == "none":
            return list(map(views.blank_readings, sentences))
        if self.guesser:
            forms = [sentence.forms for sentence in sentences]
            listed = listed_readings(self._with_possible_tags(sentences), self.listed_in)
            return best_or_all(self.spec, self.guesser.readings(forms, listed))
        if self.confusions:
            return self.confusions.spoil(sentences, float(self.spec.argument), self.seed)
        if self.spec.ready_made:
            if not self.trusts_columns:
                require_supplied(sentences, self.spec.argument, "the text to parse")
            readings = [ready_made(sentence, self.spec.argument) for sentence in sentences]
            if readings and all(w[0].tag == ("_", "_", "_") for words in readings for w in words):
                raise RehangError(
                    f"The model was trained on the tags of {self.spec}, and the text has no tags. "
                    "Tag it with the same tagger first."
                )
            return readings
        return list(map(column_readings, sentences))

    def _with_possible_tags(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        if self.listed_in == DICTIONARY:
            if all(supplied(sentence, DICTIONARY) is not None for sentence in sentences):
                return sentences
            if self.lexicon:
                return with_dictionary([Sentence.of(s.forms) for s in sentences], self.lexicon)
            raise RehangError(
                "The model was trained with a dictionary of possible tags, which it does not hold. "
                "Pass the same one with --lexicon."
            )
        if self.listed_in and sentences and not has_analyser_tags(sentences):
            raise RehangError(
                "The model was trained on an analyser's possible tags (MMt), and the text has "
                "none. Give CSTS with MMt, or the analyser's dictionary with --lexicon."
            )
        return sentences

    def save(self, folder: Path) -> None:
        settings = {
            "source": str(self.spec),
            "scheme": self.scheme.source,
            "seed": self.seed,
            "listed_in": self.listed_in,
            "confusions": self.confusions and self.confusions.counts,
            "fits": self.narrowing and self.narrowing.fits,
        }
        save_arrays(folder, "tags", FORMAT, settings, {})
        if self.guesser:
            self.guesser.save(folder)


def best_or_all(spec: Spec, readings: list[Readings]) -> list[Readings]:
    """Plain `tagger` keeps the best of the guesser's readings, and the other sources all."""
    return views.for_each_word(views.best, readings) if spec.kind == "tagger" else readings


def load_tagging(folder: Path, lexicon: Path | None = None) -> Tagging:
    """Read what `Tagging.save` wrote. A model that was trained with a `lexicon` needs it again."""
    with loading_arrays(folder, "tags", FORMAT) as (settings, _):
        spec, scheme = Spec.parse(settings["source"]), Scheme(settings["scheme"])
        seed, listed_in = settings["seed"], settings["listed_in"]
        counts = tuple((tuple(a), tuple(b), n) for a, b, n in settings["confusions"] or ())
        fits = settings["fits"]
    tagging = Tagging(
        spec,
        scheme,
        seed,
        confusions=TagConfusions(counts) if counts else None,
        listed_in=DICTIONARY if lexicon and listed_in else listed_in,
        lexicon=Path(lexicon) if lexicon else None,
        trusts_columns=True,
    )
    guesses = spec.uses_dictionary and not spec.sees_gold
    return _with_guesser(tagging, folder, fits) if guesses else tagging


def _with_guesser(tagging: Tagging, folder: Path, fits: dict[str, float] | None) -> Tagging:
    from rehang.parsers.tagger.lexicon import Lexicon
    from rehang.parsers.tagger.model import Tagger

    lexicon = Lexicon.load(folder)
    if tagging.spec.unranked:
        return replace(tagging, guesser=lexicon)
    tagger = Tagger.load(folder, lexicon, tagging.scheme)
    narrowing = None if fits is None else Narrowing(fits, tagger.traits)
    return replace(tagging, guesser=tagger, narrowing=narrowing)
