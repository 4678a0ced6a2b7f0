"""Sentences in a form that any parser takes, and the way back.

    Atr~c1                    ->  Atr_c1
    10 000                    ->  10_000
    root~n(nsubj, obj)        ->  root(nsubj_root_n, obj)

The last is for schemes whose one root word is labelled `root`. Parsers made for them insist on
that label, so a root word's marks travel on its first child.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, count

from rehang.treebank.conll_writer import as_conllx
from rehang.treebank.sentence import ROOT, Column, Sentence
from rehang.treebank.treebank import Treebank

ROOT_LABEL = "root"
_CARRIES = "\t"  # No label can hold a tab.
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


@dataclass(frozen=True)
class LabelCode:
    """How the labels of one training set were written for the parser. Holds only JSON values."""

    meanings: dict[str, str]
    """For each label that the parser saw, what it stands for."""
    single_root: bool
    """Whether the parser saw one root word in every sentence, labelled `root`."""
    root_labels: dict[str, str]
    """The commonest label on the root, for a `word` and for `punctuation`."""

    @classmethod
    def encode(cls, treebank: Treebank) -> tuple[LabelCode, list[Sentence]]:
        """The code, and the training sentences as the parser should get them."""
        on_root = Counter(chain.from_iterable(map(_root_words, treebank)))
        single_root = treebank.scheme.single_root and on_root.total() == len(treebank)
        single_root = single_root and any(label.startswith(ROOT_LABEL) for _, label in on_root)
        labels = [_with_plain_root(s) if single_root else s.labels for s in treebank]
        codes = _codes(set(chain.from_iterable(labels)))
        code = cls(
            {safe: label for label, safe in codes.items()},
            single_root,
            dict(sorted(on_root, key=lambda pair: (on_root[pair], pair))),
        )
        return code, [
            plain_words(sentence).with_tree(sentence.heads, map(codes.__getitem__, column))
            for sentence, column in zip(treebank, labels, strict=True)
        ]

    def decode(self, given: Sentence, parsed: Sentence) -> Sentence:
        """`given`, with the parser's tree in the labels of the treebank."""
        heads = parsed.heads
        pairs = [self.meanings.get(label, label).partition(_CARRIES) for label in parsed.labels]
        labels = [label for label, _, _ in pairs]
        for index, head in enumerate(heads):
            label, carried = parsed.labels[index], pairs[index][2]
            if carried and ROOT < head <= len(heads) and heads[head - 1] == ROOT:
                labels[head - 1] = carried
            elif head == ROOT and label.lower() == ROOT_LABEL and label not in self.meanings:
                # The parser's own name for root words, such as MaltParser's ROOT.
                labels[index] = self.root_labels.get(_kind(given.forms[index]), label)
        return given.with_tree(heads, labels)


def _kind(form: str) -> str:
    return "word" if any(map(str.isalnum, form)) else "punctuation"


def _root_words(sentence: Sentence) -> Iterator[tuple[str, str]]:
    for form, head, label in zip(sentence.forms, sentence.heads, sentence.labels, strict=True):
        if head == ROOT:
            yield _kind(form), label


def _with_plain_root(sentence: Sentence) -> Column:
    top = sentence.heads.index(ROOT)
    labels = [label + _CARRIES if label == ROOT_LABEL else label for label in sentence.labels]
    labels[top] = ROOT_LABEL
    if sentence.labels[top] != ROOT_LABEL and top + 1 in sentence.heads:
        child = sentence.heads.index(top + 1)
        labels[child] = sentence.labels[child] + _CARRIES + sentence.labels[top]
    return tuple(labels)


def _codes(labels: set[str]) -> dict[str, str]:
    """Safe labels stay. Others get the nearest safe spelling that is still free."""
    codes = {label: label for label in sorted(labels) if not _UNSAFE.search(label)}
    taken = set(codes)
    for label in sorted(labels - taken):
        stem = _UNSAFE.sub("_", label)
        spellings = chain([stem], (f"{stem}_{number}" for number in count(2)))
        codes[label] = next(spelling for spelling in spellings if spelling not in taken)
        taken.add(codes[label])
    return codes
