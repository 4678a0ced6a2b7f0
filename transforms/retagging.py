"""The shared edit of tags, which treats the tag columns and weighted readings alike."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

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
    columns = [best_reading(sentence, word) for word in range(1, len(sentence) + 1)]
    weighted = list(sentence.readings)
    changed = False
    for word in words:
        old = [columns[word - 1], *(weighted[word - 1] if weighted else ())]
        picked = scheme.pick(
            role, _with_tags(Sentence.of([sentence.forms[word - 1]] * len(old)), old)
        )
        new = [change(word, one) if plays else one for one, plays in zip(old, picked, strict=True)]
        if new != old:
            changed = True
            columns[word - 1] = new[0]
            if weighted:
                weighted[word - 1] = _merged(new[1:])
    return replace(_with_tags(sentence, columns), readings=tuple(weighted)) if changed else sentence


def _with_tags(sentence: Sentence, readings: Sequence[Reading]) -> Sentence:
    lemmas, upos, xpos, feats, _ = zip(*readings, strict=True)
    return replace(sentence, lemmas=lemmas, upos=upos, xpos=xpos, feats=feats)


def _merged(readings: Sequence[Reading]) -> tuple[Reading, ...]:
    """Readings that have become the same are one, heaviest first."""
    weights: dict[Reading, float] = {}
    for reading in readings:
        key = reading._replace(weight=1.0)
        weights[key] = weights.get(key, 0.0) + reading.weight
    merged = (reading._replace(weight=weight) for reading, weight in weights.items())
    return tuple(sorted(merged, key=lambda reading: -reading.weight))
