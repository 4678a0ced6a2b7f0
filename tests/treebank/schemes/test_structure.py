"""The structural rules, against the official validator."""

import pickle
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest
from reviewing import ud_treebank, validator_errors
from sketches import SUD, UD, tree

import rehang
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme, load_scheme
from rehang.treebank.schemes.structure import Arc, Structure, Violation
from rehang.treebank.sentence import is_tree

TREEBANK = ud_treebank()
STRUCTURE = Structure.of(UD, TREEBANK.sentences)
# Where the validator has one name for several of our rules, or the other way round.
FAMILIES = ("right-to-left", "leaf-det", "rel-upos-fixed", "goeswith")


def family(name):
    return next((one for one in FAMILIES if name.startswith(one)), name)


def random_trees(count):
    random, labels = Random(1), [*UD.relations, "nsubj:outer", *["punct", "goeswith"] * 3]
    while count:
        s = random.choice(TREEBANK[3:].sentences)
        heads, names = list(s.heads), list(s.labels)
        for at in random.sample(range(len(s)), random.randint(1, 3)):
            if heads[at] and random.random() < 0.6:
                heads[at] = random.randint(1, len(s))
            if random.random() < 0.6:
                names[at] = random.choice(labels)
        # The validator crashes on an orphan with head 0.
        if is_tree(heads) and names[heads.index(0)] != "orphan":
            comments = (f"# sent_id = {count}", s.comments[1])
            yield replace(s.with_tree(heads, names), comments=comments, deps=("_",) * len(s))
            count -= 1


def test_the_rules_find_just_what_the_validator_finds(tmp_path):
    trees = TREEBANK.with_sentences(random_trees(1500))
    rehang.write(trees, tmp_path / "random.conllu")
    theirs = defaultdict(set)
    for sentence, error in validator_errors(tmp_path / "random.conllu"):
        theirs[sentence].add(family(error))
    # That one stands for a list of the validator's fifth level.
    rules = Structure.of(UD)
    for s in trees:
        ours = {family(found.rule) for found in rules.tree(s).violations}
        # The validator lets a non-projective function word have punctuation under it.
        assert ours - {"leaf-goeswith"} <= theirs[s.id] <= ours, (s.heads, s.labels)
    assert set().union(*theirs.values()) == set(map(family, UD.structure)) - {"cop-lemma"}


def test_only_what_an_edit_adds_counts():
    checked = STRUCTURE.tree(tree("a/PRON/4/nsubj b/PRON/4/nsubj c/PRON/4/obj d/VERB/0/root"))
    assert checked.violations == [Violation("too-many-subjects", (2, 1))]
    assert not checked.added_by([Arc(3, 4, "obl")])
    assert {found.words for found in checked.added_by([Arc(3, 4, "csubj")])} == {(3, 1), (3, 2)}
    assert checked.added_by([Arc(4, 1, "acl")]) == [Violation("cycle", (1, 4))]
    assert checked.added_by([Arc(3, 0, "root")]) == [Violation("one-root", (3, 4))]


def test_an_edit_takes_along_the_punctuation_that_it_would_cross():
    checked = STRUCTURE.tree(TREEBANK[3])
    new_root = [Arc(5, 0, "root"), Arc(2, 5, "advcl")]
    assert checked.added_by(new_root)
    assert checked.with_punctuation(new_root) == [*new_root, Arc(6, 5, "punct")]
    assert checked.with_punctuation([Arc(4, 5, "obj")]) == [Arc(4, 5, "obj")]
    assert checked.with_punctuation([Arc(4, 2, "nsubj")]) is None


def test_a_copula_is_one_of_the_treebanks():
    assert STRUCTURE.tree(TREEBANK[4]).added_by([Arc(10, 11, "cop")]) == [("cop-lemma", (10,))]
    assert not Structure.of(UD, TREEBANK[:3]).tree(TREEBANK[4]).added_by([Arc(10, 11, "cop")])


def test_a_scheme_without_rules_takes_the_labels_of_the_root_from_the_treebank():
    as_stored_before = Scheme({key: v for key, v in UD.source.items() if key != "structure"})
    for scheme in (as_stored_before, SUD, load_scheme("ud1")):
        structure = pickle.loads(pickle.dumps(Structure.of(scheme, TREEBANK.sentences)))
        checked = structure.tree(TREEBANK[0])
        assert not checked.added_by([Arc(3, 2, "nsubj")])
        assert checked.added_by([Arc(3, 2, "root")]) == [("root-is-not-0", (3,))]
        assert checked.added_by([Arc(2, 0, "obj")]) == [("0-is-not-root", (2,))]


def test_rules_on_tags_rest_where_the_file_has_none(tmp_path):
    blank = [replace(s, upos=("_",) * len(s), xpos=("_",) * len(s)) for s in TREEBANK]
    rehang.write(TREEBANK.with_sentences(blank), tmp_path / "blank.conllu")
    read = rehang.read(tmp_path / "blank.conllu")
    checked = Structure.of(read.scheme).tree(read[0])
    assert not checked.added_by([Arc(3, 5, "det")])
    assert checked.added_by([Arc(3, 2, "nsubj")])


def test_a_user_adds_and_drops_rules(tmp_path):
    (file := tmp_path / "mine.toml").write_text(
        'extends = "ud"\nwithout = ["structure.too-many-subjects"]\n'
        '[structure.one-obl]\nword = { label = "obl" }\nforbid = "second"\n'
    )
    checked = Structure.of(load_scheme(file)).tree(TREEBANK[0])
    assert not checked.added_by([Arc(3, 2, "nsubj")])
    assert checked.added_by([Arc(3, 2, "obl")]) == [("one-obl", (5, 3))]


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ('says = "x"', "a condition 'word'"),
        ('word = { label = "a" }\nforbid = "secnd"', "second"),
        ('word = { label = "a" }\nunles = { label = "b" }', "unless"),
        ('word = { label = "a", head = { label = "b" } }', "beside 'word'"),
        ('word = { lable = "a" }', "label"),
    ],
)
def test_a_mistake_in_a_rule_is_told_when_the_scheme_is_read(tmp_path, table, told):
    (tmp_path / "mine.toml").write_text(f"[structure.mine]\n{table}\n")
    with pytest.raises(RehangError, match=f"(?s)mine.toml.*{told}"):
        load_scheme(tmp_path / "mine.toml")
