import io
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import head_lists, rows, tree
from udtools import udeval

import rehang
from rehang.harness.evaluation.constructions import pick_constructions
from rehang.treebank.arrays import Words
from rehang.treebank.scheme import NO_SCHEME, load_scheme
from rehang.treebank.sentence import Sentence


def official(gold, system):
    loaded = [udeval.load_conllu(io.StringIO(path.read_text()), "", {}) for path in (gold, system)]
    scores = udeval.evaluate(*loaded)
    return {name: pytest.approx(100 * scores[name.upper()].f1) for name in ("uas", "las", "clas")}


def ours(gold, system):
    (scores,) = rehang.score(gold, system, scheme="ud")
    return {name: scores[name] for name in ("uas", "las", "clas")}


def retokenised(text, random):
    """A random tree over random sentences, tokens and multiword tokens of the text."""
    lines = []
    while text:
        tokens = []
        for _ in range(random.randint(1, 6)):
            size = random.randint(1, 3)
            tokens, text = tokens + [text[:size]] * bool(text), text[size:]
        number = 0
        for token in tokens:
            words = (
                random.choices("abAB", k=random.randint(2, 3)) if random.random() < 0.3 else [token]
            )
            if len(words) > 1:
                lines.append(f"{number + 1}-{number + len(words)}\t{token}" + "\t_" * 8)
            for word in words:
                head = number and random.choice([number, 1])
                label = random.choice(["obj", "obj:x", "case"])
                number += 1
                lines.append(f"{number}\t{word}\t_\t_\t_\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(40))
def test_any_tokenisation_scores_as_the_official_scorer_does(tmp_path, seed):
    random = Random(seed)
    text = "".join(random.choices("ab", k=300))
    for name in ("gold", "system"):
        (tmp_path / name).write_text(retokenised(text, random))
    assert ours(tmp_path / "gold", tmp_path / "system") == official(
        tmp_path / "gold", tmp_path / "system"
    )


def test_real_parses_score_as_the_official_scorer_does(data, real, tmp_path):
    gold, system = (data / "cs-pud-parsed" / f"{name}.conllu.gz" for name in ("gold", "udpipe2"))
    assert [round(score, 2) for score in ours(gold, system).values()] == [92.27, 89.10, 87.80]
    new, old = tmp_path / "new.conllu", tmp_path / "old.conllu"
    pairs = zip(real("en-ewt", "test"), real("en-ewt-2.8", "test"), strict=True)
    alike = [(a, b) for a, b in pairs if a.forms == b.forms]
    rehang.write([a for a, _ in alike], new)
    rehang.write([a.reparsed(b.heads, b.labels) for a, b in alike], old)
    assert ours(new, old) == official(new, old)


GOLD = tree("a/2/det/DET b/0/root/NOUN c/2/obl:tmod/NOUN !/2/punct/PUNCT")


def test_subtypes_count_in_las_full_only_and_punctuation_can_be_left_out():
    system = [GOLD.with_tree((2, 0, 2, 3), ("det", "root", "obl", "punct"))]
    (scores,) = rehang.score([GOLD], system)
    assert [scores[key] for key in ("words", "uas", "las", "las_full")] == [4, 75, 75, 50]
    (scores,) = rehang.score([GOLD], system, punctuation=False)
    assert (scores["words"], scores["uas"]) == (3, 100)
    assert scores["constructions"]["numerals"]["uas"] is None


def test_prague_labels_in_another_case_are_the_same_labels():
    (scores,) = rehang.score([tree("a/2/ATR_CO b/0/COORD")], [tree("a/2/Atr_Co b/0/Coord")])
    assert (scores["las_full"], scores["constructions"]["coordination"]["words"]) == (100, 2)


def test_texts_that_differ_are_refused_with_both_places(tmp_path):
    (tmp_path / "gold").write_text(rows("1 | a | _ | _ | _ | _ | 0 | root | _ | _\n\n" * 2))
    (tmp_path / "system").write_text((tmp_path / "gold").read_text().replace("\n1\ta", "\n1\tb"))
    with pytest.raises(rehang.RehangError, match=r"gold has 'a' .*line 3.* system has 'b'"):
        rehang.score(tmp_path / "gold", tmp_path / "system")


def test_a_sentence_that_is_invalid_in_one_file_is_skipped_in_all(tmp_path):
    text = "".join(f"1\t{form}\t_\t_\t_\t_\t0\troot\t_\t_\n\n" for form in "abc")
    (tmp_path / "gold").write_text(text.replace("0", "1", 1))
    (tmp_path / "system").write_text(text.replace("c\t_", "c"))
    (scores,) = rehang.score(tmp_path / "gold", tmp_path / "system", skip_invalid=True)
    assert (scores["words"], scores["las"], scores["skipped_sentences"]) == (1, 100, 2)


def test_skipping_does_not_reward_a_system_for_its_cycles():
    cyclic = [GOLD.with_tree((2, 1, 2, 2), GOLD.labels)]
    with pytest.raises(rehang.RehangError, match="cycle"):
        rehang.score([GOLD], cyclic)
    assert rehang.score([GOLD], cyclic, skip_invalid=True)[0]["uas"] == 75


def picked(sentence, scheme, own=None):
    found = pick_constructions(Words([sentence], load_scheme(scheme)), own)
    return {name: " ".join(np.array(sentence.forms)[words]) for name, words in found.items()}


def test_the_papers_views_in_prague_style():
    found = picked(
        tree(
            "na/3/AuxP/RR rozdíl/3/AuxP/NN od/7/AuxP/RR Petra/3/Adv/NN byl/7/AuxV/Vp dům/7/Sb/NN "
            "koupen/0/Pred/Vs v/9/AuxP/RR rámci/7/AuxP/NN akce/9/Adv/NN za/7/AuxP/RR "
            "pět/11/Adv/Cn korun/12/Atr/NN ./0/AuxK/Z:"
        ),
        "prague",
        {"adverbials": {"label": "Adv", "head": {"form": "za"}}},
    )
    expected = {
        "prepositions": "na od v za",
        "under-prepositions": "na rozdíl Petra pět",
        "compound-rnr": "na rozdíl od",
        "compound-rn": "v rámci",
        "numerals": "pět",
        "under-numerals": "korun",
        "passives": "byl koupen",
        "length:root": "koupen .",
        "length:3-6": "od za",
        "adverbials": "pět",
    }
    assert {name: found[name] for name in expected} == expected


def test_the_papers_views_in_ud():
    sentence = "je/2/cop/AUX jiný/0/root/ADJ v/5/case/ADP rámci/3/fixed/NOUN akce/2/obl:x/NOUN"
    found = picked(tree(sentence), "ud")
    names = ("under-prepositions", "compound-rn", "copulas", "relation:obl")
    assert [found[name] for name in names] == ["akce", "v rámci", "je jiný", "akce"]


@given(st.lists(head_lists(), min_size=1, max_size=3))
def test_non_projective_arcs_are_those_of_the_definition(trees):
    def dominates(head, word, heads):
        return word == head or (word != 0 and dominates(head, heads[word - 1], heads))

    expected = [
        not all(dominates(head, w, heads) for w in range(min(word, head) + 1, max(word, head)))
        for heads in trees
        for word, head in enumerate(heads, 1)
    ]
    words = Words([Sentence.of("x" * len(heads), heads=heads) for heads in trees], NO_SCHEME)
    assert pick_constructions(words)["non-projective"].tolist() == np.flatnonzero(expected).tolist()
