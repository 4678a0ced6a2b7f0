"""What one node of a request asks of a word. Conditions in TOML and patterns both compile to this.

A test answers for a whole sentence at once. Roles ask per sentence and transform, so the loops
over words are left to `map`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import and_, or_
from typing import Any, NamedTuple

from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import Memo

ATTRIBUTES = {
    "form": "forms",
    "lemma": "lemmas",
    "upos": "upos",
    "xpos": "xpos",
    "feats": "feats",
    "label": "labels",
    "misc": "misc",
}
"""The attribute of `Sentence` behind each column's name."""
CONTEXT = "context"
"""Stands for a column where a test looks at words other than the word and its heads."""


class Read(NamedTuple):
    """A column that a test looks at."""

    attribute: str
    is_positive: bool
    """Whether it asks for some value there, and so fails where the column is blank."""


class WordTest:
    on_anchor = False
    """Whether the anchor passes: the node before the first word, on which the root word hangs."""

    def passed(self, sentence: Sentence) -> Iterable[bool]:
        """For each word, whether it passes."""
        raise NotImplementedError

    def reads(self) -> Iterator[Read]:
        raise NotImplementedError


class CellTest(WordTest):
    """What one column must hold. `verdicts[text]` says whether a cell passes."""

    def __init__(
        self,
        attribute: str,
        accepts: Callable[[Any], bool],
        is_positive: bool = True,
        on_anchor: bool = False,
    ) -> None:
        self.attribute, self.is_positive, self.on_anchor = attribute, is_positive, on_anchor
        self.verdicts = Memo[str, bool](accepts)

    def passed(self, sentence: Sentence) -> Iterable[bool]:
        return map(self.verdicts.__getitem__, getattr(sentence, self.attribute))

    def reads(self) -> Iterator[Read]:
        yield Read(self.attribute, self.is_positive)


class _Combination(WordTest):
    combine: Callable[[Any, Any], Any]
    of_none: bool

    def __init__(self, parts: Sequence[WordTest]) -> None:
        self.parts = parts
        anchors = (part.on_anchor for part in parts)
        self.on_anchor = all(anchors) if self.of_none else any(anchors)

    @classmethod
    def of(cls, parts: Sequence[WordTest]) -> WordTest:
        return parts[0] if len(parts) == 1 else cls(parts)

    def passed(self, sentence: Sentence) -> Iterable[bool]:
        met = None
        for part in self.parts:
            passed = part.passed(sentence)
            met = passed if met is None else map(self.combine, met, passed)
        return [self.of_none] * len(sentence.forms) if met is None else met

    def reads(self) -> Iterator[Read]:
        return (read for part in self.parts for read in part.reads())


class AllOf(_Combination):
    combine, of_none = staticmethod(and_), True


class AnyOf(_Combination):
    combine, of_none = staticmethod(or_), False


class Under(WordTest):
    """The word passes one test, and its head another. The anchor is no such head."""

    def __init__(self, word: WordTest, head: WordTest) -> None:
        self.word, self.head = word, head

    def passed(self, sentence: Sentence) -> Iterable[bool]:
        words = list(self.word.passed(sentence))
        if True not in words:
            return words
        by_number = [False, *self.head.passed(sentence), False]  # NO_HEAD reads the last one.
        return map(and_, words, map(by_number.__getitem__, sentence.heads))

    def reads(self) -> Iterator[Read]:
        yield from self.word.reads()
        yield from self.head.reads()
