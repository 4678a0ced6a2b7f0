"""What the labeller sees of each word's place in its tree."""

from functools import cache

import numpy as np

from rehang.parsers.beam.templates import seed, split
from rehang.parsers.beam.vectors import MULTIPLIER
from rehang.parsers.beam.words import COLUMNS, NOBODY, TRAITS, Hashes, Indices, Words

LABELS = """
word.form, word.lemma, word.morph, word.tag side, word.suffix, word.shape, word.kind
head.lemma, head.morph, head.tag, head.kind, head.suffix, distance, agree
word.tag head.tag side, word.lemma head.pos side, word.tag head.lemma, word.lemma head.lemma
grand.lex, grand.lemma, grand.kind, great.tag, head_side, grand.lemma head.lex word.tag
before.lex, after.lex, previous.lex, next.lex, previous.tag, next.tag, previous2.tag, next2.tag
child1.lex head.lemma, child1.tag, last.tag, child1.lemma, last.lemma, sibling1.lex, lastsibling.lex
"""
BAGS = {
    "children": [
        f"{place}.lex" for place in ("child1", "child2", "child3", "child4", "last", "last2")
    ],
    "siblings": [f"{place}.lex" for place in ("sibling2", "sibling3", "sibling4")],
    "traits": [f"word.{trait}" for trait in TRAITS],
    "head traits": [f"head.{trait}" for trait in TRAITS],
}


def _places(text: Words, heads: Indices):
    word = text.rows.astype(np.intp)
    head = heads[word].astype(np.intp)
    by_head = word[np.argsort(head, kind="stable")]
    same = heads[by_head[1:]] == heads[by_head[:-1]]
    following, preceding, first, last = np.full((4, len(heads)), NOBODY, np.intp)
    following[by_head[:-1][same]] = by_head[1:][same]
    preceding[by_head[1:][same]] = by_head[:-1][same]
    eldest, youngest = word[preceding[word] == NOBODY], word[following[word] == NOBODY]
    first[heads[eldest]], last[heads[youngest]] = eldest, youngest
    places = {"word": word, "head": head, "before": word - 1, "after": word + 1}
    for name, link, origin in (
        ("grand", heads, "head"),
        ("great", heads, "grand"),
        ("previous", preceding, "word"),
        ("previous2", preceding, "previous"),
        ("next", following, "word"),
        ("next2", following, "next"),
        ("child1", first, "word"),
        ("child2", following, "child1"),
        ("child3", following, "child2"),
        ("child4", following, "child3"),
        ("last", last, "word"),
        ("last2", preceding, "last"),
        ("sibling1", first, "head"),
        ("sibling2", following, "sibling1"),
        ("sibling3", following, "sibling2"),
        ("sibling4", following, "sibling3"),
        ("lastsibling", last, "head"),
    ):
        places[name] = link.take(places[origin])
    return places


def label_features(text: Words, heads: Indices) -> Hashes:
    """A row of hashes for each word. 0 stands for no feature."""
    places = _places(text, heads)
    columns = dict(zip(COLUMNS, np.ascontiguousarray(text.table.T), strict=True))
    offset = places["head"] - places["word"]
    these, those = (columns["inflection"][places[p]].view(np.uint8) for p in ("word", "head"))
    measures = {
        "side": offset > 0,
        "head_side": places["grand"] > places["head"],
        "distance": np.clip(offset, -6, 6),
        "agree": (((these != 0) & (those != 0)) * (1 + (these == those)))
        .astype(np.uint8)
        .view(np.uint32),
    }

    @cache
    def atom(name: str) -> Hashes:
        if name in measures:
            return measures[name].astype(np.uint32)
        place, column = name.split(".")
        return columns[column].take(places[place])

    features = []
    for template in split(LABELS):
        mixed = np.uint32(seed(template))
        for name in template:
            mixed = (mixed ^ atom(name)) * np.uint32(MULTIPLIER)
        features.append(mixed)
    for bag, names in BAGS.items():
        features += [atom(name) * np.uint32(seed([bag]) | 1) for name in names]
    return np.ascontiguousarray(np.array(features).T)
