"""Attachments sharpen tags, as Zeman proposes at the end of his section 5.

Of a noun N1|N2|N4 and its adjective A1|A4|A5, the pairs N1-A1 and N4-A4 fit far better than the
rest, so the arc between them moves weight away from N2 and A5. How well two tags fit is how much
more often they are joined in the training trees than the tagger's held-out weights foretold.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Self

from rehang.parsers.tagset import Tag, Word
from rehang.transforms.tags.views import heaviest_first
from rehang.treebank.sentence import Reading, Readings, Sentence

SMOOTHING = 2.0
"""Added to the observed and the expected count of a feature."""
DAMPING = 0.8
"""The features overlap, and the parser's arcs can be wrong, so each counts with this exponent."""

Traits = Mapping[Tag, tuple[str, ...]]
"""As in `Tagger.traits`."""
_ROOT = (Reading("_", "", "", ""),)
_NO_TRAITS = ("",) * 5


@dataclass(frozen=True)
class Narrowing:
    fits: Mapping[str, float]
    traits: Traits

    @classmethod
    def fit(cls, gold: Sequence[Sentence], held_out: Sequence[Readings], traits: Traits) -> Self:
        counts: dict[str, list[float]] = defaultdict(lambda: [SMOOTHING, SMOOTHING])
        for sentence, readings in zip(gold, held_out, strict=True):
            truth = [_ROOT[0].tag, *sentence.tags]
            words = (_ROOT, *readings)
            for word, head, label in _arcs(sentence):
                pairs = [(a, b) for a in words[head] for b in words[word]]
                right = [a[1:4] == truth[head] and b[1:4] == truth[word] for a, b in pairs]
                if len(pairs) > 1 and any(right):
                    for (a, b), observed in zip(pairs, right, strict=True):
                        for feature in _features(a, b, label, head < word, traits):
                            counts[feature][0] += observed
                            counts[feature][1] += a.weight * b.weight
        return cls(
            {feature: seen / expected for feature, (seen, expected) in counts.items()}, traits
        )

    def sharpen(self, tree: Sentence, readings: Readings) -> Readings:
        """Each word's weights, given its arcs and the weights of the words at their other ends."""
        words = (_ROOT, *readings)
        beliefs = [[reading.weight for reading in word] for word in words]
        for word, head, label in _arcs(tree):
            if len(words[head]) == len(words[word]) == 1:
                continue
            fits = [[self._fit(a, b, label, head < word) for b in words[word]] for a in words[head]]
            _pass_message(beliefs[head], fits, words[word])
            _pass_message(beliefs[word], list(zip(*fits, strict=True)), words[head])
        return tuple(map(_reweighted, readings, beliefs[1:]))

    def _fit(self, head: Reading, word: Reading, label: str, after: bool) -> float:
        features = _features(head, word, label, after, self.traits)
        return float(prod(self.fits.get(feature, 1.0) for feature in features) ** DAMPING)


def _arcs(tree: Sentence) -> Iterator[tuple[int, int, str]]:
    for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True), 1):
        if 0 <= head <= len(tree):  # An outside parser may leave a word without a head.
            yield word, head, label


def _features(head: Reading, word: Reading, label: str, after: bool, traits: Traits) -> list[str]:
    # `[1:4]` is `Reading.tag`, without the cost of a property for each pair of readings.
    *a, head_pos, head_tag = traits.get(head[1:4], _NO_TRAITS)
    *b, pos, tag = traits.get(word[1:4], _NO_TRAITS)
    agreement = "".join(str(int(x == y)) if x and y else "-" for x, y in zip(a, b, strict=True))
    return [
        f"{head_tag} {tag} {after:d}",
        f"{head_pos} {pos} {agreement} {label}",
        f"{tag} {label}",
    ]


def _pass_message(belief: list[float], fits: Sequence[Sequence[float]], other: Word) -> None:
    for place, row in enumerate(fits):
        belief[place] *= sum(fit * reading.weight for fit, reading in zip(row, other, strict=True))
    total = sum(belief)  # Rescaled at each arc, since a word may have hundreds.
    belief[:] = (weight / total for weight in belief)


def _reweighted(word: Word, belief: list[float]) -> Word:
    if len(word) == 1:
        return word
    return heaviest_first(Reading(*r[:4], share) for r, share in zip(word, belief, strict=True))
