"""The shared edit of tags, which treats the tag columns and weighted readings alike."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Sentence


def best_reading(sentence: Sentence, word: int) -> Reading:
    """What the tag columns say of a word."""
    at = word - 1
    return Reading(sentence.lemmas[at], sentence.upos[at], sentence.xpos[at], sentence.feats[at])


def retag(
    sentence: Sentence,
    scheme: Scheme,
    words: Collection[int],
    role: str,
    change: Callable[[int, Reading], Reading],
) -> Sentence:
    """Change those readings of these words that play a role. Gives `sentence` if none changes."""
    if not words:
        return sentence
    options = sentence.readings or ((),) * len(sentence)
    old = [(w, one) for w in words for one in (best_reading(sentence, w), *options[w - 1])]
    # A scheme picks among the words of a sentence, so each reading poses as a word.
    in_a_row = Sentence.of(sentence.forms[word - 1] for word, _ in old)
    picked = scheme.pick(role, in_a_row.with_tags(one for _, one in old))
    new = [
        (w, change(w, one) if plays else one) for (w, one), plays in zip(old, picked, strict=True)
    ]
    if new == old:
        return sentence
    columns = [best_reading(sentence, word) for word in range(1, len(sentence) + 1)]
    weighted = list(sentence.readings)
    for word, pairs in groupby(new, key=itemgetter(0)):
        columns[word - 1], *readings = (one for _, one in pairs)
        if weighted:
            weighted[word - 1] = _merged(readings)
    return replace(sentence.with_tags(columns), readings=tuple(weighted))


def _merged(readings: Sequence[Reading]) -> tuple[Reading, ...]:
    """Readings that have become the same are one, heaviest first."""
    weights: dict[Reading, float] = {}
    for reading in readings:
        key = reading._replace(weight=1.0)
        weights[key] = weights.get(key, 0.0) + reading.weight
    merged = (reading._replace(weight=weight) for reading, weight in weights.items())
    return tuple(sorted(merged, key=lambda reading: -reading.weight))
