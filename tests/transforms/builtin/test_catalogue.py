"""Each transform against the trees of its source, drawn by hand."""

import pickle
from dataclasses import replace

import pytest
from sketches import PRAGUE, SUD, TALBANKEN, UD, brackets, compose, tree

from rehang.transforms.catalogue import TRANSFORMS, resolve
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import NO_SCHEME
from rehang.treebank.sentence import Reading

RNR = "na/R/3/AuxP rozdíl/N/3/AuxP od/R/0/AuxP Martina/N/3/Adv"
RNR_PDTC = "na/R/3/AuxY rozdíl/N/3/AuxY od/R/0/AuxP Martina/N/3/Adv"
RN = "v/R/2/AuxP rámci/N/0/AuxP hry/N/2/Adv"
RNR_UD = "na/ADP/4/case rozdíl/NOUN/1/fixed od/ADP/1/fixed Martina/PROPN/0/root"
FIVE = "pro/R---4/0/AuxP asi/T/3/AuxZ pět/Cn--4/1/Adv koblih/N---2/3/Atr"
THREE = "tři/Cl--4/2/Atr koblihy/N---4/0/Obj"
BANK = "Bank_,t/N/3/Atr of_,t/R/3/Atr America_,t/N/0/Sb padá/V/3/Atr"
STATE = "hrad/N/2/Sb byl/Vp/0/Pred vystavěn/Vs/2/Pnom"
ACTION = "hrad/N/3/Sb byl/Vp/3/AuxV vystavěn/Vs/0/Pred"
STATE_UD = "it/PRON/3/nsubj is/AUX/3/cop built/ADJ+Voice=Pass/0/root"
LIST = "my/P/5/Atr A/N/5/Sb_Co ;/Z/5/AuxX B/N/5/Sb_Co and/J/0/Coord C/N/5/Sb_Co"
LIST_UD = "A/NOUN/0/root ;/PUNCT/3/punct B/NOUN/1/conj and/CCONJ/5/cc C/NOUN/1/conj"
LIST_SUD = "A/NOUN/0/root B/NOUN/1/conj:coord and/CCONJ/4/cc C/NOUN/2/conj:coord"
LEFT_NESTED = "A/N/2/Sb_Co and/J/4/Coord_Co B/N/2/Sb_Co or/J/0/Coord C/N/4/Sb_Co"
RIGHT_NESTED = "A/N/2/Sb_Co or/J/0/Coord B/N/4/Sb_Co and/J/2/Coord_Co C/N/4/Sb_Co"
UNDER_PREPOSITIONS = "in/R/3/AuxP A/N/1/Adv_Co and/J/0/Coord on/R/3/AuxP B/N/4/Adv_Co"
NAME = "Karel/PROPN/0/root Hynek/PROPN/1/flat Mácha/PROPN/1/flat"
CLAUSE = "if/SCONJ/5/mark she/PRON/5/nsubj has/AUX/5/aux been/AUX/5/aux seen/VERB/0/root"

