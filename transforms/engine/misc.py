"""MISC may pick instances in gold trees. It often tells the tree, so test sentences lack it."""

from copy import copy
from dataclasses import replace

from rehang.treebank.errors import RehangError
from rehang.treebank.patterns.word_tests import CONTEXT
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.conditions import Condition
from rehang.treebank.sentence import Sentence

_NOT_FOR_RETAGGING = {
    CONTEXT: ("one word at a time", "has a pattern that looks at other words"),
    "misc": ("which have no MISC", "reads `misc`"),
}


def without_misc(sentence: Sentence) -> Sentence:
    blank = ("_",) * len(sentence)
    return sentence if sentence.misc == blank else replace(sentence, misc=blank)


def roles_reading_misc(scheme: Scheme) -> list[str]:
    return [role for role, words in scheme.words.items() if words.looks_at("misc")]


class _Refusal(Condition):
    def __init__(self, message: str) -> None:
        super().__init__([])
        self.message = message

    def pick(self, sentence: Sentence) -> list[bool]:
        raise RehangError(self.message)


def for_retagging(scheme: Scheme, transform: str) -> Scheme:
    """The scheme, which now refuses to pick the words of a role that reads MISC or other words."""
    refusals = {
        role: _Refusal(
            f"{transform} retags test sentences, {limit}, but words.{role} of the scheme "
            f"{scheme.name} {fault}. Pick those words by form, lemma, tag or `feats`."
        )
        for attribute, (limit, fault) in _NOT_FOR_RETAGGING.items()
        for role, words in scheme.words.items()
        if words.looks_at(attribute)
    }
    if not refusals:
        return scheme
    guarded = copy(scheme)
    guarded.words = scheme.words | refusals
    return guarded
