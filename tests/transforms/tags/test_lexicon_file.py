"""A dictionary as people save or type it."""

from itertools import permutations

import pytest

from rehang.transforms.tags.dictionary import with_dictionary
from rehang.transforms.tags.lexicon_file import read_entries
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence

ENTRIES = [
    ("walk", "VB", "walk"),
    ("walk", "VBZ", "walks"),
    ("walk", "VBD", "walked"),
    ("owl", "NN", "owl"),
    ("owl", "NNS", "owls"),
]
FORMS = {form for _, _, form in ENTRIES}


def saved(folder, rows, line="{}\t{}\t{}\n"):
    (folder / "words.txt").write_text("".join(line.format(*row) for row in rows))
    return folder / "words.txt"


@pytest.mark.parametrize("header", [[], [("Lemma", "Tag", "Word form")]])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_columns_may_come_in_any_order(tmp_path, header, order):
    rows = [[row[column] for column in order] for row in header + ENTRIES]
    assert read_entries(saved(tmp_path, rows), FORMS)[0] == ENTRIES


@pytest.mark.parametrize(
    "line",
    [
        " {} \t {} \t {}\xa0\n",
        "{}\t{}\t{}\t\t\r\n\t\t\n",
        '"{}";"{}";"{}"\n',
        "{}, {}, {}\n",
        "{}  {} {}\r",
    ],
)
def test_padding_and_separators_change_nothing(tmp_path, line):
    assert read_entries(saved(tmp_path, ENTRIES, line), FORMS)[0] == ENTRIES


def test_an_unclear_order_asks_for_a_header(tmp_path):
    sentences = [Sentence.of(["owls", "walk"], lemmas=["owl", "walk"])]
    for row in (("owls", "owl", "NNS"), ("owls", "NNS", "owl")):
        with pytest.raises(RehangError, match="Name the columns"):
            with_dictionary(sentences, saved(tmp_path, [row]))
        (tmp_path / "words.txt").unlink()
