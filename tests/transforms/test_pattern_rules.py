"""Rules written as patterns: the five of examples/patterns.toml, and any move at all."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from sketches import PRAGUE, UD, brackets, compose, corpora, tree

import rehang
from rehang.transforms.engine.misc import roles_reading_misc
from rehang.transforms.inverse.inverse import fit_inverse
from rehang.treebank.scheme import Scheme
from rehang.treebank.treebank import Treebank

FILE = Path(__file__).parents[2] / "examples/patterns.toml"
RULES = tomllib.loads(FILE.read_text())["rules"]


def arcs(sentences):
    return [
        (s, w, s.heads[w - 1], s.labels[w - 1]) for s in sentences for w in range(1, len(s) + 1)
    ]


def adopted(name, treebank):
    """The trees without marks, once the rule has passed the conformance check."""
    composition = compose(name, treebank.scheme, **RULES)
    check = rehang.check_transform(composition.transforms, treebank)
    assert check.ok, check.problems
    assert check.tally.transformed == check.tally.instances > 20
    return composition.apply(treebank, marked=False).sentences


def test_each_rule_takes_five_lines_at_most():
    tables = [table.split("\n\n")[0] for table in FILE.read_text().split("[rules.")[1:]]
    assert len(tables) == 5
    assert max(len(table.strip().splitlines()) for table in tables) <= 5


def test_cc_on_the_previous_conjunct(real):
    treebank = real("en-ewt", "dev")
    for (s, word, head, label), new in zip(
        arcs(treebank), arcs(adopted("cc-on-previous", treebank)), strict=True
    ):
        if label == "cc" and s.labels[head - 1] == "conj":
            first = s.heads[head - 1]
            sisters = [w for _, w, h, rel in arcs([s]) if (h, rel) == (first, "conj") and w < head]
            head = max([first, *sisters])
        assert new[1:] == (word, head, label)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("no-subtypes", lambda label: label.partition(":")[0]),
        ("iobj-as-obj", lambda label: "obj" if label == "iobj" else label),
    ],
)
def test_relabelling(real, name, change):
    treebank = real("en-ewt", "dev")
    expected = [s.with_tree(s.heads, map(change, s.labels)) for s in treebank]
    assert adopted(name, treebank) == expected


def test_the_classifier_heads_its_numeral(real):
    treebank = real("ud-many/zh-gsdsimp")
    for old, new in zip(treebank, adopted("classifier-head", treebank), strict=True):
        pairs = [
            (w, h) for _, w, h, rel in arcs([old]) if rel == "clf" and old.upos[h - 1] == "NUM"
        ]
        for numeral in {head for _, head in pairs}:
            assert (new.heads[numeral - 1], numeral) in pairs
        assert pairs or new == old


def test_the_last_verb_heads_a_serial_construction(real):
    treebank = real("ud-many/wo-wtb")
    new = adopted("last-verb-head", treebank)
    before, after = ([a for a in arcs(t) if a[3] == "compound:svc"] for t in (treebank, new))
    assert len(before) == len(after)
    assert all(word < head for _, word, head, _ in after)


MOVES = [
    "pattern { T []; W [] }",
    "pattern { T [form=a]; W [form=a|b] }",
    "pattern { T -> H; H -> W }",
    "pattern { H -> T; H -> W }",
]


@pytest.mark.parametrize("pattern", MOVES)
@pytest.mark.parametrize("scheme", [UD, PRAGUE], ids=str)
def test_any_move_comes_back_and_wrong_marks_give_a_tree(pattern, scheme):
    rule = {"pattern": pattern, "edit": "reattach", "word": "W", "to": "T"}
    composition = compose("x", scheme, x=rule)

    @given(corpora(scheme, 3))
    def check(sentences):
        result = rehang.check_transform(composition.transforms, Treebank(tuple(sentences), scheme))
        assert [p for p in result.problems if "1% at most" not in p] == []

    check()


def test_a_word_is_not_hung_below_itself_and_is_counted_as_left():
    rule = {"pattern": "pattern { W -[obj]-> T }", "edit": "reattach", "word": "W", "to": "T"}
    sentence = tree("a/V/0/root b/N/1/obj")
    assert compose("x", UD, x=rule).apply([sentence]) == ([sentence], (("x", 1, 0),), [])


def test_a_learned_inverse_takes_a_move_back():
    sentence = tree("a/N/0/root b/N/1/conj and/C/4/cc c/N/1/conj")
    fitted = fit_inverse(compose("cc-on-previous", UD, **RULES), [sentence] * 5, "learned", 0)
    assert brackets(fitted.sentences[0]) == "a(b(and), c)"
    assert fitted.inverse.undo(fitted.sentences[:1]) == [sentence]


def test_which_rules_only_relabel():
    transforms = compose("+".join([*RULES, "foreign-tag"]), UD, **RULES).transforms
    assert [t.name for t in transforms if t.only_relabels] == ["no-subtypes", "iobj-as-obj"]


@pytest.mark.parametrize(
    ("pattern", "reads_misc"),
    [
        ("pattern { X [Foreign=Yes] }", False),
        ("pattern { X [Lang=en] }", True),
        ("pattern { X [!Lang] }", True),
        ("pattern { X [] } without { X -> Y; Y [misc] }", True),
        ("pattern { Y -> X; X.Lang <> Y.Lang }", True),
    ],
)
def test_a_role_whose_pattern_may_read_misc_cannot_retag(pattern, reads_misc):
    scheme = Scheme({"extends": "ud", "words": {"foreign": {"pattern": pattern}}})
    sentence = replace(tree("a/X+Foreign=Yes/0/root"), misc=("Lang=en",))
    assert roles_reading_misc(scheme) == ["foreign"] * reads_misc
    if reads_misc:
        with pytest.raises(rehang.RehangError, match="reads `misc`"):
            compose("foreign-tag", scheme).apply([sentence])
    else:
        assert compose("foreign-tag", scheme).apply([sentence]).tallies[0].instances == 1


def test_a_role_that_looks_at_other_words_cannot_retag():
    role = {"pattern": "pattern { X []; Y [upos=X]; X < Y }", "word": "X"}
    scheme = Scheme({"extends": "ud", "words": {"foreign": role}})
    with pytest.raises(rehang.RehangError, match="looks at other words"):
        compose("foreign-tag", scheme).apply([tree("a/X/0/root b/X/1/flat")])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"label": "cc", "to": "A"}, "give a pattern"),
        ({"pattern": "pattern { A -> B }"}, "give a pattern"),
        ({"pattern": "pattern { A -> B }", "to": "B"}, "cannot hang on itself"),
        ({"pattern": "pattern { A -> B }", "to": "C"}, "Choose from: A, B"),
    ],
)
def test_a_move_needs_two_nodes(rule, message):
    with pytest.raises(rehang.RehangError, match=rf"\[rules.x\]: .*{message}"):
        compose("x", UD, x={"edit": "reattach", **rule})
