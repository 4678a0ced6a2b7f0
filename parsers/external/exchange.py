"""Sentences in a form that any parser takes, and the way back.

    Atr~c1                     ->  Atr_c1
    10 000                     ->  10_000
    root~n(nsubj, punct)       ->  root(nsubj, punct_root_n)
    Coord(Pred_Co), AuxK       ->  root(Pred_Co, AuxK_up_Coord)

The last two are for parsers that insist on one root word, labelled `root`. Any label of that word
but the usual one travels on its last child, and further root words hang on it, marked `up`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any, NamedTuple

from rehang.treebank.formats.converting import as_conllx
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.treebank import Treebank

ROOT_LABEL = "root"
_UNSAFE = re.compile(r"[^A-Za-z0-9_:-]")
_SPACE = re.compile(r"\s")


def plain_words(sentence: Sentence) -> Sentence:
    """Words, tags and tree, with both tag columns filled and no space in any cell."""
    sentence = as_conllx(sentence.bare())
    for name in ("forms", "lemmas", "upos", "xpos", "feats"):
        column = getattr(sentence, name)
        if _SPACE.search("".join(column)):
            cells = tuple(_SPACE.sub("_", cell) for cell in column)
            sentence = replace(sentence, **{name: cells})  # type: ignore[arg-type]
    return sentence


class Meaning(NamedTuple):
    """What a label that the parser saw stands for."""

    label: str
    on_root: bool = False
    label_of_head: str = ""


@dataclass(frozen=True)
class LabelCode:
    """How the labels of one training set were written for the parser."""

    meanings: dict[str, Meaning]
    single_root: bool
    """Whether the parser saw one root word in every sentence, labelled `root`."""
    root_labels: dict[str, str]
    """The commonest label on the root, for a `word`, for `punctuation` and for a word `alone`."""

    @classmethod
    def encode(
        cls, treebank: Treebank, force_single_root: bool = False
    ) -> tuple[LabelCode, list[Sentence]]:
        """The code, and the training sentences as the parser should get them."""
        on_root = Counter(chain.from_iterable(map(_root_words, treebank)))
        root_labels = dict(sorted(on_root, key=lambda pair: (on_root[pair], pair)))
        usual = root_labels.get("word", ROOT_LABEL)
        single_root = force_single_root or treebank.scheme.single_root
        trees = [_with_one_root(s, usual) if single_root else _as_it_is(s) for s in treebank]
        reserved = {Meaning(usual, on_root=True): ROOT_LABEL} if single_root else {}
        codes = _codes({meaning for _, meanings in trees for meaning in meanings}, reserved)
        code = cls({safe: meaning for meaning, safe in codes.items()}, single_root, root_labels)
        return code, [
            plain_words(sentence).with_tree(heads, map(codes.__getitem__, meanings))
            for sentence, (heads, meanings) in zip(treebank, trees, strict=True)
        ]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> LabelCode:
        """The inverse of `dataclasses.asdict`."""
        meanings = {safe: Meaning(*fields) for safe, fields in stored["meanings"].items()}
        return cls(meanings, stored["single_root"], stored["root_labels"])

    def decode(self, given: Sentence, heads: Sequence[int], labels: Sequence[str]) -> Sentence:
        """`given` with the parser's tree, in the terms of the treebank. Faults in it stay."""
        meanings = [self.meanings.get(label) or Meaning(label) for label in labels]
        own_heads, own_labels = list(heads), [meaning.label for meaning in meanings]
        for index, (head, label) in enumerate(zip(heads, labels, strict=True)):
            if head == ROOT and self._says_only_root(label, alone=len(heads) == 1):
                usual = self.root_labels.get("word", own_labels[index])
                own_labels[index] = self.root_labels.get(_kind(given, index), usual)
        for index, (head, meaning) in enumerate(zip(heads, meanings, strict=True)):
            if ROOT < head <= len(heads) and heads[head - 1] == ROOT:
                if meaning.label_of_head:
                    own_labels[head - 1] = meaning.label_of_head
                if meaning.on_root and labels[index] != ROOT_LABEL:
                    own_heads[index] = ROOT
        return given.with_tree(own_heads, own_labels)

    def _says_only_root(self, label: str, alone: bool) -> bool:
        """A parser's own name for root words, such as ROOT; or ours, with no child to say more."""
        if label in self.meanings:
            return alone and self.single_root and label == ROOT_LABEL
        return label.lower() == ROOT_LABEL


def _kind(sentence: Sentence, index: int) -> str:
    if len(sentence) == 1:
        return "alone"
    return "word" if any(map(str.isalnum, sentence.forms[index])) else "punctuation"


def _root_words(sentence: Sentence) -> Iterator[tuple[str, str]]:
    for index, head in enumerate(sentence.heads):
        if head == ROOT:
            yield _kind(sentence, index), sentence.labels[index]


def _as_it_is(sentence: Sentence) -> tuple[list[int], list[Meaning]]:
    return list(sentence.heads), list(map(Meaning, sentence.labels))


def _with_one_root(sentence: Sentence, usual: str) -> tuple[list[int], list[Meaning]]:
    heads, meanings = _as_it_is(sentence)
    on_root = [index for index, head in enumerate(heads) if head == ROOT]
    top = next((index for index in on_root if _kind(sentence, index) == "word"), on_root[0])
    for index in on_root:
        heads[index], meanings[index] = top + 1, Meaning(sentence.labels[index], on_root=True)
    heads[top], meanings[top] = ROOT, Meaning(usual, on_root=True)
    children = [index for index, head in enumerate(heads) if head == top + 1]
    for index in children:
        is_carrier = index == children[-1] and sentence.labels[top] != usual
        # A further root word with the usual label must not be written as `root` too.
        if is_carrier or meanings[index] == meanings[top]:
            meanings[index] = meanings[index]._replace(label_of_head=sentence.labels[top])
    return heads, meanings


def _codes(meanings: set[Meaning], reserved: dict[Meaning, str]) -> dict[Meaning, str]:
    """Safe labels stay. Others get the nearest safe spelling that is still free."""
    codes = dict(reserved)
    taken = set(codes.values())
    stems = {meaning: _stem(meaning) for meaning in meanings - set(reserved)}
    for meaning in sorted(stems, key=lambda meaning: (stems[meaning] != meaning.label, meaning)):
        stem = stems[meaning]
        spellings = chain([stem], (f"{stem}_{number}" for number in count(2)))
        codes[meaning] = next(spelling for spelling in spellings if spelling not in taken)
        taken.add(codes[meaning])
    return codes


def _stem(meaning: Meaning) -> str:
    parts = (meaning.label, "up" * meaning.on_root, meaning.label_of_head)
    return _UNSAFE.sub("_", "_".join(filter(None, parts)))