SHAPES = [
    ("compound-preposition-flat", PRAGUE, RNR, "na(rozdíl, od, Martina)"),
    ("compound-preposition-flat", UD, RNR_UD, "Martina(na, rozdíl, od)"),
    ("numeral-dependent", PRAGUE, FIVE, "pro(koblih(pět(asi)))"),
    ("numeral-case-transfer", PRAGUE, FIVE, "pro(koblih(pět(asi)))"),
    ("numeral-head", PRAGUE, THREE, "tři(koblihy)"),
    ("numeral-head", PRAGUE, "pátá/Cr--1/2/Atr kobliha/N---1/0/Sb", "kobliha(pátá)"),
    ("numeral-head", UD, "for/ADP/3/case 5/NUM/3/nummod cakes/NOUN/0/root", "5(for, cakes)"),
    ("foreign-chain", PRAGUE, BANK, "Bank_,t(of_,t(America_,t), padá)"),
    ("foreign-first", PRAGUE, BANK, "Bank_,t(of_,t, America_,t, padá)"),
    ("foreign-last", UD, "de/X/0/root facto/X/1/flat:foreign", "facto(de)"),
    ("flat-chain", UD, NAME, "Karel(Hynek(Mácha))"),
    ("flat-last", UD, NAME, "Mácha(Karel, Hynek)"),
    ("flat-first", PRAGUE, "Karel/N/2/Atr Čapek/N/0/Sb", "Karel(Čapek)"),
    ("passive-auxiliary-head", UD, STATE_UD, "is(it, built)"),
    ("coordination-chain", PRAGUE, LIST, "A(my, B(;, and(C)))"),
    ("coordination-first", PRAGUE, LIST, "A(my, B(;), C(and))"),
    ("coordination-last", PRAGUE, LIST, "C(my, A, B(;), and)"),
    ("shared-modifiers", PRAGUE, LIST, "and(A(my), ;, B, C)"),
    ("coordination-chain", PRAGUE, LEFT_NESTED, "A(and(B), or(C))"),
    ("coordination-chain", PRAGUE, RIGHT_NESTED, "A(or(B(and(C))))"),
    ("coordination-first", PRAGUE, RIGHT_NESTED, "A(B(or, C(and)))"),
    ("coordination-chain", PRAGUE, UNDER_PREPOSITIONS, "in(A, and(on(B)))"),
    ("coordination-chain", PRAGUE, "But/J/0/Coord no/T/1/ExD_Co", "no(But)"),
    ("coordination-chain", UD, LIST_UD, "A(B(;, C(and)))"),
    ("coordination-last", UD, LIST_UD, "C(A, B(;), and)"),
    ("coordination-conjunction", UD, LIST_UD, "and(A, ;, B, C)"),
    ("coordination-first", SUD, LIST_SUD, "A(B, C(and))"),
    ("adposition-head", UD, "from/ADP/3/case under/ADP/3/case it/PRON/0/root", "from(under(it))"),
    ("adposition-dependent", TALBANKEN, "på/PR/0/RA ön/NN/1/PA", "ön(på)"),
    ("subordinator-head", UD, CLAUSE, "if(seen(she, has, been))"),
    ("subordinator-dependent", PRAGUE, ";/Z/2/AuxX že/J/0/AuxC spí/V/2/Obj", "spí(;, že)"),
    ("auxiliary-head", UD, CLAUSE, "has(if, she, been(seen))"),
    ("auxiliary-dependent", SUD, "il/PRON/2/subj a/AUX/0/root lu/VERB/2/comp:aux", "lu(il, a)"),
    ("copula-head", UD, STATE_UD, "is(it, built)"),
    ("copula-dependent", PRAGUE, STATE, "vystavěn(hrad, byl)"),
    ("punctuation", PRAGUE, "A/V/0/Pred ;/Z/1/AuxX B/V/1/Obj ./Z/0/AuxK", "A(B(;), .)"),
    ("projective", NO_SCHEME, "A/_/2/x B/_/0/x C/_/1/x", "B(A, C)"),
]
LABELLED = [
    ("compound-preposition-chain", PRAGUE, RNR, "na:AuxP(rozdíl:Adv(od:AuxP(Martina:Atr)))"),
    ("compound-preposition-chain", PRAGUE, RNR_PDTC, "na:AuxP(rozdíl:Adv(od:AuxP(Martina:Atr)))"),
    ("compound-preposition-chain", PRAGUE, RN, "v:AuxP(rámci:Adv(hry:Atr))"),
    ("compound-preposition-chain", UD, RNR_UD, "rozdíl:root(na:case, Martina:nmod(od:case))"),
    ("passive-participle-head", PRAGUE, STATE, "vystavěn:Pred(hrad:Sb, byl:AuxV)"),
    ("passive-participle-head", UD, STATE_UD, "built:root(it:nsubj, is:aux:pass)"),
    ("passive-auxiliary-head", PRAGUE, ACTION, "byl:Pred(hrad:Sb, vystavěn:Pnom)"),
    ("adposition-dependent", PRAGUE, "v/R/0/AuxP lese/N/1/Adv", "lese:Adv(v:AuxP)"),
    (
        "etc-coordination",
        PRAGUE,
        "A/N/2/Sb_Co ;/Z/0/Coord B/N/2/Sb_Co atd/D/2/AuxY",
        "atd:Coord(A:Sb_Co, ;:AuxX, B:Sb_Co)",
    ),
    (
        "etc-coordination",
        UD,
        "A/NOUN/0/root B/NOUN/1/conj etc/X/2/advmod",
        "A:root(B:conj, etc:conj)",
    ),
]


@pytest.mark.parametrize(("name", "scheme", "text", "expected"), SHAPES + LABELLED)
def test_a_transform_gives_the_tree_of_its_source(name, scheme, text, expected):
    composition, sentence = compose(name, scheme), tree(text)
    applied = composition.apply([sentence])
    assert brackets(applied.sentences[0], labels=":" in expected) == expected
    assert composition.undo(applied.sentences) == [sentence]


