from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from rehang.parsers.check import check_parser, verify_output
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

GOLD = Sentence.of("abcd", upos="ABCD", heads=[2, 0, 2, 2], labels=["dep", "root", "dep", "dep"])
UD = Treebank((GOLD,), load_scheme("ud"))


@dataclass
class Copier:
    """Gives every sentence the first training tree, with one fault if asked."""

    fault: str = ""
    tree: Sentence = GOLD
    name = "copier"
    takes_weighted_tags = False
    trainings = 0

    def train(self, treebank, seed):
        Copier.trainings += 1
        tree = treebank[0]
        heads = {"cycle": [2, 1, 0, 3], "roots": [0, 0, 2, 2], "one-root": GOLD.heads}
        labels = {
            "marks": [label.partition("~")[0] for label in tree.labels],
            "unlabelled": "____",
            "unseeded": [*tree.labels[:3], str(Copier.trainings)],
        }
        return Copier(
            self.fault,
            tree.with_tree(heads.get(self.fault, tree.heads), labels.get(self.fault, tree.labels)),
        )

    def parse(self, sentences):
        if self.fault == "crash":
            raise KeyError("weights")
        return [sentence.with_tree(self.tree.heads, self.tree.labels) for sentence in sentences]

    def save(self, folder):
        (folder / "labels").write_text(" ".join(self.tree.labels))
        (folder / "heads").write_text("".join(map(str, self.tree.heads)))

    def load(self, folder):
        labels = "wxyz" if self.fault == "load" else (folder / "labels").read_text().split()
        return Copier(tree=GOLD.with_tree(map(int, (folder / "heads").read_text()), labels))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cycle", "not trees"),
        ("roots", "the scheme allows one"),
        ("marks", "Marked labels do not come back"),
        ("unlabelled", "no labels"),
        ("unseeded", "same seed"),
        ("load", "after saving and loading"),
        ("crash", "KeyError('weights')"),
    ],
)
def test_each_fault_is_found_and_nothing_else(fault, message):
    [problem] = check_parser(Copier(fault), UD)
    assert message in problem


def test_a_sound_parser_has_no_problems():
    assert check_parser(Copier(), UD) == []


def test_a_parser_with_one_root_does_not_fit_prague():
    prague = Treebank((GOLD.with_tree([2, 0, 2, 0], GOLD.labels),), load_scheme("prague"))
    [problem] = check_parser(Copier("one-root"), prague)
    assert "never hangs several words" in problem


def test_a_parser_must_pickle():
    parser = Copier()
    parser.stream = (n for n in ())
    [problem] = check_parser(parser, UD)
    assert "Pickling" in problem


@pytest.mark.parametrize(
    "output",
    [None, ["text"], [GOLD.blind()], [replace(GOLD, heads=(0,))], [replace(GOLD, labels=())]],
)
def test_output_that_cannot_be_scored_is_refused(output):
    with pytest.raises(RehangError):
        verify_output([GOLD.blind()], output)


def test_the_example_parser_conforms(monkeypatch):
    examples = Path(__file__).parents[2] / "examples"
    monkeypatch.syspath_prepend(examples)
    from custom_parser import OffsetParser

    assert check_parser(OffsetParser(), UD) == []
    assert OffsetParser().train(UD, 1).parse([GOLD.blind()]) == [GOLD]
