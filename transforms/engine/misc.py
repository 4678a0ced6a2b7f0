"""MISC may pick instances in gold trees. It often tells the tree, so test sentences lack it."""

from copy import copy
from dataclasses import replace

from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.conditions import Condition
from rehang.treebank.sentence import Sentence


def without_misc(sentence: Sentence) -> Sentence:
    blank = ("_",) * len(sentence)
    return sentence if sentence.misc == blank else replace(sentence, misc=blank)


def roles_reading_misc(scheme: Scheme) -> list[str]:
    roles = scheme.words.items()
    return [role for role, words in roles if any(t.attribute == "misc" for t in words.tests())]


class _Refusal(Condition):
    def __init__(self, message: str) -> None:
        super().__init__([])
        self.message = message

    def pick(self, sentence: Sentence) -> list[bool]:
        raise RehangError(self.message)


def for_retagging(scheme: Scheme, transform: str) -> Scheme:
    """The scheme, which now refuses to pick the words of a role that reads MISC."""
    if not (roles := roles_reading_misc(scheme)):
        return scheme
    guarded = copy(scheme)
    guarded.words = scheme.words | {
        role: _Refusal(
            f"{transform} retags test sentences, which have no MISC, but words.{role} of the "
            f"scheme {scheme.name} reads `misc`. Pick those words by form, lemma or tag."
        )
        for role in roles
    }
    return guarded
