"""The features of words and edges, by the names that Grew gives them."""

import re
from collections.abc import Callable
from functools import partial

from rehang.treebank.patterns.word_tests import ATTRIBUTES, AllOf, AnyOf, CellTest, WordTest
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.speed import Memo

ANCHOR_FORM = "__0__"
EDGE_FEATURES = ("label", "1", "2", "deep")

_COLUMNS = ATTRIBUTES | {"deprel": "labels"}
_IN_MISC = "__MISC__"
_UNIVERSAL = {
    *("Abbr", "Animacy", "Aspect", "Case", "Clusivity", "Definite", "Degree", "Deixis"),
    *("DeixisRef", "Evident", "Foreign", "Gender", "Mood", "NounClass", "NumType", "Number"),
    *("Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "Typo", "VerbForm"),
    "Voice",
}
"""Features that are looked for in FEATS only. In MISC they mean something else."""
_LABEL_PARTS = re.compile(r"(.[^:@_]*)(?:[:_]([^@]*))?(?:@(.*))?")

Reader = Callable[[str], str | None]
"""Gives a feature's value in a cell, or None if it is not defined there."""


class Feature:
    """It has the value of the first of its columns that defines it."""

    def __init__(self, name: str, **readers: Reader) -> None:
        self.name = name
        self.values = {column: Memo[str, str | None](read) for column, read in readers.items()}
        self.of_anchor = ANCHOR_FORM if name == "form" else None
        self.column = _COLUMNS.get(name)
        """The attribute of `Sentence`, if the feature is a whole column."""

    def value(self, sentence: Sentence, word: int) -> str | None:
        if word == ROOT:
            return self.of_anchor
        for column, values in self.values.items():
            if (value := values[getattr(sentence, column)[word - 1]]) is not None:
                return value
        return None

    def test(self, accepts: Callable[[str], bool]) -> WordTest:
        """That the feature is defined, with such a value."""
        on_anchor = self.of_anchor is not None and accepts(self.of_anchor)
        options: list[WordTest] = []
        for place, (column, values) in enumerate(self.values.items()):
            here = CellTest(column, partial(_accepts, values, accepts), on_anchor=on_anchor)
            options.append(AllOf.of([*self._undefined_in_each()[:place], here]))
        return AnyOf.of(options)

    def defined(self) -> WordTest:
        return self.test(lambda _: True)

    def undefined(self) -> WordTest:
        return AllOf.of(self._undefined_in_each())

    def _undefined_in_each(self) -> list[WordTest]:
        return [
            CellTest(column, partial(_lacks, values), False, self.of_anchor is None)
            for column, values in self.values.items()
        ]


def _accepts(values: Memo[str, str | None], accepts: Callable[[str], bool], cell: str) -> bool:
    return (value := values[cell]) is not None and accepts(value)


def _lacks(values: Memo[str, str | None], cell: str) -> bool:
    return values[cell] is None


def word_feature(name: str) -> Feature:
    """A column, or an item of FEATS or MISC. `Number__psor` stands for `Number[psor]`."""
    if name == "form":
        return Feature(name, forms=str)
    if name in _COLUMNS:
        return Feature(name, **{_COLUMNS[name]: lambda cell: None if cell == "_" else cell})
    base, _, layer = name.removeprefix(_IN_MISC).partition("__")
    read = partial(_item, f"{base}[{layer}]=" if layer else f"{base}=")
    if name.startswith(_IN_MISC):
        return Feature(name, misc=read)
    return Feature(name, feats=read) if base in _UNIVERSAL else Feature(name, feats=read, misc=read)


def _item(start: str, cell: str) -> str | None:
    return next((item[len(start) :] for item in cell.split("|") if item.startswith(start)), None)


def edge_feature(name: str) -> Feature:
    """One of `EDGE_FEATURES`, read on the dependent: `comp:obl@agent` has 1, 2 and deep."""
    group = EDGE_FEATURES.index(name)
    return Feature(name, labels=lambda label: (parts := _LABEL_PARTS.match(label)) and parts[group])
