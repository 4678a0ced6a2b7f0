"""What the parser knows of a form, a lemma or a tag: a few numbers, most of them hashes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import repeat, zip_longest
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.tagset import OR, Tag, features
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.tag_layout import (
    CATEGORIES,
    UNIVERSAL_TAGS,
    FeatureTags,
    PositionalTags,
    TagLayout,
)
from rehang.treebank.sentence import Reading, Sentence

Descriptions = NDArray[np.uint32]
"""A row for each thing described."""

FORM_COLUMNS = ("form", "suffix", "shape")
LEMMA_COLUMNS = ("lemma", "lex")
TAG_COLUMNS = ("pos", "tag", "kind", "morph", "case", "inflection", "is_verb")
"""`tag` is the part of speech with case and verb form, and `morph` is the whole tag. `kind` is all
that words do not agree in, and `inflection` has a byte for each category that they do agree in."""

LOWER, CAPITALISED, UPPER, SYMBOLS, DIGITS, MIXED = range(3, 9)
"""The values of `shape`."""

_LONGEST_PLAIN_XPOS = 5
"""A longer XPOS spells out the inflection."""
_COMMON_LEMMAS, _LEAST_COMMON = 100, 5
_SUFFIX = 3


def text_hash(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def most_common(lemmas: Iterable[str]) -> tuple[str, ...]:
    """These are mostly function words. In `lex`, each of them counts as a tag of its own."""
    counts = Counter(lemmas).most_common(_COMMON_LEMMAS)
    return tuple(lemma for lemma, count in counts if count >= _LEAST_COMMON)


def describe_lemmas(lemmas: Sequence[str], common: Collection[str]) -> Descriptions:
    hashes = _hashes(lemmas)
    return np.column_stack([hashes, hashes * np.fromiter(map(common.__contains__, lemmas), bool)])


def describe_forms(forms: Sequence[str]) -> Descriptions:
    lower = list(map(str.lower, forms))
    suffixes = map(itemgetter(slice(-_SUFFIX, None)), lower)
    shapes = np.fromiter(map(_shape, forms), np.uint32)
    return np.column_stack([_hashes(lower), _hashes(suffixes), shapes])


def _hashes(texts: Iterable[str]) -> NDArray[np.uint32]:
    """`text_hash` of each, without a Python call for each."""
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("replace"))
    return np.fromiter(map(crc32, encoded), np.uint32)


def _shape(form: str) -> int:
    if form.isalpha():
        return LOWER if form.islower() else UPPER if form.isupper() else CAPITALISED
    if any(map(str.isdigit, form)):
        return DIGITS
    return MIXED if any(map(str.isalpha, form)) else SYMBOLS


def describe_tags(tags: Sequence[Tag], scheme: Scheme) -> Descriptions:
    upos, xpos, feats = (map(itemgetter(n), tags) for n in range(3))
    verbs = scheme.pick("verb", Sentence.of(["_"] * len(tags), upos=upos, xpos=xpos, feats=feats))
    rows = [
        (*_describe_tag(tag, scheme.tags), is_verb)
        for tag, is_verb in zip(tags, verbs, strict=True)
    ]
    return np.array(rows, np.uint32).reshape(-1, len(TAG_COLUMNS))


@lru_cache(1 << 14)
def _describe_tag(whole: Tag, layout: TagLayout) -> tuple[int, ...]:
    if isinstance(layout, FeatureTags):
        pos, fine, tag, traits = _by_features(whole, layout)
    elif whole[1] == "_":
        pos, fine, tag, traits = _by_features(whole, UNIVERSAL_TAGS)
    else:
        pos, fine, tag, traits = _by_places(whole[1], layout)
    case = traits.get("Case", "_")
    agreeing = (traits.pop(name, "") for name in CATEGORIES)
    inflection = bytes(text_hash(value) % 255 + 1 if value else 0 for value in agreeing)
    texts = pos, tag, f"{pos} {fine} {traits}", " ".join(whole), case
    return *map(text_hash, texts), int.from_bytes(inflection, "little")


class _Analysis(NamedTuple):
    pos: str
    fine: str
    tag: str
    traits: dict[str, str]
    """By name. Those that words agree in have the names of `CATEGORIES`."""


def _by_places(xpos: str, layout: PositionalTags) -> _Analysis:
    # A long tag holds several, so each position gets the set of its values.
    columns = zip_longest(*xpos.split(OR), fillvalue="-")
    values = ["".join(sorted(set(column))) for column in columns] if OR in xpos else list(xpos)
    names = {place: name for name, place in layout.places}
    traits = {names.get(n, str(n)): value for n, value in enumerate(values) if value != "-"}
    fine = " ".join(values[:1] + values[layout.subtype : layout.subtype + 1])
    return _Analysis("".join(values[:1]), fine, fine + traits.get("Case", ""), traits)


def _by_features(whole: Tag, layout: FeatureTags) -> _Analysis:
    upos, xpos, feats = whole
    pos = xpos if upos == "_" else upos
    fine = xpos if len(xpos) <= _LONGEST_PLAIN_XPOS else ""
    names = dict(layout.names)
    traits = {names.get(name, name): value for name, value in features(feats).items()}
    subtype = layout.subtype_of(Reading("_", *whole))
    tag = pos + subtype + traits.get("Case", "") + traits.get("VerbForm", "")
    return _Analysis(pos, fine, tag, traits)
