"""The same Prague tree under each tagset, and schemes that do not fit."""

from dataclasses import replace

import pytest

import rehang
from rehang.harness.evaluation.constructions import pick_constructions
from rehang.transforms.catalogue import resolve
from rehang.treebank.arrays import Words
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import BUILT_IN, Scheme, load_scheme
from rehang.treebank.schemes.detection import detect_scheme, fit_scheme
from rehang.treebank.sentence import Reading, Sentence
from rehang.treebank.treebank import Treebank

FORMS = ["Eva", "spala", "u", "5", "oken", "."]
HEADS = [2, 0, 2, 3, 4, 0]
LABELS = ["Sb", "Pred", "AuxP", "Adv", "Atr", "AuxK"]
TAGS = {
    "prague": "_ NNFS1-----A---- _, _ VpQW---XR-AA--- _, _ RR--2---------- _, "
    "_ C=------------- _, _ NNNP2-----A---- _, _ Z:------------- _",
    "prague-conll": "N N Cas=1, V p Ten=R, R R Cas=2, C = _, N N Num=P|Cas=2, Z : _",
    "prague-conll2009": "_ N SubPOS=N|Cas=1, _ V SubPOS=p, _ R SubPOS=R|Cas=2, _ C SubPOS==, "
    "_ N SubPOS=N|Cas=2, _ Z SubPOS=:",
    "prague-upos": "PROPN _ Case=Nom, VERB _ _, ADP _ _, NUM _ _, NOUN _ Case=Gen, PUNCT _ _",
    "padt": "_ Z--------- _, _ VP-A-3FS-- _, _ P--------- _, _ Q--------- _, _ N------P2I _, "
    "_ G--------- _",
    "padt-conll": "Z Z- _, V VP Voice=A, P P- _, Q Q- _, N N- Case=2, G G- _",
    "perseus": "_ n-s---fn- _, _ v3siia--- _, _ r-------- _, _ m-------- _, _ n-p---fg- _, "
    "_ u-------- _",
}
UNKNOWN_TAGS = "_ sub _, _ fin _, _ adp _, _ dig _, _ sub _, _ int _"
NO_TAGS = ", ".join(["_ _ _"] * 6)
VARIANTS = pytest.mark.parametrize("name", TAGS)


def tagged(tags):
    upos, xpos, feats = zip(*(tag.split() for tag in tags.split(", ")), strict=True)
    return Sentence.of(FORMS, upos=upos, xpos=xpos, feats=feats, heads=HEADS, labels=LABELS)


def readings(sentence):
    return list(map(Reading, sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats))


def plays(scheme, role, reading):
    word = Sentence.of("x", upos=[reading.upos], xpos=[reading.xpos], feats=[reading.feats])
    return scheme.pick(role, word)[0]


def constructions(sentence, scheme):
    found = pick_constructions(Words([sentence], scheme))
    return {name: [sentence.forms[word] for word in words] for name, words in found.items()}


@VARIANTS
@pytest.mark.parametrize("copies", [1, 30])
def test_each_tagset_is_detected_and_gives_the_same_constructions(name, copies):
    sentence = tagged(TAGS[name])
    scheme = detect_scheme([sentence] * copies, "file")
    assert scheme == load_scheme(name)
    found = constructions(sentence, scheme)
    kinds = ("prepositions", "numerals", "under-numerals", "punctuation")
    assert [found[kind] for kind in kinds] == [["u"], ["5"], ["oken"], ["."]]


@VARIANTS
def test_edited_tags_still_read_in_their_scheme(name):
    scheme = load_scheme(name)
    _, verb, _, _, noun, _ = readings(tagged(TAGS[name]))
    assert plays(scheme, "genitive", noun)
    assert scheme.case(scheme.with_case(noun, "4")) == "4"
    assert not plays(scheme, "genitive", scheme.with_case(noun, "4"))
    assert not plays(scheme, "noun", scheme.as_foreign(noun))
    for role, reading in (("noun", noun), ("genitive", noun), ("verb", verb)):
        reduced = scheme.tags.reduced(reading)
        assert plays(scheme, role, reduced)
        assert scheme.reduced_tag(reduced) == scheme.reduced_tag(reading)
        assert scheme.tags.reduced(reduced) == reduced


def test_a_latin_participle_in_the_nominative_is_no_infinitive():
    tags = (Reading("_", "_", tag, "_") for tag in ("v-srppmn-", "v--pna---"))
    assert list(map(load_scheme("perseus").reduced_tag, tags)) == ["v.n", "vn"]


def test_unknown_tags_under_known_labels_are_refused():
    with pytest.raises(RehangError, match=r"30 .*AuxP; tagged.*adp.*finds none.*extends"):
        detect_scheme([tagged(UNKNOWN_TAGS)] * 30, "file")


@pytest.mark.parametrize("name", sorted(TAGS.keys() - {"prague"}))
def test_a_given_scheme_that_does_not_fit_names_the_one_that_does(name):
    with pytest.raises(RehangError, match=f"--scheme {name},"):
        fit_scheme(load_scheme("prague"), [tagged(TAGS[name])] * 30, "file")


