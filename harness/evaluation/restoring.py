"""How much of one annotation a model restores from another annotation of the same words.

The model sees one gold tree, and gives each word its new label and the address of its new head.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT, Sentence

TRAINING_WORDS = 50_000
TESTED_WORDS = 25_000
MOST_OPTIONS = 40
"""For the words of one label. Rarer answers are never given, which keeps the model quick."""
_STRETCH = 20
"""Sentences. Every fifth stretch is tested on."""


class Restored(NamedTuple):
    """In per cent of the words."""

    heads: float
    labelled: float
    """With the right head and the whole label."""


def path(sentence: Sentence, word: int, target: int) -> str:
    """So many steps up from the word, then down by label, side and rank. Its own head is ""."""
    heads = (ROOT, *sentence.heads)
    if target == heads[word]:
        return ""
    above = [word]
    while above[-1] != ROOT:
        above.append(heads[above[-1]])
    steps = []
    while target not in above:
        head, label = heads[target], sentence.labels[target - 1]
        between = range(min(head, target) + 1, max(head, target))
        rank = sum(heads[w] == head and sentence.labels[w - 1] == label for w in between)
        steps.append(f"{label}{'<' if target < head else '>'}{rank}")
        target = head
    return " ".join([str(above.index(target)), *reversed(steps)])


def offset(sentence: Sentence, word: int, target: int) -> str:
    """For an annotation that goes by the order of the words."""
    return "" if target == sentence.heads[word - 1] else str(target and target - word)


def restored(source: Sequence[Sentence], target: Sequence[Sentence], scheme: Scheme) -> Restored:
    """Fitted on some sentences and tested on others. `scheme` is that of `source`."""
    stretch = max(1, min(_STRETCH, len(source) // 5))
    pairs = list(zip(source, target, strict=True))
    test = _spread([p for n, p in enumerate(pairs) if n // stretch % 5 == 0], TESTED_WORDS)
    tested = {ours.forms for ours, _ in test}
    train = _spread([pair for pair in pairs if pair[0].forms not in tested], TRAINING_WORDS)
    if not train:
        return Restored(float("nan"), float("nan"))

    def right(answer: Callable[[Sentence, Sentence, int], str]) -> list[bool]:
        def answers(part: list[tuple[Sentence, Sentence]]) -> list[list[str]]:
            return [[answer(a, b, word) for word in range(1, len(a) + 1)] for a, b in part]

        guesses = _guesses([a for a, _ in train], answers(train), [a for a, _ in test], scheme)
        each = zip(guesses, answers(test), strict=True)
        return [guess.get(w, "") == true for guess, row in each for w, true in enumerate(row, 1)]

    heads = right(lambda a, b, word: path(a, word, b.heads[word - 1]))
    if sum(heads) < 0.95 * len(heads):
        heads = max(heads, right(lambda a, b, word: offset(a, word, b.heads[word - 1])), key=sum)
    labels = right(lambda a, b, w: "" if a.labels[w - 1] == b.labels[w - 1] else b.labels[w - 1])
    both = sum(head and label for head, label in zip(heads, labels, strict=True))
    return Restored(100 * sum(heads) / len(heads), 100 * both / len(heads))


def _spread(pairs: list[tuple[Sentence, Sentence]], words: int) -> list[tuple[Sentence, Sentence]]:
    return pairs[:: sum(len(ours) for ours, _ in pairs) // words + 1]


def _guesses(
    train: list[Sentence], answers: list[list[str]], test: list[Sentence], scheme: Scheme
) -> list[dict[int, str]]:
    from rehang.transforms.inverse.model import MarkModel

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence, row in zip(train, answers, strict=True):
        for label, answer in zip(sentence.labels, row, strict=True):
            counts[label][answer] += 1
    usual = {label: dict(count.most_common(MOST_OPTIONS)) for label, count in counts.items()}
    marks = [
        {w: mark for w, mark in enumerate(row, 1) if mark and mark in usual[sentence.labels[w - 1]]}
        for sentence, row in zip(train, answers, strict=True)
    ]
    if not any(marks):
        return [{} for _ in test]
    return MarkModel.fit(train, marks, scheme, seed=1).predict(test, scheme)
