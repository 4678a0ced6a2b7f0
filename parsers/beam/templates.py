"""The features of the search, as data. A template joins up to four atoms.

An atom is a measure of the state, or a place and a column of `encoding`, such as `s0.tag`. `s0` is
the top of the stack and `b0` the front of the buffer; `s0l` is the leftmost child of `s0`, `s0l2`
the next one, and `s0outside` the word before its subtree.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from rehang.parsers.beam.encoding import COLUMNS, Hashes
from rehang.parsers.feature_templates import parse_templates

PLACES = (
    *("s0", "s1", "s2", "b0", "b1", "b2"),
    *("s0l", "s0l2", "s0r", "s0r2", "s0first", "s0last", "s0before", "s0after", "s0outside"),
    *("s1l", "s1l2", "s1r", "s1r2", "s1first", "s1last", "s1before", "s1after", "s1outside"),
    *("s2l", "s2r"),
)
MEASURES = (
    *("none", "distance", "gap", "verbs", "marks", "agree", "agree_next", "agree_below", "held"),
    *("s0lefts", "s0rights", "s0valency", "s1lefts", "s1rights", "s1valency"),
)
ATOMS_PER_TEMPLATE = 4
SEED = ATOMS_PER_TEMPLATE

ARCS = """
# Single words
s0.form s0.pos, s0.lemma, s0.morph, s0.suffix s0.pos s0.shape, s0.lex, s0.tag, s0.kind
s1.form s1.pos, s1.lemma, s1.morph, s1.suffix s1.pos s1.shape, s1.lex, s1.tag, s1.kind
b0.form b0.pos, b0.morph, b0.lemma, b0.tag, b1.lex, s2.lex, s0l.lex, s0r.lex, s1l.lex, s1r.lex

# Pairs
s0.lemma s1.lemma, s0.lemma s1.tag, s0.tag s1.lemma, s0.tag s1.tag, s0.lex s1.lex, s0.pos s1.pos
s0.kind s1.kind, s0.morph s1.pos, s0.pos s1.morph, s0.shape s1.shape s0.pos s1.pos
s0.case s1.case, s0.case s1.pos, s0.pos s1.case, s0.pos b0.pos, s0.pos s0l.pos
s0.lemma b0.lemma, s0.lemma b0.tag, s0.tag b0.lemma, s0.kind b0.kind, s0.lex b0.lex

# Distance and agreement
distance, s0.tag s1.tag distance, s0.lemma distance, s1.lemma distance
s0.pos s1.pos distance agree, s0.tag s1.tag agree, s0.tag b0.tag agree_next
s0.pos s1.pos agree agree_below, s0.tag s1.tag verbs marks, s0.pos s1.pos gap b0.pos
held s0.pos b0.pos s1.pos, held distance

# Deeper in the stack and the buffer
s0.pos s1.pos b0.pos, s0.tag s1.tag b0.tag, s0.lex s1.pos b0.pos, s0.pos s1.lex b0.pos
s0.pos s1.pos b0.lex, s0.pos s1.pos s2.pos, s0.tag s1.tag s2.tag, s0.pos s1.pos s2.lex
s0.pos s1.pos s2.pos b0.pos, s0.kind s1.kind b0.kind, s0.tag b0.tag b1.tag
s0.pos b0.lex b1.pos, s0.pos b0.pos b1.lex, s0.pos s1.pos b0.pos b1.pos
s0.pos b0.pos b1.pos b2.pos, s0.tag s1.pos b0.ahead, s0.pos b0.lex b1.ahead
s0.pos s1.pos s2.pos s2l.lex, s0.pos s1.pos s2.pos s2r.lex

# Children
s0.pos s1.pos s0l.pos, s0.pos s1.pos s1l.pos, s0.pos s1.pos s1r.pos
s0.tag s1.tag s0l.lex, s0.tag s1.tag s0r.lex, s0.tag s1.tag s1l.lex, s0.tag s1.tag s1r.lex
s0.pos s1.lemma s0l.lemma, s0.lemma s1.pos s0l.lemma, s1.lemma s0l.lex, s2.lemma s0l.lex
s0.pos s1.lemma s1r.lex, s0.lemma s1.pos s1l.lex, s0.pos s1.pos s0l.lex s1l.lex
s0.pos s1.pos s0l.lex s1r.lex, s0.pos s1.pos s0l.lex s0l2.lex, s0.pos s1.pos s0r.pos s0r2.pos
s0.pos s1.pos s1l.pos s1l2.pos, s0.pos s1.pos s1r.tag s1r2.tag, s0.tag s0l.lex b0.lex
s0.tag s0r.lex b0.lex, s0.pos s1.pos s2.tag s0l.lex, s1.lemma s0r.lemma s0.lex
s0.lemma s0l.lex, s0l.lex s1.pos, s0l.lex s1l.lex, s0l2.lex s1.pos s0.pos, s0.kind s1.kind s0l.lex
s0.lex s1.tag s0r.tag s1r.tag, s0.lex s0r.tag s1.tag s2.tag, s0.kind s2.kind s0l.lex

# All children: the sets of their tags, and their numbers
s0.tag s0lefts s1.pos, s0.tag s0rights b0.pos, s1.tag s1lefts s0.pos, s1.tag s1rights s0.tag
s0.tag s0lefts s0rights, s0.lemma s0valency, s1.lemma s1valency, s0.tag s0lefts b0.tag
s0.pos s1.pos s0valency s1valency, s1.lemma s1rights s0.pos
s0.kind s0lefts, s0.pos s0lefts s1lefts, s0.pos s0lefts b0.ahead

# Neighbours in the sentence, and the edges of subtrees
s0.pos s1.pos s0before.pos s1after.pos, s0.pos s1.pos s0after.pos s1before.pos
s0.pos s1.pos s0first.lex s0last.lex, s0.pos s1.pos s1first.lex b0.lex
s0.pos s1.pos s0first.lex s1last.lex, s0.tag s1.tag s1outside.lex, s0last.lex b0.lex
"""

AMBIGUITY = """
s0.rivals s0.tag, s1.rivals s1.tag, b0.rivals, s0.rivals s1.tag, s0.tag s1.rivals
s0.rivals b0.tag, s0.tag b0.rivals, s0.rivals s1.rivals, s0.rivals b0.rivals
"""
"""These are added for weighted tags."""


class Templates(NamedTuple):
    """Templates in the shape that kernels read."""

    lookups: Hashes
    """The place and the column of each atom that is not a measure."""
    atoms: Hashes
    """For each template, its atoms (measures are numbered first), and the seed of its hash."""


@cache
def arc_templates(weighted: bool) -> Templates:
    templates = parse_templates(ARCS + AMBIGUITY if weighted else ARCS)
    names = list(dict.fromkeys([*MEASURES, *(atom for t in templates for atom in t.atoms)]))
    pairs = (name.split(".") for name in names[len(MEASURES) :])
    lookups = [(PLACES.index(place), COLUMNS.index(column)) for place, column in pairs]
    rows = [
        [*map(names.index, atoms), *[0] * (ATOMS_PER_TEMPLATE - len(atoms)), seed]
        for atoms, _, seed in templates
    ]
    return Templates(np.array(lookups, np.uint32), np.array(rows, np.uint32))
