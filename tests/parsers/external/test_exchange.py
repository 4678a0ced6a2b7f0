import json
import re
from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from rehang.parsers.external.exchange import LabelCode
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Sentence, is_tree
from rehang.treebank.treebank import Treebank

# Chosen so that their safe spellings collide.
LABELS = ["root", "ROOT", "root~a", "root_up", "a", "a~b", "a_b", "a|b", "a_b_2", "a_up", "č", "_"]


@st.composite
def sentences(draw):
    order = draw(st.permutations(range(1, draw(st.integers(2, 6)) + 1)))
    heads = {word: draw(st.sampled_from([0, *order[:n]])) for n, word in enumerate(order)}
    return Sentence.of(
        [draw(st.sampled_from(["w", ".", "a b"])) for _ in order],
        heads=[heads[word] for word in sorted(order)],
        labels=[draw(st.sampled_from(LABELS)) for _ in order],
    )


@settings(max_examples=200)
@given(st.lists(sentences(), min_size=1, max_size=4), st.booleans())
def test_any_tree_goes_out_plain_and_comes_back(gold, single_root):
    code, sent = LabelCode.encode(Treebank(tuple(gold)), single_root)
    code = LabelCode.from_json(json.loads(json.dumps(asdict(code))))
    for original, plain in zip(gold, sent, strict=True):
        assert is_tree(plain.heads) and " " not in "".join(plain.forms)
        assert all(re.fullmatch(r"[A-Za-z0-9_:-]+", label) for label in plain.labels)
        if single_root:
            assert plain.heads.count(0) == plain.labels.count("root") == 1
            assert plain.labels[plain.heads.index(0)] == "root"
        else:
            assert plain.heads == original.heads
        assert code.decode(original.blind(), plain.heads, plain.labels) == original


def test_ud_is_left_alone_but_for_marks():
    plain = Sentence.of("ab.", heads=[2, 0, 2], labels=["nsubj:pass", "root", "punct"])
    marked = plain.with_tree(plain.heads, ["nsubj:pass", "root~n", "punct"])
    _, sent = LabelCode.encode(Treebank((plain, plain, marked), load_scheme("ud")))
    assert sent[0] == plain
    assert sent[2].labels == ("nsubj:pass", "root", "punct_root_n")


def test_a_lone_word_gets_the_usual_label_of_lone_words():
    lone = Sentence.of("a", heads=[0], labels=["ExD"])
    clause = Sentence.of("ab", heads=[2, 0], labels=["Sb", "Pred"])
    code, sent = LabelCode.encode(Treebank((lone, clause, clause)), force_single_root=True)
    assert sent[0].labels == ("root",)
    assert code.decode(lone.blind(), [0], ["root"]) == lone
