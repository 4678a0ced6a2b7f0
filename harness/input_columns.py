"""Whether new text has the columns that a model was trained on, and the same kind of tags."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from rehang.transforms.tags.source import TagSource
from rehang.transforms.tags.spec import Spec
from rehang.transforms.tags.views import showing
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence
from rehang.treebank.supplied_tags import ready_made
from rehang.treebank.treebank import Treebank

NAMES = {"forms": "FORM", "lemmas": "LEMMA", "upos": "UPOS", "xpos": "XPOS", "feats": "FEATS"}
TAG_COLUMNS = ("upos", "xpos", "feats")
BLANK = "_"

ALWAYS = 0.99
MORE_BLANK = 0.1
"""Text may have this much more of its words in sentences where a column is all blank."""
MORE_UNKNOWN = 0.4
"""Or this much more of tags that training never saw, than rare tags would explain."""
CHANCE = 1e-9
_ENOUGH_TAGS = 20


class Usage(NamedTuple):
    """How one column was used in training."""

    filled: float
    """The share of words that have a value."""
    in_blank_sentences: float
    """The share of words in sentences where no word has one."""
    values: list[str]
    """Of tags only. For FEATS, its single items."""
    rare: float
    """The share of values that were seen once, which is how many new ones to expect."""


class Gap(NamedTuple):
    column: str
    cause: str


@dataclass(frozen=True)
class Columns:
    """The columns that reach the parser from the text itself, by attribute of `Sentence`."""

    usage: dict[str, Usage]

    @classmethod
    def of(cls, training: Sequence[Sentence], tags: Spec) -> Columns:
        sentences = _as_shown(training, tags)
        words = sum(map(len, sentences))
        usage = {}
        for column in NAMES if tags.sees_gold or tags.ready_made else ("forms",):
            blanks = sum(cells.count(BLANK) for cells in map(attrgetter(column), sentences))
            values = _values(sentences, column) if column in TAG_COLUMNS else Counter()
            rare = sum(count == 1 for count in values.values()) / max(values.total(), 1)
            in_blank = sum(map(len, _blank_sentences(sentences, column))) / words
            usage[column] = Usage(1 - blanks / words, in_blank, sorted(values), rare)
        return cls(usage)

    @classmethod
    def from_json(cls, stored: dict[str, list[Any]]) -> Columns:
        return cls({column: Usage(*usage) for column, usage in stored.items()})

    def gaps(self, text: Sequence[Sentence], tags: Spec) -> Iterator[Gap]:
        """The columns that the text leaves blank, or fills with other tags than training did."""
        sentences = _as_shown(text, tags)
        for column, usage in self.usage.items():
            if usage.filled and (
                cause := _blankness(sentences, column, usage)
                or _strangeness(sentences, column, usage)
            ):
                yield Gap(column, f"{NAMES[column]} {cause}")

    @property
    def unused(self) -> list[str]:
        """Columns that were blank in training. Filled, they would make every tag look new."""
        return [c for c, usage in self.usage.items() if c != "forms" and not usage.filled]


def without(columns: Collection[str], sentence: Sentence) -> Sentence:
    blank: dict[str, Any] = {
        column: (BLANK,) * len(sentence)
        for column in columns
        if getattr(sentence, column).count(BLANK) < len(sentence)
    }
    return replace(sentence, **blank) if blank else sentence


def withheld_text(treebank: Treebank, sources: Iterable[TagSource]) -> str:
    """The note on a treebank without its text, if its tags leave anything to learn from."""
    start = f"The text of {treebank.name} is withheld (the forms are _)"
    needs_text = [source.name for source in sources if source.spec.kind != "gold"]
    if needs_text or not any(sentence.has_tags for sentence in treebank):
        cause = f"--tags {needs_text[0]} cannot work" if needs_text else "there are no tags"
        raise RehangError(f"{start}, and {cause}. Merge the text in, as its README describes.")
    return (
        f"{start}, so the parser sees tags alone. Its scores are lower than with the text, "
        "and transforms and constructions that ask for a form or a lemma find nothing."
    )


def _as_shown(sentences: Sequence[Sentence], tags: Spec) -> Sequence[Sentence]:
    if not tags.ready_made:
        return sentences
    return [showing(s, ready_made(s, tags.argument), False) for s in sentences]


def _values(sentences: Sequence[Sentence], column: str) -> Counter[str]:
    cells = Counter(chain.from_iterable(map(attrgetter(column), sentences)))
    del cells[BLANK]
    if column != "feats":
        return cells
    items = Counter[str]()
    for cell, count in cells.items():
        items.update(dict.fromkeys(cell.split("|"), count))
    return items


def _blank_sentences(sentences: Sequence[Sentence], column: str) -> list[Sentence]:
    return [s for s in sentences if getattr(s, column).count(BLANK) == len(s.forms)]


def _blankness(sentences: Sequence[Sentence], column: str, usage: Usage) -> str | None:
    blank = _blank_sentences(sentences, column)
    words, all_words = sum(map(len, blank)), sum(map(len, sentences))
    # A few words may have no features by nature; a page of them may not.
    by_chance = words * math.log1p(-min(usage.filled, ALWAYS)) > math.log(CHANCE)
    if words == all_words and (usage.filled >= ALWAYS or not by_chance):
        return "is blank"
    usual = usage.in_blank_sentences + (MORE_BLANK if usage.filled < ALWAYS else 1 - ALWAYS)
    if by_chance or words <= usual * all_words:
        return None
    first = f"sentence {blank[0].id}" if blank[0].id else f"'{' '.join(blank[0].forms[:8])}'"
    return f"is blank in {len(blank):,} of {len(sentences):,} sentences, first in {first}"


def _strangeness(sentences: Sequence[Sentence], column: str, usage: Usage) -> str | None:
    if not usage.values:
        return None
    values = _values(sentences, column)
    unknown = Counter({value: values[value] for value in values.keys() - set(usage.values)})
    if unknown.total() < max(_ENOUGH_TAGS, (usage.rare + MORE_UNKNOWN) * values.total()):
        return None
    commonest = ", ".join(sorted(unknown, key=lambda value: (-unknown[value], value))[:3])
    share = unknown.total() / values.total()
    return f"holds other tags than in training ({share:.0%} are new, such as {commonest})"
