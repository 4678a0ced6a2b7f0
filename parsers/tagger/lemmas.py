"""Lemmas for tagged words: the one seen in training, or one made like that of a rhyming word."""

from bisect import bisect_left
from collections.abc import Iterable

MAX_PREFIX = 5
"""How much of a form's start its lemma may lack, as with Czech nejne-."""


class Lemmatiser:
    def __init__(self, entries: Iterable[tuple[str, str, int, int]]) -> None:
        """Takes (form, lemma, tag, count). Of a form and tag, the commonest lemma wins."""
        by_count = sorted(entries, key=lambda entry: entry[3])
        self._lemmas = {(tag, form[::-1]): lemma for form, lemma, tag, _ in by_count}
        self._rhymes = sorted(self._lemmas)

    def lemma(self, form: str, tag: int) -> str:
        wanted = (tag, form[::-1])
        if wanted in self._lemmas:
            return self._lemmas[wanted]
        place = bisect_left(self._rhymes, wanted)
        models = [key for key in self._rhymes[max(place - 1, 0) : place + 1] if key[0] == tag]
        models.sort(key=lambda key: -shared_start(key[1], wanted[1]))
        for model in models:
            if lemma := _by_analogy(form, model[1][::-1], self._lemmas[model]):
                return lemma
        return form


def shared_start(one: str, other: str) -> int:
    """How many letters two words have in common at the start."""
    length = 0
    for a, b in zip(one, other, strict=False):
        if a != b:
            break
        length += 1
    return length


def _by_analogy(form: str, model: str, lemma: str) -> str | None:
    """Change `form` as `model` is changed into `lemma`, if it has the parts that this removes."""
    if lemma == "_":
        return lemma
    model, stem = model.lower(), lemma[:3].lower()
    start = max(model.find(stem, 0, MAX_PREFIX + len(stem)), 0)
    kept = shared_start(model[start:], lemma.lower())
    prefix, ending = model[:start], model[start + kept :]
    word = form if lemma[0].isupper() else form.lower()
    if not word.endswith(ending):
        return None
    root = word.removesuffix(ending).removeprefix(prefix)
    return root + lemma[kept:] if root else None
