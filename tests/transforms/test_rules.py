"""Rules and roles that read MISC, and groups in a new label."""

import pickle
from dataclasses import replace

import pytest
from sketches import UD, compose, tree
from support import TagPairModel, TagPairParser

import rehang
from rehang.harness.pipeline import Recipe
from rehang.harness.store.fingerprint import data_digest
from rehang.harness.study.probing import probe
from rehang.harness.study.systems import Variant
from rehang.transforms.tags.source import tag_source
from rehang.treebank.scheme import Scheme
from rehang.treebank.treebank import Treebank

PLAIN = tree("go/VERB/0/root ,/X/1/dep home/NOUN/1/obl:goal now/ADV/1/advmod")
SENTENCE = replace(PLAIN, misc=("_", "Mark=Yes", "Role=goal", "_"))
RULE = {"misc": "Role=goal", "edit": "swap"}


def with_role(role):
    return Scheme(UD.source | {"words": UD.source["words"] | {role: {"misc": "Mark=Yes"}}})


@pytest.mark.parametrize("inverse", ["marks", "learned"])
@pytest.mark.parametrize("tags", ["gold", "tagger"])
def test_a_rule_reads_misc_and_the_parser_does_not(inverse, tags, monkeypatch):
    seen = []
    for owner, name in ((TagPairParser, "train"), (TagPairModel, "parse")):

        def spy(self, sentences, *rest, method=getattr(owner, name)):  # noqa: B008
            seen.append({cell for sentence in sentences for cell in sentence.misc})
            return method(self, sentences, *rest)

        monkeypatch.setattr(owner, name, spy)
    transforms = compose("x", UD, x=RULE).transforms
    assert probe(Variant("x", transforms), [SENTENCE], UD).effective == transforms
    recipe = Recipe(TagPairParser(), tag_source(tags), transforms, inverse)
    pipeline = recipe.fit(Treebank((SENTENCE,) * 10, UD), 0)
    pipeline.run([SENTENCE])
    assert (pipeline.tallies, seen) == ((("x", 10, 10),), [{"_"}, {"_"}])


def test_stored_cells_depend_on_misc():
    assert data_digest([SENTENCE]) != data_digest([PLAIN])


def test_the_way_back_needs_no_misc():
    composition = compose("punctuation", with_role("punctuation"))
    (changed,) = composition.apply([SENTENCE]).sentences
    assert changed.heads == (0, 3, 1, 1)
    assert composition.undo([changed.bare()]) == [PLAIN]


def test_retagging_by_misc_is_refused():
    composition = pickle.loads(pickle.dumps(compose("foreign-tag", with_role("foreign"))))
    with pytest.raises(rehang.RehangError, match=r"words\.foreign .* reads `misc`"):
        composition.apply([SENTENCE])
    compose("foreign-tag", with_role("etc")).apply([SENTENCE])


@pytest.mark.parametrize(
    ("conditions", "to", "label"),
    [
        ({"label": "/(OBL):.*/"}, r"\1", "obl"),
        ({"label": ["/(x)(y)/", "/(obl):(.*)/"], "upos": "/(NOUN|X)/"}, r"\2:\1", "goal:obl"),
        ({"misc": "/Role=(?P<role>.*)/"}, r"arg:\g<role>", "arg:goal"),
        ({"label": "/obl:goal(x)?/"}, r"\1", "obl:goal"),
    ],
)
def test_a_new_label_takes_groups(conditions, to, label):
    composition = compose("x", UD, x={**conditions, "edit": "relabel", "to": to})
    assert composition.apply([SENTENCE], marked=False).sentences[0].labels[2] == label
    assert composition.undo(composition.apply([SENTENCE]).sentences) == [SENTENCE]


@pytest.mark.parametrize(
    ("conditions", "to", "message"),
    [
        ({"label": "obl"}, r"\1", "no condition on the word has one"),
        ({"label": "/(obl)/"}, r"\2", "does not fit"),
        ({"label": "/(obl)/"}, r"\g<name>", "does not fit"),
        ({"label": ["/(obl)/", "obj"]}, r"\1", "does not fit"),
        ({"form": "/(a)/", "lemma": "/(b)/"}, r"\1", "form or lemma"),
        ({"label": "/(obl)/"}, "$1", "Refer to a group as"),
    ],
)
def test_a_reference_to_no_group_is_refused(conditions, to, message):
    with pytest.raises(rehang.RehangError, match=message):
        compose("x", UD, x={**conditions, "edit": "relabel", "to": to})
