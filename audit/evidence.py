"""All that an audit knows before any answer. It is stored, so that ranking again is quick."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rehang.audit.corpus import CodedCorpus, Floats, Ints
from rehang.audit.detectors.surroundings import Shape
from rehang.audit.result import SENTENCE_COLUMNS
from rehang.audit.review.conventions import Conventions
from rehang.audit.review.review_file import Place
from rehang.harness.store.run_folder import RunFolder, load_cell
from rehang.treebank.sentence import Sentence

CELL = "evidence-2"
"""Raise the number when the content changes. Evidence is not migrated, but gathered again."""
STEPS_PER_NAT = 16
_SENTENCES_KEPT = 8192

Columns = dict[str, NDArray[Any]]


class PackedSentences:
    """Sentences as one run of bytes, from which only those that are shown are unpacked."""

    def __init__(self, data: NDArray[np.uint8], ends: Ints) -> None:
        self.data, self.ends = data, ends
        self.at = lru_cache(_SENTENCES_KEPT)(self._unpacked)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> PackedSentences:
        data, ends = bytearray(), [0]
        for sentence in sentences:
            data += _to_bytes([getattr(sentence, name) for name in SENTENCE_COLUMNS])
            ends.append(len(data))
        return cls(np.frombuffer(data, np.uint8), np.array(ends))

    def _unpacked(self, index: int) -> Sentence:
        columns = _from_bytes(self.data[self.ends[index] : self.ends[index + 1]])
        return Sentence.of(**dict(zip(SENTENCE_COLUMNS, columns, strict=True)))


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    about: dict[str, Any]
    """`facts`: the data and settings that it rests on; `nuclei`: that table, by column."""
    corpus: CodedCorpus
    sentences: PackedSentences
    places: list[Place]
    names: list[str]
    """The `sent_id` cell of each sentence."""
    conventions: Conventions
    words: Columns
    """`doubt`: the log odds that the word is wrong. `surprisal`: for each relation, given the
    annotated head, in `STEPS_PER_NAT`. `sources`: each detector's own doubt.
    The rest are atoms for the learner's templates."""
    proposals: Columns
    """Sorted by `word`. `head`, `label`, the `chance` of being the fix if the word is wrong, and
    the figures that explanations cite."""

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.corpus)

    def relation_logp(self, words: Ints, relations: Ints) -> Floats:
        """A relation that the treebank lacks is as likely as the padding: not at all."""
        known = np.where(relations < self.corpus.relations, relations, 0)
        return self.words["surprisal"][words, known] / -STEPS_PER_NAT

    def store(self, folder: RunFolder) -> None:
        corpus = {field.name: getattr(self.corpus, field.name) for field in fields(self.corpus)}
        plain = {name: c for name, c in corpus.items() if not isinstance(c, np.ndarray)}
        text = self.about, plain, self.places, self.names, self.conventions.stored()
        tables = {
            "corpus": {name: column for name, column in corpus.items() if name not in plain},
            "sentences": {"data": self.sentences.data, "ends": self.sentences.ends},
            "words": self.words,
            "proposals": self.proposals,
            "text": {"json": np.frombuffer(_to_bytes(text), np.uint8)},
        }
        arrays = {f"{t}.{name}": array for t in tables for name, array in tables[t].items()}
        folder.store_cell(CELL, arrays)

    @classmethod
    def load(cls, folder: Path) -> Evidence | None:
        """Nothing if it is missing or damaged."""
        if not (arrays := load_cell(folder, CELL)):
            return None
        tables: dict[str, dict[str, Any]] = {}
        for key, array in arrays.items():
            table, _, name = key.partition(".")
            tables.setdefault(table, {})[name] = array
        about, plain, places, names, conventions = _from_bytes(tables["text"]["json"])
        plain = {name: tuple(c) if isinstance(c, list) else c for name, c in plain.items()}
        return cls(
            about,
            CodedCorpus(**tables["corpus"], **plain),
            PackedSentences(**tables["sentences"]),
            [Place(*place) for place in places],
            names,
            Conventions.from_stored(conventions),
            tables["words"],
            tables["proposals"],
        )


def _to_bytes(content: object) -> bytes:
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="surrogatepass")


def _from_bytes(data: NDArray[np.uint8]) -> Any:
    return json.loads(data.tobytes())
