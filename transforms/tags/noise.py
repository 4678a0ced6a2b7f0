"""Gold tags with a given share of errors, of the kinds that the tagger really makes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from random import Random
from typing import Self

from rehang.parsers.tagset import Tag
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Reading, Readings, Sentence
from rehang.treebank.supplied_tags import column_readings

NEVER_CONFUSED = 1e-9
"""The error rate of a tag that the tagger always got right: it is spoilt only after all others."""


@dataclass(frozen=True)
class TagConfusions:
    counts: tuple[tuple[Tag, Tag, int], ...]
    """How often each gold tag was given each tag, itself included, in held-out text."""

    @classmethod
    def between(cls, gold: Sequence[Sentence], predicted: Sequence[Readings]) -> Self:
        truths = chain.from_iterable(sentence.tags for sentence in gold)
        guesses = (word[0].tag for word in chain.from_iterable(predicted))
        pairs = Counter(zip(truths, guesses, strict=True))
        if len({truth for truth, _ in pairs}) < 2:
            raise RehangError("All training words have the same tag, so noise has none to swap.")
        return cls(tuple((truth, guess, count) for (truth, guess), count in sorted(pairs.items())))

    def spoil(self, gold: Sequence[Sentence], share: float, seed: int) -> list[Readings]:
        """Give `share` of the words a wrong tag. A larger share keeps the errors of a smaller."""
        seen: Counter[Tag] = Counter()
        mistakes: dict[Tag, Counter[Tag]] = defaultdict(Counter)
        for truth, guess, count in self.counts:
            seen[truth] += count
            if guess != truth:
                mistakes[truth][guess] = count
        rates = {tag: mistakes[tag].total() / seen[tag] or NEVER_CONFUSED for tag in seen}
        words = list(chain.from_iterable(map(column_readings, gold)))
        random = Random(f"{seed} {len(words)}")
        # The smallest exponential keys are a weighted sample. A tag new to the tagger always fails.
        keys = [random.expovariate(rates.get(word[0].tag, 1.0)) for word in words]
        draws: dict[Tag, tuple[list[Tag], list[int]]] = {}
        for index in sorted(range(len(words)), key=keys.__getitem__)[: round(share * len(words))]:
            lemma, truth = words[index][0].lemma, words[index][0].tag
            if truth not in draws:
                wrong = mistakes[truth] or {tag: n for tag, n in seen.items() if tag != truth}
                draws[truth] = list(wrong), list(accumulate(wrong.values()))
            tags, weights = draws[truth]
            words[index] = (Reading(lemma, *random.choices(tags, cum_weights=weights)[0]),)
        stream = iter(words)
        return [tuple(islice(stream, len(sentence))) for sentence in gold]