def test_version_2_of_ud_is_refused_for_version_1():
    sentence = Sentence.of("ab", upos=["VERB", "NOUN"], heads=[0, 1], labels=["root", "dobj"])
    with pytest.raises(RehangError, match=r"dobj.*--scheme ud1"):
        fit_scheme(load_scheme("ud"), [sentence] * 30, "file")


def test_a_users_scheme_is_checked_too(tmp_path):
    path, latin = tmp_path / "mine.toml", [tagged(TAGS["perseus"])] * 30
    path.write_text('[words]\nadposition = { label = "AuxP" }\npreposition = { xpos = "R" }')
    with pytest.raises(RehangError, match=r"words\.preposition finds none"):
        fit_scheme(load_scheme(path), latin, "file")
    path.write_text('positional_tags = true\n[words]\nnoun = { xpos = "/n.*/" }')
    with pytest.raises(RehangError, match=r"v3siia---.*tags\.case"):
        fit_scheme(load_scheme(path), latin, "file")


@pytest.mark.parametrize(("tags", "copies"), [(NO_TAGS, 30), (NO_TAGS, 1), (UNKNOWN_TAGS, 1)])
def test_without_readable_tags_labels_still_serve_and_the_rest_is_refused(tags, copies, caplog):
    scheme = detect_scheme([tagged(tags)] * copies, "file")
    assert "cannot be found: noun, verb, numeral" in caplog.text
    found = constructions(tagged(tags), scheme)
    assert found["prepositions"] == ["u"]
    assert not found.keys() & {"numerals", "compound-rn"}
    assert resolve(["coordination-chain"], scheme)
    with pytest.raises(RehangError, match=r"numeral-head needs words\.numeral.* tags"):
        resolve(["numeral-head"], scheme)


@pytest.mark.parametrize("tags", [NO_TAGS, UNKNOWN_TAGS])
def test_a_systems_output_is_scored_whatever_its_tags(tags, tmp_path):
    rehang.write([tagged(TAGS["prague"])] * 30, tmp_path / "gold.conllu")
    system = replace(tagged(tags), heads=(2, 0, 2, 3, 4, 2))
    rehang.write(Treebank((system,) * 30), tmp_path / "system.conllu")
    scores = rehang.score(tmp_path / "gold.conllu", tmp_path / "system.conllu")
    assert "83.3" in str(scores)


def test_members_marked_m_are_conjuncts_only_in_coordinations():
    sentence = Sentence.of(
        ["a", "and", "in", "b", "c", ",", "d"],
        heads=[2, 0, 2, 3, 6, 0, 6],
        labels=["Adv_M", "Coord", "AuxP", "Adv_M", "Sb_M", "Apos", "Sb_M"],
    )
    assert constructions(sentence, load_scheme("prague"))["coordination"] == ["a", "and", "b"]


@pytest.mark.parametrize("name", ["ud", "ud1"])
def test_the_labels_of_ud_version_1(name):
    sentence = Sentence.of(
        ["Jo", "Li", "was", "sent", "out", "of", "town"],
        heads=[4, 1, 4, 0, 7, 5, 4],
        labels=["nsubjpass", "name", "auxpass", "root", "case", "mwe", "nmod"],
    )
    assert detect_scheme([sentence], "file").name == "ud1"
    found = constructions(sentence, load_scheme(name))
    kinds = ("flat", "compound-prepositions", "passives")
    assert [found[kind] for kind in kinds] == [["Li"], ["out", "of"], ["was", "sent"]]


def test_an_extension_is_stored_whole(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'extends = "ud"\nwithout = ["words.flat"]\nrelations = ["gmod"]\n'
        '[words]\nnoun = { xpos = "NN" }'
    )
    scheme, ud = load_scheme(tmp_path / "mine.toml"), load_scheme("ud")
    assert not scheme.source.keys() & {"extends", "without"}
    assert (scheme.name, scheme.style, Scheme(scheme.source)) == ("mine", ud.style, scheme)
    assert scheme.words.keys() == ud.words.keys() - {"flat"}
    assert scheme.source["words"]["noun"] == {"xpos": "NN"} != ud.source["words"]["noun"]
    assert scheme.lists("gmod") and scheme.lists("obl")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"extends": "praque"}, "Did you mean 'prague'"),
        ({"extends": "ud", "without": ["words.flta"]}, "Did you mean 'words.flat'"),
        ({"without": ["words.flat"]}, "extends"),
        ({"relations": [1]}, "list of texts"),
        ({"tags": {"case": 8}}, "positional_tags = true"),
        ({"extends": "prague", "tags": {"case": "Cas"}}, "a place in the tag"),
    ],
)
def test_a_bad_extension_is_refused(table, message):
    with pytest.raises(RehangError, match=message):
        Scheme({"name": "mine", **table})


def test_zemans_transforms_run_on_every_prague_style_scheme():
    names = "compound-preposition-chain numeral-case-transfer foreign-tag passive-auxiliary-head"
    for name in BUILT_IN[: BUILT_IN.index("ud")]:
        assert len(resolve([*names.split(), "etc-coordination"], load_scheme(name))) == 5
