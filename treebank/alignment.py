"""Matching a system's words to the gold ones, by the rules of the CoNLL 2018 shared task."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from rehang.treebank.arrays import NOWHERE, Indices
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

_SPACES = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")  # Unicode's category Zs
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})\t([^\t]*)")


class _Text(NamedTuple):
    """The characters of a treebank without spaces, and where each word's token lies in them."""

    characters: str
    forms: list[str]
    starts: list[int]
    ends: list[int]
    fused: list[bool]


def have_same_words(gold: Treebank, system: Treebank) -> bool:
    return len(gold) == len(system) and all(
        ours.forms == theirs.forms for ours, theirs in zip(gold, system, strict=True)
    )


def align(gold: Treebank, system: Treebank) -> Indices:
    """For each system word the index of its gold word, or `NOWHERE`."""
    ours, theirs = text_of(gold), text_of(system)
    if ours.characters != theirs.characters:
        raise _texts_differ(gold, ours, system, theirs)
    partners = np.full(len(theirs.forms), NOWHERE)
    for gold_word, system_word in _pairs(ours, theirs):
        partners[system_word] = gold_word
    return partners


def text_of(sentences: Sequence[Sentence]) -> _Text:
    pieces: list[str] = []
    forms: list[str] = []
    tokens: list[tuple[int, int]] = []
    for sentence in sentences:
        offset = len(forms)
        forms += sentence.forms
        pieces += sentence.forms
        for _, row in sentence.other_rows:
            if (span := _RANGE.match(row)) and 0 < int(span[1]) <= int(span[2]) <= len(sentence):
                first, end = offset + int(span[1]) - 1, offset + int(span[2])
                pieces[first:end] = [normalize("NFC", span[3])] + [""] * (end - first - 1)
                tokens.append((first, end))
    pieces = _SPACES.sub("", "\t".join(pieces)).split("\t")
    ends = list(accumulate(map(len, pieces)))
    starts = [0, *ends[:-1]]
    fused = [False] * len(forms)
    for first, end in tokens:
        starts[first:end] = [starts[first]] * (end - first)
        fused[first:end] = [True] * (end - first)
    return _Text("".join(pieces), forms, starts, ends, fused)


def _pairs(gold: _Text, system: _Text) -> Iterator[tuple[int, int]]:
    g = s = 0
    while g < len(gold.forms) and s < len(system.forms):
        if gold.fused[g] or system.fused[s]:
            gold_words, system_words = _fused_region(gold, g, system, s)
            yield from _common_subsequence(gold, gold_words, system, system_words)
            g, s = gold_words.stop, system_words.stop
        elif (gold.starts[g], gold.ends[g]) == (system.starts[s], system.ends[s]):
            yield g, s
            g, s = g + 1, s + 1
        elif gold.starts[g] <= system.starts[s]:
            g += 1
        else:
            s += 1


def _fused_region(gold: _Text, g: int, system: _Text, s: int) -> tuple[range, range]:
    """The words on both sides that a multiword token, and any that overlap it, cover."""
    limit = gold.ends[g] if gold.fused[g] else system.ends[s]
    if gold.fused[g]:
        s += not system.fused[s] and system.starts[s] < gold.starts[g]
    else:
        g += gold.starts[g] < system.starts[s]

    def covered(text: _Text, word: int) -> bool:
        if word == len(text.forms):
            return False
        return text.starts[word] < limit if text.fused[word] else text.ends[word] <= limit

    first_gold, first_system = g, s
    while covered(gold, g) or covered(system, s):
        gold_is_next = g < len(gold.forms) and (
            s == len(system.forms) or gold.starts[g] <= system.starts[s]
        )
        text, word = (gold, g) if gold_is_next else (system, s)
        if text.fused[word]:
            limit = max(limit, text.ends[word])
        g, s = g + gold_is_next, s + (not gold_is_next)
    # A token of spaces alone covers nothing, and must still be passed.
    return range(first_gold, g + ((g, s) == (first_gold, first_system))), range(first_system, s)


def _common_subsequence(
    gold: _Text, gold_words: range, system: _Text, system_words: range
) -> Iterator[tuple[int, int]]:
    ours = [form.lower() for form in gold.forms[gold_words.start : gold_words.stop]]
    theirs = [form.lower() for form in system.forms[system_words.start : system_words.stop]]
    longest = [[0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for i in range(len(ours) - 1, -1, -1):
        for j in range(len(theirs) - 1, -1, -1):
            matched = longest[i + 1][j + 1] + 1 if ours[i] == theirs[j] else 0
            longest[i][j] = max(matched, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if ours[i] == theirs[j]:
            yield gold_words[i], system_words[j]
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


def _texts_differ(gold: Treebank, ours: _Text, system: Treebank, theirs: _Text) -> RehangError:
    both = zip(ours.characters, theirs.characters, strict=False)
    shorter = min(len(ours.characters), len(theirs.characters))
    place = next((index for index, (a, b) in enumerate(both) if a != b), shorter)

    def found(treebank: Treebank, text: _Text) -> str:
        word = bisect_right(text.ends, place)
        if word == len(text.forms):
            return f"{treebank.name} ends"
        sentence = treebank[bisect_right(list(accumulate(map(len, treebank))), word)]
        return f"{treebank.name} has '{text.forms[word]}' (sentence at line {sentence.line})"

    return RehangError(
        f"The texts differ: {found(gold, ours)} where {found(system, theirs)}. "
        "Give the parse of this very text, in the same encoding. Tokens and breaks may differ."
    )
