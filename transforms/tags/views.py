"""How readings are put before a parser: reduced, as one long tag, or with their weights."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from rehang.parsers.tagset import Word, long_tag, reduced
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Readings, Sentence


def for_each_word(change: Callable[[Word], Word], offers: Iterable[Readings]) -> list[Readings]:
    once = cache(change)
    return [tuple(map(once, readings)) for readings in offers]


def blank_readings(sentence: Sentence) -> Readings:
    return ((Reading("_", "_", "_", "_"),),) * len(sentence)


def evenly(word: Sequence[Reading]) -> Word:
    """Each of the n distinct tags with weight 1/n, in the order given."""
    distinct: dict[tuple[str, ...], Reading] = {}
    for reading in word:
        distinct.setdefault(reading.tag, reading)
    return tuple(Reading(*reading[:4], 1 / len(distinct)) for reading in distinct.values())


def best(word: Word) -> Word:
    return evenly(word[:1])


def heaviest_first(word: Iterable[Reading]) -> Word:
    return tuple(sorted(word, key=lambda reading: -reading.weight))


def merge_reduced(word: Word, scheme: Scheme) -> Word:
    """The reduced tags of a word, each with the weight of all the tags that it stands for."""
    merged: dict[tuple[str, ...], Reading] = {}
    for reading in word:
        short = reduced(reading, scheme)
        if earlier := merged.get(short.tag):
            short = earlier._replace(weight=earlier.weight + short.weight)
        merged[short.tag] = short
    return tuple(merged.values())


def as_one_tag(word: Word) -> Word:
    return (long_tag(word),)


def showing(sentence: Sentence, readings: Readings, weighted: bool) -> Sentence:
    """The words and tree of `sentence`, with each word's first reading in the tag columns."""
    if not readings:
        return sentence
    lemmas, upos, xpos, feats, _ = zip(*(word[0] for word in readings), strict=True)
    blank = ("_",) * len(sentence)
    return Sentence(
        sentence.forms, lemmas, upos, xpos, feats, sentence.heads, sentence.labels, blank, blank,
        readings=readings if weighted else (),
    )  # fmt: skip
