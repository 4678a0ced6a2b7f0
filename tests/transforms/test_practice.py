import pytest
from sketches import PRAGUE, TALBANKEN, tree

from rehang.transforms.catalogue import TRANSFORMS
from rehang.transforms.practice import survey
from rehang.treebank.treebank import Treebank

FIVE = tree("mám/V/0/Pred pět/Cn--4/1/Obj koblih/N---2/2/Atr")
THREE = tree("tři/Cl--4/2/Atr koblihy/N---4/0/Obj")


def test_the_summary_and_the_minority():
    practice = survey(Treebank((THREE, FIVE, THREE, THREE), PRAGUE), "numerals")
    assert practice.total == 4
    assert practice.shares == {"hang on their noun": 3, "head their noun": 1}
    assert practice.minority == [(1, (2, 3))]
    assert practice.summary == (
        "Numerals hang on their noun in 75% of 4 phrases, and head their noun in 25%."
    )


def test_rounding_hides_no_exception():
    summary = survey(Treebank((THREE,) * 999 + (FIVE,), PRAGUE), "numerals").summary
    assert "in over 99% of 1,000 phrases" in summary
    assert summary.endswith("in under 1%.")


def test_nothing_to_survey():
    assert survey(Treebank((THREE,), PRAGUE), "foreign").total == 0
    assert survey(Treebank((THREE,), TALBANKEN), "foreign") is None
    assert survey(Treebank((THREE,), PRAGUE), "placebo") is None


@pytest.mark.parametrize("name", ["cs-pdt-sample", "cs-cac", "fr-rhapsodie-sud", "sv-talbanken05"])
def test_every_choice_of_a_real_treebank(real, name):
    treebank = real(name)
    choices = {one.choice for one in TRANSFORMS.values() if one.supports(treebank.scheme)}
    for choice in choices - {"placebo"}:
        practice = survey(treebank, choice)
        assert practice.total == sum(practice.shares.values())
        assert bool(practice.minority) == (len(practice.shares) > 1)
        assert all(0 < w <= len(treebank[i]) for i, words in practice.minority for w in words)
