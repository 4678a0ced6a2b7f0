"""Turns sentences into one table of numbers, with a row for each word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Sentence

Key = TypeVar("Key", bound=Hashable)
Hashes = NDArray[np.uint32]
Indices = NDArray[np.int32]

TRAITS = tuple(f"trait{n}" for n in range(8))
FORM_COLUMNS = ("form", "suffix", "shape", "is_punctuation")
TAG_COLUMNS = ("pos", "tag", "kind", "morph", "case", "inflection", "is_verb", *TRAITS)
CONTEXT_COLUMNS = ("lemma", "lex", "verbs", "punctuation", "ahead")
COLUMNS = (*FORM_COLUMNS, *TAG_COLUMNS, *CONTEXT_COLUMNS)
INFLECTION, VERBS, PUNCTUATION = map(COLUMNS.index, ("inflection", "verbs", "punctuation"))

NOBODY = 1
"""The row that stands for a missing word. Like every word, it has a row on either side."""
_BLANK_ROWS = 3
_ROOT_VALUE = 2
_COMMON_LEMMAS = 100

# Where a positional tag keeps what FEATS calls by these names.
_AGREEING = {"Case": 4, "Number": 3, "Gender": 2, "Person": 7}


class Words(NamedTuple):
    """Each sentence takes a row for its root, a row for each word, and a blank row."""

    table: Hashes
    roots: Indices
    lengths: Indices
    rows: Indices
    """The rows that are words."""

    def heads(self, sentences: Sequence[Sentence]) -> Indices:
        """For each row, the row of its head."""
        numbers = np.fromiter(_column(sentences, "heads"), np.int32, len(self.rows))
        heads = np.full(len(self.table), NOBODY, np.int32)
        heads[self.rows] = numbers + np.repeat(self.roots, self.lengths)
        return heads


def common_lemmas(sentences: Sequence[Sentence]) -> list[str]:
    """The most frequent lemmas, mostly function words. Each is treated as a tag of its own."""
    counts = Counter(_lemmas(sentences))
    return [lemma for lemma, n in counts.most_common(_COMMON_LEMMAS) if n > 4]


def encode(sentences: Sequence[Sentence], scheme: Scheme, common: Sequence[str]) -> Words:
    lengths = np.fromiter(map(len, sentences), np.int32, len(sentences))
    roots = (_BLANK_ROWS + np.cumsum(lengths + 2) - lengths - 2).astype(np.int32)
    shifts = np.repeat(_BLANK_ROWS + 1 + 2 * np.arange(len(lengths)), lengths)
    rows = (np.arange(len(shifts)) + shifts).astype(np.int32)
    size = _BLANK_ROWS + len(rows) + 2 * len(roots)

    def spread(
        keys: Iterable[Key], describe: Callable[[list[Key]], list[Any]], width: int
    ) -> Hashes:
        """Describe each distinct key once, and give every word the description of its key."""
        numbering: dict[Key, int] = defaultdict(count(2).__next__)
        numbers = np.zeros(size, np.intp)
        numbers[rows] = np.fromiter(map(numbering.__getitem__, keys), np.intp, len(rows))
        numbers[roots] = 1
        cells = chain([0] * width, [_ROOT_VALUE] * width, describe(list(numbering)))
        return np.fromiter(cells, np.uint32).reshape(-1, width).take(numbers, axis=0)

    tags = zip(*(_column(sentences, name) for name in ("upos", "xpos", "feats")), strict=True)
    table = np.empty((size, len(COLUMNS)), np.uint32)
    column = dict(zip(COLUMNS, table.T, strict=True))
    first, last = len(FORM_COLUMNS), len(FORM_COLUMNS) + len(TAG_COLUMNS)
    table[:, :first] = spread(_column(sentences, "forms"), _describe_forms, first)
    table[:, first:last] = spread(tags, lambda tags: _describe_tags(tags, scheme), last - first)
    known = set(common)
    lemmas = spread(_lemmas(sentences), lambda lemmas: _describe_lemmas(lemmas, known), 2)
    column["lemma"][:] = lemmas[:, 0]
    column["lex"][:] = column["tag"] + lemmas[:, 1]
    _add_context(column)
    return Words(table, roots, lengths, rows)


def _add_context(column: dict[str, Hashes]) -> None:
    verb, punctuation = column["is_verb"] == 1, column["is_punctuation"] == 1
    column["verbs"][:] = np.cumsum(verb)
    column["punctuation"][:] = np.cumsum(punctuation)
    # `ahead` is the first verb, punctuation mark or sentence end from this word on.
    stop = verb | punctuation | (column["pos"] == 0)
    stops = np.flatnonzero(stop)
    names = np.where(verb, column["kind"], column["form"])[stops]
    column["ahead"][:] = np.repeat(names, np.diff(stops, prepend=-1))


def _column(sentences: Sequence[Sentence], name: str) -> Iterable[Any]:
    return chain.from_iterable(map(attrgetter(name), sentences))


def _lemmas(sentences: Sequence[Sentence]) -> Iterable[str]:
    """Forms stand in where a sentence has no lemmas."""
    return chain.from_iterable(
        s.lemmas if s.lemmas.count("_") < len(s.lemmas) else map(str.lower, s.forms)
        for s in sentences
    )


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def _describe_lemmas(lemmas: list[str], common: set[str]) -> list[int]:
    cells: list[int] = []
    for lemma in lemmas:
        code = _hash(lemma)
        cells += code, code if lemma in common else 0
    return cells


def _describe_forms(forms: list[str]) -> list[int]:
    cells: list[int] = []
    for form in forms:
        lower = form.lower()
        if form.isalpha():
            shape = 3 + (form != lower) + form.isupper()
        else:
            shape = 6 + any(map(str.isdigit, form)) + 2 * any(map(str.isalpha, form))
        cells += _hash(lower), _hash(lower[-3:]), shape, shape == 6
    return cells


def _describe_tags(tags: list[tuple[str, str, str]], scheme: Scheme) -> list[int]:
    if not tags:
        return []
    upos, xpos, feats = zip(*tags, strict=True)
    verbs = scheme.pick("verb", Sentence.of(["_"] * len(tags), upos=upos, xpos=xpos, feats=feats))
    cells: list[int] = []
    for tag, is_verb in zip(tags, verbs, strict=True):
        cells += _describe_tag(Reading("_", *tag), is_verb, scheme)
    return cells


def _describe_tag(reading: Reading, is_verb: bool, scheme: Scheme) -> list[int]:
    _, upos, xpos, feats, _ = reading
    if scheme.positional_tags:
        pos, fine = xpos[:1], xpos[:2]
        names = {position: name for name, position in _AGREEING.items()}
        traits = {names.get(n, str(n)): c for n, c in enumerate(xpos) if n > 1 and c != "-"}
        tag = fine + traits.get("Case", "")
    else:
        pos, fine = xpos if upos == "_" else upos, xpos
        traits = dict(item.partition("=")[::2] for item in feats.split("|") if item != "_")
        tag = pos + traits.get("Case", "") + traits.get("VerbForm", "")
    items = [f"{name}={value}" for name, value in traits.items()]
    lexical = [item for name, item in zip(traits, items, strict=True) if name not in _AGREEING]
    kind = " ".join([pos, fine if len(fine) < 6 else "", *lexical])
    inflection = sum(
        (_hash(traits[name]) % 255 + 1) << 8 * n
        for n, name in enumerate(_AGREEING)
        if name in traits
    )
    texts = pos, tag, kind, f"{upos} {xpos} {feats}", traits.get("Case", "_")
    padded = [*map(_hash, items), *[0] * len(TRAITS)][: len(TRAITS)]
    return [*map(_hash, texts), inflection, is_verb, *padded]
