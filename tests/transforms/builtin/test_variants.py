"""Constructions as real treebanks write them, beyond the plainest way."""

import pytest
from sketches import PRAGUE, SUD, UD, brackets, compose, tree

from rehang.treebank.scheme import load_scheme

UD1 = load_scheme("ud1")


def transformed(name, scheme, text):
    composition = compose(name, scheme)
    applied = composition.apply([tree(text)]).sentences
    assert list(composition.undo(applied)) == [tree(text)]
    return brackets(applied[0])


@pytest.mark.parametrize(
    ("scheme", "text"),
    [
        (PRAGUE, "7/C=/3/Atr ./Z:/1/AuxG patro/NN/0/ExD"),
        (PRAGUE, "7./C=/2/Atr patro/NN/0/ExD"),
        (PRAGUE, "XIV/C}/3/Atr ./Z:/1/AuxG sjezd/NN/0/ExD"),
        (PRAGUE, "1/C=/3/Atr_Co ./Z:/1/AuxG a/J^/6/Coord 2/C=/3/Atr_Co ./Z:/4/AuxG díl/NN/0/ExD"),
        (PRAGUE, "kolikáté/Cz/2/Atr patro/NN/0/ExD"),
        (UD, "7/NUM/3/nummod ./PUNCT/1/punct patro/NOUN/0/root"),
        (UD, "7./NUM/2/nummod Stock/NOUN/0/root"),
        (UD, "1987/NUM/2/nmod:att nyarán/NOUN/0/root"),
        (SUD, "7./NUM/2/det Stock/NOUN/0/root"),
    ],
)
def test_a_numeral_that_counts_nothing_stays(scheme, text):
    assert transformed("numeral-head", scheme, text) == brackets(tree(text))


@pytest.mark.parametrize(
    ("name", "scheme", "text", "result"),
    [
        ("numeral-head", PRAGUE, "7/C=/2/Atr patry/NN/0/ExD", "7(patry)"),
        ("numeral-head", PRAGUE, "7.5/C=/2/Atr metru/NN/0/ExD", "7.5(metru)"),
        ("numeral-head", UD, "hat/NUM/2/amod:att alma/NOUN/0/root", "hat(alma)"),
        ("numeral-dependent", PRAGUE, "sto/CzNS1/0/ExD oken/NNNP2/1/Atr", "oken(sto)"),
        ("numeral-dependent", PRAGUE, "oken/NNNP2/2/Atr 7/C=/0/ExD ./Z:/0/AuxK", "oken(7), ."),
        ("numeral-dependent", UD, "év/NOUN+Case=Gen/2/nmod:att fele/NUM/0/root", "fele(év)"),
        ("passive-auxiliary-head", UD, "was/AUX/2/aux:pass seen/VERB/0/root", "was(seen)"),
        ("passive-auxiliary-head", UD1, "was/AUX/2/auxpass seen/VERB/0/root", "was(seen)"),
        ("coordination-conjunction", UD1, "A/X/0/root or/X/1/cc B/X/1/conj", "or(A, B)"),
    ],
)
def test_variants_are_found(name, scheme, text, result):
    assert transformed(name, scheme, text) == result


INNER_LAST = "A/X/0/root or/X/3/cc B/X/1/conj:coord and/X/5/cc C/X/3/conj:coord@emb"
INNER_MIDDLE = INNER_LAST + " but/X/7/cc D/X/5/conj:coord"
INNER_FIRST = "A/X/0/root and/X/3/cc B/X/1/conj:coord@emb or/X/5/cc C/X/3/conj:coord"


@pytest.mark.parametrize(
    ("style", "text", "result"),
    [
        ("first", INNER_LAST, "A(B(or, C(and)))"),
        ("first", INNER_MIDDLE, "A(B(or, C(and)), D(but))"),
        ("first", INNER_FIRST, "A(B(and), C(or))"),
        ("conjunction", INNER_LAST, "or(A, and(B, C))"),
        ("conjunction", INNER_MIDDLE, "but(A, or, and(B, C), D)"),
        ("conjunction", INNER_FIRST, "or(and(A, B), C)"),
    ],
)
def test_embedded_coordinations_stay_nested(style, text, result):
    assert transformed(f"coordination-{style}", SUD, text) == result
