"""What the tagger knows about a word and its surroundings."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rehang.parsers.feature_templates import hash_texts, parse_templates
from rehang.parsers.tagger.crf import Text
from rehang.parsers.tagger.guessing import MAX_CANDIDATES
from rehang.parsers.tagger.lexicon import Lattice, Lexicon
from rehang.parsers.tagger.tag_parts import PART
from rehang.parsers.tagset import playing
from rehang.treebank.scheme import Scheme

# Places are offsets from the word, or the nearest word of a kind. Attributes that name a tag or a
# part of one are those of the word's likeliest tag out of context.
TEMPLATES = """
    0.bias, 0.word, 0.suffix1, 0.suffix2, 0.suffix3, 0.prefix, 0.shape
    0.whole 0.rare, 0.relative, 0.relative 0.suffix1, 0.endings, 0.endings 0.relative
    -1.word, 1.word, -2.word, 2.word, -1.suffix2, 1.suffix2, 1.suffix1
    -1.reduced, 1.reduced, 2.whole, -2.whole, -1.coarse 1.coarse, 1.coarse 2.coarse
    -1.word 0.word, 0.word 1.word, 0.suffix1 1.suffix1, 0.suffix1 -1.suffix1
    verb_before.whole, verb_after.whole, verb_before.stem, verb_after.stem
    verb_before.whole verb_after.whole, verb_before.word, verb_after.word
    0.word verb_before.coarse verb_after.coarse
    preposition.word, noun_before.whole, noun_after.whole, 0.word noun_before.agreement
    preposition.word verb_before.stem, 0.word verb_before.stem
"""
OFFSETS = (-2, -1, 0, 1, 2)
PLACES = (
    *map(str, OFFSETS),
    *("verb_before", "verb_after", "preposition", "noun_before", "noun_after"),
)
ATTRIBUTES = (
    *("bias", "word", "suffix1", "suffix2", "suffix3", "prefix", "stem", "shape", "rare"),
    *("relative", "endings", "whole", "reduced", "coarse", "agreement"),
)
MAX_ATOMS = 3
FREQUENT = 3
"""Rarer words get no weights of their own: their counts tell all, and weights would overfit."""
_COUNT_BANDS = (1, 2, 3, 5, 10, 30)

Ints = NDArray[np.int32]


def describe(lattice: Lattice, lexicon: Lexicon, parts: Ints, scheme: Scheme) -> Text:
    found = lattice.candidates
    return Text(
        starts=lattice.starts,
        places=_places(lattice, lexicon, scheme),
        attributes=_attributes(lattice, lexicon, parts),
        templates=_templates(),
        sizes=found.sizes,
        tags=found.tags,
        log_priors=np.log(np.maximum(found.priors, np.float32(1e-6))),
        evidence=_evidence(lattice),
    )


def _templates() -> Ints:
    """[template, atom, (place, attribute)], padded with the bias."""
    table = []
    for template in parse_templates(TEMPLATES):
        atoms = [*template.atoms, *["0.bias"] * MAX_ATOMS][:MAX_ATOMS]
        pairs = (atom.split(".") for atom in atoms)
        table.append([(PLACES.index(place), ATTRIBUTES.index(name)) for place, name in pairs])
    return np.array(table, np.int32)


def _attributes(lattice: Lattice, lexicon: Lexicon, parts: Ints) -> NDArray[np.uint32]:
    """A row for each row of the lattice, and one of zeros for the places where there is no word."""
    words = [form.lower() for form in lattice.forms]
    found = lattice.candidates
    best = parts[found.tags[:, 0]] + 1
    relatives = {word: lexicon.relative(word) for word in dict.fromkeys(words)}
    columns: dict[str, ArrayLike] = {
        "bias": 1,
        "word": np.where(found.totals >= FREQUENT, hash_texts(words), 1),
        "suffix1": hash_texts(word[-1:] for word in words),
        "suffix2": hash_texts(word[-2:] for word in words),
        "suffix3": hash_texts(word[-3:] for word in words),
        "prefix": hash_texts(word[:2] for word in words),
        "stem": hash_texts(word[: min(max(len(word) - 2, 2), 5)] for word in words),
        "shape": hash_texts(map(_shape, lattice.forms, lattice.spellings)),
        "rare": np.minimum(found.totals, FREQUENT) + 1,
        "relative": [relatives[word][0] + 2 for word in words],
        "endings": hash_texts(relatives[word][1] for word in words),
        "whole": best[:, PART["whole"]],
        "reduced": best[:, PART["reduced"]],
        "coarse": best[:, PART["coarse"]],
        "agreement": best[:, PART["second_and_third"]],
    }
    table = np.zeros((len(words) + 1, len(ATTRIBUTES)), np.uint32)
    for column, name in enumerate(ATTRIBUTES):
        table[:-1, column] = columns[name]
    return table


def _shape(form: str, spelling: str) -> str:
    return f"{form[:1].isupper():d}{form == spelling:d}{form.isupper():d}{form.isalpha():d}"


def _places(lattice: Lattice, lexicon: Lexicon, scheme: Scheme) -> Ints:
    """For each word, the lattice row at each of the `PLACES`."""
    best = lattice.candidates.tags[lattice.rows, 0]
    roles = (playing(role, lexicon.tags, scheme) for role in ("verb", "noun", "preposition"))
    verb, noun, preposition = (np.array(by_tag)[best] for by_tag in roles)
    pause = np.array([not form[:1].isalnum() for form in lattice.forms], bool)[lattice.rows]
    positions = [
        *(np.arange(len(best)) + offset for offset in OFFSETS),
        _nearest_before(verb, stop=pause),
        _nearest_after(verb, stop=pause),
        _nearest_before(preposition, stop=pause | verb | noun),
        _nearest_before(noun, stop=np.zeros_like(noun)),
        _nearest_after(noun, stop=pause | verb | preposition),
    ]
    lengths = np.diff(lattice.starts)
    start, end = np.repeat(lattice.starts[:-1], lengths), np.repeat(lattice.starts[1:], lengths)
    rows = np.append(lattice.rows, np.int32(len(lattice.forms)))
    return np.stack([rows[np.where((start <= at) & (at < end), at, -1)] for at in positions], 1)


def _nearest_before(wanted: NDArray[np.bool_], stop: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The position of the nearest wanted word, or -1 if a stop or nothing comes first."""
    last = np.maximum.accumulate(np.where(wanted | stop, np.arange(len(wanted)), -1))
    return np.append(-1, np.where(wanted[last], last, -1))[:-1]


def _nearest_after(wanted: NDArray[np.bool_], stop: NDArray[np.bool_]) -> NDArray[np.int64]:
    return len(wanted) - 1 - _nearest_before(wanted[::-1], stop[::-1])[::-1]


def _evidence(lattice: Lattice) -> Ints:
    """For each candidate, a few coarse codes for what the lexicon says of it."""
    found = lattice.candidates
    bands = len(_COUNT_BANDS) + 1
    total = np.searchsorted(_COUNT_BANDS, found.totals, "right")[:, None]
    seen = np.searchsorted(_COUNT_BANDS, found.seen, "right")
    prior, guess = (
        -np.log2(np.maximum(p, 1e-6)).astype(np.int32) for p in (found.priors, found.guesses)
    )
    rank = np.arange(MAX_CANDIDATES)
    listing = found.listed + found.listed.any(1, keepdims=True)
    codes = (
        (prior * bands + total) * 3 + listing,
        (guess * bands + seen) * 3 + listing,
        (rank * bands + total) * bands + seen,
    )
    return np.stack(codes, 2).astype(np.int32)
