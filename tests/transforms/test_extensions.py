"""Users' rules and plug-ins, and the check that tests them."""

import pickle
import tomllib
from pathlib import Path

import pytest
from sketches import UD, brackets, compose, tree

from rehang.transforms import catalogue
from rehang.transforms.engine.check import check_transform
from rehang.transforms.engine.composition import Composition
from rehang.transforms.protocol import Transform
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import NO_SCHEME
from rehang.treebank.treebank import Treebank

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = tomllib.loads((EXAMPLES / "rules.toml").read_text())["rules"]
SENTENCE = tree(
    "because/ADP/6/case of/ADP/1/fixed my/PRON/6/nmod:poss "
    "tea/NOUN/5/compound pot/NOUN/6/compound lid/NOUN/0/root"
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("because-of", "of:case(because:fixed)"),
        ("compound-chain", "tea:root(because:case(of:fixed), my:nmod:poss, pot:compound(lid:"),
        ("plain-possessive", "my:det"),
    ],
)
def test_the_example_rules_need_no_scheme(name, expected):
    composition = pickle.loads(pickle.dumps(compose(name, NO_SCHEME, **RULES)))
    applied = composition.apply([SENTENCE]).sentences
    assert expected in brackets(applied[0], labels=True)
    assert composition.undo(applied) == [SENTENCE]
    assert check_transform(composition.transforms, Treebank((SENTENCE,))).ok


def test_a_rule_tells_its_settings_and_that_it_matches_nothing():
    rule = compose("x", NO_SCHEME, x={"form": "zebra", "edit": "swap", "labels": "keep"})
    assert "zebra" in repr(rule)
    assert "keep" in repr(rule)
    assert rule.apply([SENTENCE]).tallies == (("x", 0, 0),)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"form": "a"}, "names its edit"),
        ("swap", "names its edit"),
        ({"form": "a", "edit": "swop"}, "Did you mean 'swap'"),
        ({"from": "a", "edit": "swap"}, "Did you mean 'form'"),
        ({"form": "a", "edit": "swap", "to": "x"}, "Unknown key 'to'"),
        ({"head": {"lable": "a"}, "edit": "swap"}, "Did you mean 'label'"),
        ({"edit": "swap"}, "which words"),
        ({"form": 1, "edit": "swap"}, "text in quotes"),
        ({"form": "/(/", "edit": "swap"}, "no regular expression"),
        ({"form": "a", "edit": "regroup"}, "which shape"),
        ({"form": "a", "edit": "regroup", "shape": ["chain"]}, "Unknown shape"),
        ({"form": "a", "edit": "relabel", "to": "a b"}, "new label"),
    ],
)
def test_a_bad_rule_is_named(table, message):
    with pytest.raises(RehangError, match=rf"\[rules\.mine\].*{message}"):
        catalogue.resolve([], UD, {"mine": table})


def test_a_rule_cannot_take_a_built_in_name():
    with pytest.raises(RehangError, match="built in"):
        catalogue.resolve([], UD, {"projective": RULES["because-of"]})


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The example plug-in and a broken one, laid out as pip would."""
    project = tomllib.loads((EXAMPLES / "plugin" / "pyproject.toml").read_text())["project"]
    entries = project["entry-points"][catalogue.ENTRY_POINTS] | {"broken": "os:sep"}
    folder = tmp_path / "example-1.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: example\nVersion: 1\n")
    lines = (f"{name} = {value}\n" for name, value in entries.items())
    (folder / "entry_points.txt").write_text(f"[{catalogue.ENTRY_POINTS}]\n{''.join(lines)}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES / "plugin")
    catalogue._plug_ins.cache_clear()
    yield
    catalogue._plug_ins.cache_clear()


def test_the_example_plug_in(installed, caplog):
    sentence = tree("the/DET/3/det old/ADJ/3/amod dog/NOUN/0/root")
    composition = compose("determiner-head", UD)
    assert brackets(*composition.apply([sentence]).sentences) == "the(dog(old))"
    assert check_transform(composition.transforms[0], Treebank((sentence,), UD)).ok
    assert "broken" not in catalogue.available()
    assert "Left out the plug-in broken" in caplog.text


class Forgetful(Transform):
    """Hangs each `x` on the first word, and assumes that it came from the word before it."""

    def find(self, tree):
        return [word for word, label in enumerate(tree.labels) if label == "x"]

    def apply(self, tree, instances):
        for word in instances:
            tree.attach(word, 1)
            tree.marks[word] = "moved"
        return len(instances)

    def undo(self, tree):
        for word in tree.marks:
            tree.attach(word, word - 1)


class Boastful(Forgetful):
    exact = True


class Meddling(Forgetful):
    def undo(self, tree):
        super().undo(tree)
        tree.labels[1] = "root"


class Reckless(Forgetful):
    def undo(self, tree):
        for word in tree.marks:
            tree.attach(word, 2)


EASY = tree("a/X/0/top b/X/1/y c/X/2/x")
HARD = tree("a/X/0/top b/X/1/y c/X/2/x d/X/2/x")


def test_an_instance_that_would_not_come_back_is_left_and_shown():
    applied = Composition([Forgetful("f")], UD).apply([HARD])
    assert applied.sentences[0].heads == (0, 1, 1, 2)
    check = check_transform(Forgetful("f"), Treebank((EASY, HARD), UD))
    assert check.tally == ("f", 3, 2)
    assert check.failures == [HARD]
    assert "1 of 3 instances would not come back" in check.problems[0]


@pytest.mark.parametrize(
    ("kind", "problem"),
    [(Boastful, "do not come back"), (Meddling, "has no marks"), (Reckless, "wrong marks")],
)
def test_the_check_finds_each_broken_promise(kind, problem):
    check = check_transform(kind("f"), Treebank((EASY, HARD) * 10, UD))
    assert not check.ok
    assert problem in " ".join(check.problems)
