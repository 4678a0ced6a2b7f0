"""Pairing two versions of a text: first their sentences, then the words of each pair.

`alignment.align` pairs the words of texts that differ only in tokens and sentence breaks.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from operator import attrgetter

from rehang.treebank.alignment import text_of
from rehang.treebank.sentence import Sentence

Key = Callable[[Sentence], Hashable]
"""What two versions of a sentence share. A sentence whose key is None pairs with none by it."""

ALIKE = 0.6
"""The share of words that a respelt or retokenized sentence must keep."""
PARALLEL = 0.9
"""The share of sentences that must agree, place by place, in parallel versions."""

by_id_and_words: Key = attrgetter("id", "forms")
by_words: Key = attrgetter("forms")
by_id: Key = attrgetter("id")


def by_text(sentence: Sentence) -> Hashable:
    return text_of([sentence]).characters


SAME_TEXT: tuple[Key, ...] = (by_id_and_words, by_words, by_text)
REVISED_TEXT: tuple[Key, ...] = (by_id_and_words, by_words, by_id)
"""For a later release, in which a sentence may be respelt."""


def pair_sentences(
    ours: Sequence[Sentence],
    theirs: Sequence[Sentence],
    keys: Iterable[Key] = SAME_TEXT,
    *,
    reuse: bool = False,
) -> dict[int, int]:
    """For each of our sentences that has a partner, by index and in order, the partner's index.

    Each key pairs what those before it left over, and repeats pair in their order. With `reuse`,
    their repeats are dealt out again where we have more.
    """
    partners: dict[int, int] = {}
    for key in keys:
        taken = set(partners.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, sentence in enumerate(theirs):
            if index not in taken:
                waiting[key(sentence)].append(index)
        waiting.pop(None, None)
        for index, sentence in enumerate(ours):
            if index not in partners and (queue := waiting.get(key(sentence))):
                partners[index] = queue.popleft()
                if reuse:
                    queue.append(partners[index])
    return dict(sorted(partners.items()))


def same_words(ours: Sentence, theirs: Sentence) -> list[tuple[int, int]]:
    """The indices of the words that both spell alike; none if the sentences are not `ALIKE`."""
    if ours.forms == theirs.forms:
        return [(index, index) for index in range(len(ours))]
    matcher = SequenceMatcher(None, ours.forms, theirs.forms, autojunk=False)
    if matcher.ratio() < ALIKE:
        return []
    return [(a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size)]


def are_parallel(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two lists of `repeats.texts` have nearly the same sentences in the same order."""
    agreeing = sum(map(str.__eq__, ours, theirs))
    return len(ours) == len(theirs) and agreeing >= PARALLEL * len(ours)
