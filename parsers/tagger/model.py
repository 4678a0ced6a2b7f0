"""Training the tagger, and tagging with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.parsers.tagger import crf
from rehang.parsers.tagger.features import describe
from rehang.parsers.tagger.guessing import MAX_CANDIDATES, Floats, Ints
from rehang.parsers.tagger.lexicon import Lattice, Lexicon, Listed
from rehang.parsers.tagger.tag_parts import PART, SLOTS, tag_parts
from rehang.parsers.tagset import Tag, Word
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Column, Reading, Readings, Sentence

FORMAT = ModelFormat()
PASSES = 3
MAX_BITS = 23
MIN_POSTERIOR = 0.03
"""Below 1 / MAX_CANDIDATES, so that every word keeps a reading."""
MAX_READINGS = 5
STEPS = 100
"""Weights are rounded, so that most words share their readings with others and take no memory."""


@dataclass(frozen=True)
class Tagger:
    lexicon: Lexicon
    scheme: Scheme
    model: crf.Model

    @classmethod
    def train(
        cls, sentences: Sequence[Sentence], scheme: Scheme, seed: int, listed: Listed
    ) -> Self:
        lexicon = Lexicon.of(sentences)
        gold = [lexicon.tag_ids[tag] for sentence in sentences for tag in sentence.tags]
        lattice = lexicon.lattice([s.forms for s in sentences], listed, gold)
        parts = tag_parts(lexicon, scheme)
        text = describe(lattice, lexicon, parts, scheme)
        model = crf.untrained(parts, min(len(gold).bit_length() + 5, MAX_BITS))
        random = np.random.default_rng(abs(seed))
        order = np.concatenate([random.permutation(len(sentences)) for _ in range(PASSES)])
        crf.learn(model, text, order, _answers(lattice, np.array(gold, np.int32), parts))
        return cls(lexicon, scheme, model._replace(squares=np.zeros(0, np.float32)))

    def readings(self, texts: Sequence[Column], listed: Listed) -> list[Readings]:
        """Each word's likely readings, the likeliest first, with weights that add up to 1."""
        lattice = self.lexicon.lattice(texts, listed)
        text = describe(lattice, self.lexicon, self.model.parts, self.scheme)
        return lattice.by_sentence(self._words(lattice, crf.posteriors(self.model, text), listed))

    @cached_property
    def traits(self) -> dict[Tag, tuple[str, ...]]:
        """Codes for each tag's three slots (empty if unset), part of speech and reduced tag."""
        columns = [*range(SLOTS), PART["coarse"], PART["reduced"]]
        rows = zip(self.lexicon.tags, self.model.parts[:, columns].tolist(), strict=True)
        return {tag: tuple(str(n) if n >= SLOTS else "" for n in row) for tag, row in rows}

    def _words(self, lattice: Lattice, posteriors: Floats, listed: Listed) -> Iterator[Word]:
        ranks = np.argsort(-posteriors, axis=1, kind="stable")[:, :MAX_READINGS]
        weights = np.take_along_axis(posteriors, ranks, 1).astype(float)
        kept = weights >= MIN_POSTERIOR
        steps = np.floor(STEPS * kept * weights / (kept * weights).sum(1, keepdims=True))
        steps[:, 0] = STEPS - steps[:, 1:].sum(1)
        tags = lattice.candidates.tags[lattice.rows[:, None], ranks]
        choices = zip(tags[kept].tolist(), (steps[kept] / STEPS).tolist(), strict=True)

        @cache
        def lemma(row: int, tag: int) -> str:
            entries = listed.get(lattice.forms[row], ())
            return self.lexicon.lemma(lattice.spellings[row], tag, entries)

        @cache
        def word(row: int, *chosen: tuple[int, float]) -> Word:
            return tuple(Reading(lemma(row, t), *self.lexicon.tags[t], p) for t, p in chosen)

        for row, count in zip(lattice.rows.tolist(), kept.sum(1).tolist(), strict=True):
            yield word(row, *islice(choices, count))

    def save(self, folder: Path) -> None:
        self.lexicon.save(folder)
        used = np.flatnonzero(self.model.weights).astype(np.int32)
        arrays = {"places": used, "weights": self.model.weights[used]}
        save_arrays(folder, "tagger", FORMAT, {"bits": self.model.mask.bit_length()}, arrays)

    @classmethod
    def load(cls, folder: Path, lexicon: Lexicon, scheme: Scheme) -> Self:
        with loading_arrays(folder, "tagger", FORMAT) as stored:
            model = crf.untrained(
                tag_parts(lexicon, scheme), min(stored.settings["bits"], MAX_BITS)
            )
            places = stored.array("places", np.int32, None)
            model.weights[places] = stored.array("weights", np.float32, len(places))
        return cls(lexicon, scheme, model._replace(squares=np.zeros(0, np.float32)))


def _answers(lattice: Lattice, gold: Ints, parts: Ints) -> Ints:
    """Each word's candidate that shares the most parts with its gold tag, which may be missing."""
    found = lattice.candidates
    gold_of_row = np.zeros(len(found.sizes), np.int32)
    gold_of_row[lattice.rows] = gold
    shared = (parts[found.tags] == parts[gold_of_row, None]).sum(2)
    shared[np.arange(MAX_CANDIDATES) >= found.sizes[:, None]] = -1
    answers: Ints = shared.argmax(1).astype(np.int32)[lattice.rows]
    return answers
