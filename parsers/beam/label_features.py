"""What the labeller sees of each word and of its place in the tree."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.beam.encoding import COLUMNS, NOBODY, Hashes, Indices, WordTable
from rehang.parsers.beam.vectors import MULTIPLIER
from rehang.parsers.feature_templates import hash_templates, parse_templates

Places = dict[str, NDArray[np.intp]]

TEMPLATES = parse_templates("""
word.form, word.lemma, word.morph, word.tag side, word.suffix, word.shape, word.kind
head.lemma, head.morph, head.tag, head.kind, head.suffix, distance, agree
word.case, word.inflection, head.inflection, word.pos, head.pos
word.tag head.tag side, word.lemma head.pos side, word.tag head.lemma, word.lemma head.lemma
grand.lex, grand.lemma, grand.kind, great.tag, head_side, grand.lemma head.lex word.tag
before.lex, after.lex, previous.lex, next.lex, previous.tag, next.tag, previous2.tag, next2.tag
child1.lex head.lemma, child1.tag, last.tag, child1.lemma, last.lemma, sibling1.lex, youngest.lex
""")
BAGS = parse_templates("""
child1.lex child2.lex child3.lex child4.lex last.lex last2.lex
sibling2.lex sibling3.lex sibling4.lex
""")
"""The atoms of a bag share their vectors: what counts is which words are there, not where."""
_FEATURES = TEMPLATES + [bag._replace(atoms=[atom]) for bag in BAGS for atom in bag.atoms]

_ROUTES = parse_templates("""
head word parent, grand head parent, great grand parent
previous word preceding, previous2 previous preceding, next word following, next2 next following
child1 word first, child2 child1 following, child3 child2 following, child4 child3 following
last word last, last2 last preceding, youngest head last, sibling1 head first
sibling2 sibling1 following, sibling3 sibling2 following, sibling4 sibling3 following
""")
"""A place, the place that it is reached from, and the link: to a head, a sibling or a child."""
_FARTHEST = 6
BATCH_WORDS = 4096
"""Few enough that a batch's features stay in the processor's cache."""


def batches(text: WordTable) -> Iterator[slice]:
    """Runs of whole sentences, as slices of their words."""
    ends = np.cumsum(text.lengths)
    wanted = np.arange(BATCH_WORDS, len(text.rows), BATCH_WORDS)
    bounds = {0, *ends[ends.searchsorted(wanted)].tolist(), len(text.rows)}
    return (slice(start, end) for start, end in pairwise(sorted(bounds)))


def label_features(text: WordTable, heads: Indices, batch: slice) -> Hashes:
    """Hashes by view, feature and word."""
    places = _places(text.rows[batch].astype(np.intp), heads)
    hashes = np.empty((len(text.views), len(_FEATURES), len(places["word"])), np.uint32)
    for view, rows in zip(text.views, hashes, strict=True):
        hash_templates(_FEATURES, _atoms(view, places), _mix, rows)
    return hashes


def _places(rows: NDArray[np.intp], heads: Indices) -> Places:
    # The links are as long as the batch, so they number its rows anew, and keep NOBODY.
    shift = rows[0] - (NOBODY + 2)
    word, head = rows - shift, heads[rows] - shift
    parent, following, preceding, first, last = np.full((5, word[-1] + 1), NOBODY, np.intp)
    parent[word] = head
    by_head = word[np.argsort(head, kind="stable")]
    elder, younger = by_head[:-1], by_head[1:]
    siblings = parent[elder] == parent[younger]
    following[elder[siblings]], preceding[younger[siblings]] = younger[siblings], elder[siblings]
    eldest, youngest = word[preceding[word] == NOBODY], word[following[word] == NOBODY]
    first[parent[eldest]], last[parent[youngest]] = eldest, youngest
    links = {
        "parent": parent,
        "following": following,
        "preceding": preceding,
        "first": first,
        "last": last,
    }
    places = {"word": word, "before": word - 1, "after": word + 1}
    for (name, origin, link), _, _ in _ROUTES:
        places[name] = links[link].take(places[origin])
    old_rows = np.arange(shift, rows[-1] + 2)
    old_rows[NOBODY] = NOBODY
    return {name: old_rows.take(place) for name, place in places.items()}


def _atoms(table: Hashes, places: Places) -> Callable[[str], Hashes]:
    cells = {name: table.take(place, axis=0) for name, place in places.items()}
    offset = places["head"] - places["word"]
    these, those = (
        cells[x][:, COLUMNS.index("inflection")].copy().view(np.uint8) for x in ("word", "head")
    )
    agree = np.where((these == 0) | (those == 0), 0, 1 + (these == those)).astype(np.uint8)
    measures = {
        "side": offset > 0,
        "head_side": places["grand"] > places["head"],
        "distance": np.clip(offset, -_FARTHEST, _FARTHEST),
        "agree": agree.view(np.uint32),
    }

    def values(atom: str) -> Hashes:
        place, _, column = atom.partition(".")
        found = cells[place][:, COLUMNS.index(column)] if column else measures[atom]
        return np.asarray(found, np.uint32)

    return values


def _mix(hashes: Hashes, values: Hashes) -> None:
    hashes ^= values
    hashes *= MULTIPLIER