@pytest.mark.parametrize(
    ("name", "text"), [(case[0], case[2]) for case in SHAPES + LABELLED if case[1] is PRAGUE]
)
def test_prague_labels_in_capitals_give_the_same_result(name, text):
    composition, clean = compose(name, PRAGUE), tree(text)
    loud = clean.with_tree(clean.heads, map(str.upper, clean.labels))
    one, other = composition.apply([clean, loud]).sentences
    assert one.heads == other.heads
    assert [label.lower() for label in one.labels] == [label.lower() for label in other.labels]
    assert composition.undo([other]) == [loud]


def test_a_tree_in_the_wanted_style_is_no_instance():
    applied = compose("numeral-dependent+coordination-conjunction", PRAGUE).apply(
        [tree(THREE), tree(LIST)]
    )
    assert [tally.instances for tally in applied.tallies] == [0, 0]
    assert applied.changed == []


def test_a_chain_with_no_conjunction_is_headed_by_its_last_separator():
    parsed = tree("A/N/0/Sb_Co ;/Z/3/AuxX~co.s B/N/1/Sb_Co~co.g")
    assert brackets(*compose("coordination-chain", PRAGUE).undo([parsed])) == ";(A, B)"


def test_case_transfer_reads_words_and_tags_alone():
    words = tree("s/R---7/0/x 5/C=/0/x malých/A---2/0/x koblih/N---2/0/x babičky/N---2/0/x")
    (prepared,) = compose("numeral-case-transfer", PRAGUE).prepare([words.blind()])
    assert prepared.xpos == prepared.upos == ("R---7", "C=", "A---7", "N---7", "N---2")


def test_case_transfer_treats_weighted_readings_alike():
    words = tree("pět/NUM+Case=Acc/0/x kostí/NOUN+Case=Gen|Number=Plur/0/x")
    weights = {"Ins": 0.25, "Gen": 0.5, "Acc": 0.25}
    noun = tuple(Reading("kost", "NOUN", "_", f"Case={case}", w) for case, w in weights.items())
    words = replace(words, readings=((Reading("pět", "NUM", "_", "Case=Acc"),), noun))
    (prepared,) = compose("numeral-case-transfer", UD).prepare([words])
    assert prepared.feats[1] == "Case=Acc|Number=Plur"
    assert [one[3:] for one in prepared.readings[1]] == [("Case=Acc", 0.75), ("Case=Ins", 0.25)]


def test_the_foreign_tag_never_comes_from_a_gold_label():
    sentence = tree("de/ADP+Foreign=Yes/0/root facto/NOUN/1/flat:foreign")
    composition = compose("foreign-tag", UD)
    (prepared,) = composition.prepare([sentence])
    assert prepared.upos == ("FOREIGN", "NOUN")
    assert (prepared.heads, prepared.labels) == (sentence.heads, sentence.labels)
    assert composition.apply([sentence]).tallies == (("foreign-tag", 1, 1),)


def test_the_placebo_only_reorders():
    sentences = [tree(f"w{number}/X/0/root") for number in range(20)]
    placebo = compose("placebo", UD)
    assert placebo.apply(sentences) == (sentences, (("placebo", 20, 20),), [])
    assert sentences != placebo.order(sentences, 1) != placebo.order(sentences, 2)
    assert placebo.order(sentences, 1) == placebo.order(sentences, 1)
    assert set(placebo.order(sentences, 1)) == set(sentences)
    assert compose("projective", UD).order(sentences, 1) == sentences


def test_transforms_and_compositions_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(TRANSFORMS)) == TRANSFORMS
    composition = pickle.loads(pickle.dumps(compose("numeral-head", PRAGUE)))
    assert composition.apply([tree(THREE)]).changed == [0]
    assert len(set(map(repr, TRANSFORMS.values()))) == len(TRANSFORMS)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(RehangError, match="Did you mean 'numeral-head'"):
        resolve(["projective+numeral-haed"], UD)


def test_a_scheme_is_told_what_it_lacks():
    with pytest.raises(RehangError, match=r"needs words\.foreign, and the scheme talbanken05"):
        resolve(["foreign-chain"], TALBANKEN)
    fit = [name for name, transform in TRANSFORMS.items() if transform.supports(NO_SCHEME)]
    assert fit == ["projective", "placebo"]
