"""The cloze test: hide one word's arc, and guess it from the rest of the annotated tree.

A parser must guess a whole tree, and so makes many mistakes of its own. These two models see the
word's dependents and its would-be siblings, and so notice an arc that does not fit in with them.
"""

from __future__ import annotations

import numpy as np

from rehang.audit.corpus import Ints, firsts, number
from rehang.audit.detectors.arcs import LIKELY_HEAD, Arcs
from rehang.audit.detectors.softmax import BITS, held_out_probabilities
from rehang.audit.detectors.surroundings import Shape, Surroundings

_BLOCK = 200_000

HEAD_TEMPLATES = """
    distance marks
    word.tag head.tag distance, word.fine_tag head.fine_tag side
    word.reduced_tag head.reduced_tag distance, word.feats head.feats word.tag head.tag side
    word.lemma head.lemma side, word.lemma head.tag distance, word.lemma head.label side
    word.fine_tag head.lemma side, word.fine_tag head.label distance
    word.tag head.tag head.label grandparent.tag side, word.tag head.tag marks marker.label side
    word.tag head.tag size distance
    marker.lemma word.tag head.lemma side, marker.lemma word.tag head.tag distance
    marker.lemma word.lemma head.tag side, marker.lemma word.tag head.label side
    marker.lemma head_marker.lemma word.tag head.tag
    marker.label same.fine_tag same.lemma word.tag distance
    marker.label child:-1.label word.fine_tag head.fine_tag side
    marker.label head_marker.label word.tag head.tag head.label side
    inner.label word.fine_tag head.tag side, inner.label marker.lemma word.tag head.lemma side
    inner.label word.lemma side, inner.fine_tag word.fine_tag head.tag distance
    outer.label word.fine_tag head.tag side
    outer.label inner.label marker.label word.tag head.tag side
    before.lower word.tag head.tag distance
    after.lower word.tag head.tag distance
    before.fine_tag word.fine_tag after.fine_tag distance
    head:-1.tag head.tag head:1.tag word.tag side
"""
LABEL_TEMPLATES = """
    distance
    word.tag side, word.tag head.tag side, word.tag head.tag distance marks
    word.fine_tag head.fine_tag side, word.reduced_tag head.tag side, word.feats word.tag side
    head.feats head.tag word.tag side
    word.lemma, word.lower word.tag side, word.lemma head.tag side
    head.lemma word.reduced_tag side
    word.lemma head.lemma side
    head.label word.tag side, head.label head.tag grandparent.tag word.tag
    size word.tag
    same.fine_tag same.lemma side
    marker.lemma word.tag head.tag, marker.lemma head.lemma, marker.label word.tag head.tag side
    head_marker.label head.tag word.tag side, head_marker.lemma word.tag side
    before.lower word.tag side
    after.lower word.tag side
    start.lower side
    before.fine_tag word.fine_tag after.fine_tag
    inner.label word.tag side
    outer.label word.tag side
    child*.label, child*.label head.tag side, child*.label child*.lemma
    sibling*.label head.tag word.tag side
"""


def guess_arcs(shape: Shape, words: Ints, also: tuple[Ints, Ints], folds: Ints, seed: int) -> Arcs:
    """Likely arcs of these words, and `also` these pairs of word and head. Sentences have folds."""
    corpus = shape.corpus
    given = np.r_[words, also[0]], np.r_[corpus.head[words], also[1]]
    possible = shape.possible_heads(words)
    word, head = np.r_[given[0], possible[0]], np.r_[given[1], possible[1]]
    rows = firsts(number(word, head))
    rows = rows[np.argsort(word[rows], kind="stable")]  # Each word's annotated head stays first.
    word, head, is_given = word[rows], head[rows], rows < len(given[0])

    starts = np.append(np.searchsorted(word, words), len(word))
    features = _features(shape, word, head, HEAD_TEMPLATES)
    probability = held_out_probabilities(
        features, starts, 1, np.zeros_like(words), folds[corpus.sentence[words]], seed
    )[:, 0]

    del features
    kept = is_given | (probability > LIKELY_HEAD)
    word, head = word[kept], head[kept]
    labels = held_out_probabilities(
        _features(shape, word, head, LABEL_TEMPLATES),
        np.arange(len(word) + 1),
        len(corpus.label_names),
        np.where(head == corpus.head[word], corpus.label[word], -1).astype(np.int64),
        folds[corpus.sentence[word]],
        seed,
    )
    return Arcs(word, head, probability[kept], labels)


def _features(shape: Shape, word: Ints, head: Ints, templates: str) -> Ints:
    """A block at a time, as the values that are hashed take far more room than the hashes."""
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(word), _BLOCK))
    seen = (Surroundings(shape, word[block], head[block]) for block in blocks)
    return np.concatenate([block.features(templates, BITS) for block in seen])
