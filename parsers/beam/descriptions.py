"""What the parser knows of a form, a lemma or a tag: a few numbers, most of them hashes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.feature_templates import hash_texts
from rehang.parsers.tagset import Tag, playing
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.tag_analysis import analyse
from rehang.treebank.schemes.tag_layout import (
    TagLayout,
)

Descriptions = NDArray[np.uint32]
"""A row for each thing described."""

FORM_COLUMNS = ("form", "suffix", "shape")
LEMMA_COLUMNS = ("lemma", "lex")
TAG_COLUMNS = ("pos", "tag", "kind", "morph", "case", "inflection", "is_verb")
"""`tag` is the part of speech with case and verb form, and `morph` is the whole tag. `kind` is all
that words do not agree in, and `inflection` has a byte for each category that they do agree in."""

LOWER, CAPITALISED, UPPER, SYMBOLS, DIGITS, MIXED = range(3, 9)
"""The values of `shape`."""

_COMMON_LEMMAS, _LEAST_COMMON = 100, 5
_SUFFIX = 3


def text_hash(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def most_common(lemmas: Iterable[str]) -> tuple[str, ...]:
    """These are mostly function words. In `lex`, each of them counts as a tag of its own."""
    counts = Counter(lemmas).most_common(_COMMON_LEMMAS)
    return tuple(lemma for lemma, count in counts if count >= _LEAST_COMMON)


def describe_lemmas(lemmas: Sequence[str], common: Collection[str]) -> Descriptions:
    hashes = hash_texts(lemmas)
    return np.column_stack([hashes, hashes * np.fromiter(map(common.__contains__, lemmas), bool)])


def describe_forms(forms: Sequence[str]) -> Descriptions:
    lower = list(map(str.lower, forms))
    suffixes = map(itemgetter(slice(-_SUFFIX, None)), lower)
    shapes = np.fromiter(map(_shape, forms), np.uint32)
    return np.column_stack([hash_texts(lower), hash_texts(suffixes), shapes])


def _shape(form: str) -> int:
    if form.isalpha():
        return LOWER if form.islower() else UPPER if form.isupper() else CAPITALISED
    if any(map(str.isdigit, form)):
        return DIGITS
    return MIXED if any(map(str.isalpha, form)) else SYMBOLS


def describe_tags(tags: Sequence[Tag], scheme: Scheme) -> Descriptions:
    verbs = playing("verb", tags, scheme)
    rows = [
        (*_describe_tag(tag, scheme.tags), is_verb)
        for tag, is_verb in zip(tags, verbs, strict=True)
    ]
    return np.array(rows, np.uint32).reshape(-1, len(TAG_COLUMNS))


@lru_cache(1 << 14)
def _describe_tag(whole: Tag, layout: TagLayout) -> tuple[int, ...]:
    parts = analyse(whole, layout)
    inflection = bytes(text_hash(value) % 255 + 1 if value else 0 for value in parts.agreeing)
    texts = parts.pos, parts.tag, parts.kind, " ".join(whole), parts.case
    return *map(text_hash, texts), int.from_bytes(inflection, "little")
