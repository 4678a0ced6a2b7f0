"""A treebank: sentences, and the scheme that says what their labels mean."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, overload

from rehang.treebank.errors import Problem
from rehang.treebank.scheme import NO_SCHEME, Scheme
from rehang.treebank.sentence import Sentence

Format = Literal["conllu", "conllx", "pml", "csts", "perseus"]

_LEAST_SHARE_OF_TEXT = 0.1


@dataclass(frozen=True, repr=False)
class Treebank(Sequence[Sentence]):
    sentences: tuple[Sentence, ...]
    scheme: Scheme = NO_SCHEME
    name: str = field(default="treebank", compare=False)
    format: Format = field(default="conllu", compare=False)
    encoding: str = field(default="utf-8", compare=False)
    skipped: tuple[Problem, ...] = field(default=(), compare=False)
    """What was wrong with each sentence that was left out."""
    skipped_places: tuple[int, ...] = field(default=(), compare=False)
    """Where those stood among all the sentences, from 0."""
    unannotated: tuple[Problem, ...] = field(default=(), compare=False)
    """The sentences that were left out because their trees are not finished."""
    trees_per_file: tuple[tuple[str, int], ...] = field(default=(), compare=False)
    """The files that it was read from, each with its number of finished trees."""

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> Treebank: ...
    def __getitem__(self, index: int | slice) -> Sentence | Treebank:
        if isinstance(index, slice):
            return self.with_sentences(self.sentences[index])
        return self.sentences[index]

    def __repr__(self) -> str:
        size = f"{len(self):,} sentences, {self.words:,} words"
        return f"<Treebank {self.name}: {size}, scheme {self.scheme.name}>"

    @property
    def words(self) -> int:
        return sum(len(sentence.forms) for sentence in self.sentences)

    @property
    def lacks_text(self) -> bool:
        """Whether the text is withheld, as under some licences: nearly every form is `_`."""
        words = self.words
        blank = sum(sentence.forms.count("_") for sentence in self.sentences)
        return words - blank < _LEAST_SHARE_OF_TEXT * words

    def with_sentences(self, sentences: Iterable[Sentence]) -> Treebank:
        return replace(self, sentences=tuple(sentences))
