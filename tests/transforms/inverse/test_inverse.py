import json
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketches import PRAGUE, UD, compose, corpora, random_sentence, tree

from rehang.transforms.inverse.inverse import fit_inverse, load_inverse
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import is_tree

BOTH = compose("numeral-dependent+foreign-last+adposition-dependent", PRAGUE)


def counted(noun):
    return [
        tree(f"pro/R---4/0/AuxP pět/Cn--4/1/Adv {noun}/N---2/2/Atr"),
        tree(f"bez/R---2/0/AuxP pěti/Cn--2/3/Atr {noun}/N---2/1/Adv"),
    ]


TRAIN = [sentence for noun in ("koblih", "knih", "žen") for sentence in counted(noun)]


@pytest.mark.parametrize("kind", ["marks", "learned"])
def test_an_inverse_restores_new_sentences_also_after_saving(kind, tmp_path):
    fitted = fit_inverse(BOTH, TRAIN, kind, seed=1)
    assert [tally.transformed for tally in fitted.tallies] == [3, 0, 6]
    assert any("~" in label for s in fitted.sentences for label in s.labels) == (kind == "marks")
    assert fitted.inverse.target(TRAIN) == fitted.sentences
    fitted.inverse.save(tmp_path)
    for inverse in (fitted.inverse, load_inverse(BOTH, tmp_path)):
        assert inverse.undo(inverse.target(counted("ryb"))) == counted("ryb")
        assert inverse.undo([]) == []


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    for folder in "ab":
        fit_inverse(BOTH, TRAIN, "learned", seed=1).inverse.save(tmp_path / folder)
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


@pytest.mark.parametrize("scheme", [PRAGUE, UD], ids=lambda scheme: scheme.name)
def test_a_learned_inverse_makes_a_tree_of_any_parse(scheme):
    names = "coordination-chain+auxiliary-head+punctuation+projective"
    noise = [random_sentence(Random(seed), scheme, 10) for seed in range(100)]
    inverse = fit_inverse(compose(names, scheme), noise, "learned", seed=1).inverse

    @settings(max_examples=20)
    @given(st.data())
    def check(data):
        for back in inverse.undo(data.draw(corpora(scheme))):
            assert is_tree(back.heads)
            assert not scheme.single_root or back.heads.count(0) == 1

    check()


def shrink_weights(path):
    with np.load(path) as arrays:
        stored = dict(arrays)
    np.savez(path, **stored | {"weights": stored["weights"][:10]})


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("inverse.json", lambda path: path.write_text(json.dumps({"format": 99})), "newer"),
        ("inverse.json", lambda path: path.write_text("[1"), "damaged"),
        ("inverse-1.npz", lambda path: path.write_bytes(path.read_bytes()[:500]), "damaged"),
        ("inverse-1.npz", shrink_weights, "damaged"),
        ("inverse-3.npz", lambda path: path.unlink(), "missing"),
    ],
)
def test_a_damaged_inverse_gets_a_message(tmp_path, name, damage, message):
    fit_inverse(BOTH, TRAIN, "learned", seed=1).inverse.save(tmp_path)
    damage(tmp_path / name)
    with pytest.raises(RehangError, match=message):
        load_inverse(BOTH, tmp_path)


@pytest.mark.parametrize(("name", "least"), [("last", 0.97), ("chain", 0.94), ("first", 0.93)])
def test_real_coordination_is_restored(real, name, least):
    train, dev = real("cs-fictree-prague", "train"), real("cs-fictree-prague", "dev")
    inverse = fit_inverse(compose(f"coordination-{name}", PRAGUE), train, "learned", 1).inverse
    target = inverse.target(dev)
    restored = [
        back == gold
        for trees in zip(dev, target, inverse.undo(target), strict=True)
        for gold, changed, back in zip(*(sentence.heads for sentence in trees), strict=True)
        if changed != gold
    ]
    assert sum(restored) >= least * len(restored) > 2000
