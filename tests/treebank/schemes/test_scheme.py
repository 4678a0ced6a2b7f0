import pickle
from pathlib import Path

import pytest

from rehang.transforms.catalogue import TRANSFORMS
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import NO_SCHEME, Scheme, load_scheme
from rehang.treebank.schemes.conditions import Condition, Selector
from rehang.treebank.schemes.detection import detect_scheme
from rehang.treebank.sentence import Reading, Sentence

PRAGUE, UD = load_scheme("prague"), load_scheme("ud")
SENTENCE = Sentence.of(
    ["Pro", "čaj", "."],
    lemmas=["pro-1", "čaj_^(nápoj)", "."],
    feats=["_", "Case=Acc|Number=Sing", "_"],
    heads=[0, 1, 0],
    labels=["AuxP", "ATR_CO", "punct:end"],
)


@pytest.mark.parametrize(
    ("table", "forms"),
    [
        ({"form": "pro"}, ["Pro"]),
        ({"form": "."}, ["."]),
        ({"form": "c\u030caj"}, ["čaj"]),
        ({"form": "/.../"}, ["Pro", "čaj"]),
        ({"lemma": ["pro", "čaj"]}, ["Pro", "čaj"]),
        ({"label": ["Atr", "punct", "Aux"]}, ["čaj", "."]),
        ({"feats": "Number=Sing"}, ["čaj"]),
        ({"feats": "Number"}, []),
        ({"form": "/.../", "not_label": "AuxP"}, ["čaj"]),
        ({"head": {"form": "pro"}}, ["čaj"]),
        ({"head": {"not_form": "x"}}, ["čaj"]),
        ({"form": ".", "head": {"form": "pro"}}, []),
    ],
)
def test_conditions(table, forms):
    picked = pickle.loads(pickle.dumps(Selector(table))).pick(SENTENCE)
    assert [form for form, yes in zip(SENTENCE.forms, picked, strict=True) if yes] == forms


def test_an_unparsed_word_has_no_head_to_test():
    assert not any(Selector({"head": {"form": "."}}).pick(SENTENCE.blind()))


def test_a_list_of_tables_needs_one_to_hold():
    assert Condition([{"form": "pro"}, {"form": "."}]).pick(SENTENCE) == [True, False, True]


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("Pred ATR_CO AuxK~co.g", "prague"),
        ("root nsubj obl:tmod", "ud"),
        ("root subj comp:obj@x", "sud"),
        ("ROOT SS ++", "talbanken05"),
    ],
)
def test_a_scheme_is_detected_aloud(labels, name, caplog):
    caplog.set_level("INFO", "rehang")
    assert detect_scheme([Sentence.of("abc", labels=labels.split())], "file").name == name
    assert f"scheme {name}" in caplog.text


def test_unknown_labels_get_no_scheme_but_a_recipe(caplog):
    assert detect_scheme([Sentence.of("ab", labels=["SBJ", "NMOD"])], "file") is NO_SCHEME
    assert "[words]" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("singel_root = true", "Did you mean 'single_root'"),
        ('single_root = "yes"', "must be a bool"),
        ('[style]\nadposition = "haed"', "Did you mean 'head'"),
        ('[words]\nnuon = { upos = "N" }', "Did you mean 'noun'"),
        ('[words]\nnoun = "N"', "A condition looks like"),
        ('[labels]\nattribute = "a b"', "no space"),
    ],
)
def test_a_bad_scheme_file_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(RehangError, match=rf"mine\.toml.*{message}"):
        load_scheme(tmp_path / "mine.toml")


def test_tags():
    czech = Reading("kost", "_", "NNFP2-----A----", "_")
    universal = Reading("kost", "NOUN", "_", "Animacy=Inan|Case=Gen|Number=Plur")
    assert (PRAGUE.reduced_tag(czech), UD.reduced_tag(universal)) == ("N2", "NOUN.Gen")
    assert PRAGUE.with_case(czech, "4") == czech._replace(xpos="NNFP4-----A----")
    assert UD.with_case(universal, "Acc").feats == "Animacy=Inan|Case=Acc|Number=Plur"
    assert PRAGUE.relation("ATR_CO") == "Atr"


def test_the_example_scheme_supports_nearly_the_whole_catalogue():
    scheme = load_scheme(Path(__file__).parents[3] / "examples" / "scheme.toml")
    lacking = {name: one.lacks(scheme) for name, one in TRANSFORMS.items() if one.lacks(scheme)}
    assert lacking == {
        "etc-coordination": ["words.etc"],
        "numeral-case-transfer": ["words.genitive"],
    }
    assert pickle.loads(pickle.dumps(scheme)) == scheme == Scheme(scheme.source)
