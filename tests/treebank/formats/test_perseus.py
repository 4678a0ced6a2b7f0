import pytest

import rehang
from rehang.treebank import reading
from rehang.treebank.formats.detection import is_treebank_file, open_treebank
from rehang.treebank.sentence import NO_HEAD, is_tree

ELIDED = 'artificial="elliptic" insertion_id="0003e"'


def words(text):
    """From form/head/relation, with a star on artificial nodes."""
    rows = (word.split("/") for word in text.split())
    return "".join(
        f'<word id="{n}" form="{form.strip("*")}" lemma="x" postag="n-s---fn-" head="{head}" '
        f'relation="{relation}" {ELIDED if "*" in form else ""}/>\n'
        for n, (form, head, relation) in enumerate(rows, 1)
    )


def read(folder, *sentences, encoding="utf-8"):
    body = "".join(
        f'<sentence id="{n}" document_id="book{n // 3}">\n{words(text)}</sentence>'
        for n, text in enumerate(sentences, 1)
    )
    start = f'<?xml version="1.0" encoding="{encoding}"?><!-- <note> -->'
    (folder / "t.xml").write_text(f"{start}<treebank>{body}</treebank>", encoding)
    return reading.read(folder / "t.xml", trees="optional", scheme="none")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_words_tags_and_documents(tmp_path, encoding):
    treebank = read(tmp_path, *["rāna/2/SBJ salit/0/PRED"] * 3, encoding=encoding)
    first = treebank[0]
    assert (treebank.format, first.forms, first.heads) == ("perseus", ("rāna", "salit"), (2, 0))
    assert (first.upos[0], first.xpos[0], first.labels) == ("_", "n-s---fn-", ("SBJ", "PRED"))
    opening = [sentence.comments[0] for sentence in treebank]
    assert opening == ["# newdoc id = book0", "# sent_id = 2", "# newdoc id = book1"]


def test_an_artificial_node_is_no_word_and_its_arcs_are_kept(tmp_path):
    text = "rana/2/SBJ salit/3/PRED_CO et/0/COORD *salit/3/PRED_CO lepus/4/SBJ ,/4/AuxX"
    (sentence,) = read(tmp_path, text)
    assert (sentence.forms, sentence.heads) == (
        ("rana", "salit", "et", "lepus", ","),
        (2, 3, 0, 3, 3),
    )
    assert sentence.labels[3:] == ("ExD_CO", "AuxX")
    assert sentence.deps[3] == "3.1:SBJ"
    assert sentence.other_rows == ((3, "3.1\tsalit\tx\t_\tn-s---fn-\t_\t_\t_\t3:PRED_CO\t_"),)
    assert "salit" not in repr(sentence.blind()).replace("salit", "", 1)


@pytest.mark.parametrize(
    ("text", "heads", "misc"),
    [
        ("a//nil b//", (NO_HEAD, NO_HEAD), "_"),
        ("a/0/nil b/0/PRED", (NO_HEAD, 0), "_"),
        ("a/0/ b/0/", (NO_HEAD, NO_HEAD), "_"),
        ("a/1/SBJ b/0/PRED", (NO_HEAD, 0), "BrokenHead=1"),
        ("a/9/SBJ b/0/PRED", (NO_HEAD, 0), "BrokenHead=9"),
        ("a/3/SBJ b/0/PRED *c/3/ADV", (NO_HEAD, 0), "_"),
    ],
)
def test_unannotated_and_broken_arcs_leave_the_word_without_a_head(tmp_path, text, heads, misc):
    (sentence,) = read(tmp_path, text)
    assert (sentence.heads, sentence.misc[0]) == (heads, misc)


def test_only_treebank_xml_belongs_to_a_folder(tmp_path):
    read(tmp_path, "salit/0/PRED")
    (tmp_path / "schema.xml").write_text("<pml_schema><treebank/></pml_schema>")
    assert [file.name for file in tmp_path.iterdir() if is_treebank_file(file)] == ["t.xml"]
    with pytest.raises(rehang.RehangError, match="<pml_schema> starts no treebank"):
        rehang.read(tmp_path / "schema.xml")


@pytest.mark.parametrize("start", ["<s>", '<text id="a">\n<s>', "<doc>\n<s id=1>"])
def test_columns_wrapped_in_markup_are_not_xml(tmp_path, start):
    (tmp_path / "t.txt").write_text(f"{start}\n1\tgo\tgo\tV\tV\t_\t0\troot\t_\t_\n</s>\n")
    assert open_treebank(tmp_path / "t.txt", None, "required")[0] == "conllu"


def test_the_real_files_lose_only_their_broken_trees(real):
    treebank = real("la-perseus")
    assert all(is_tree(sentence.heads) for sentence in treebank)
    assert len(treebank) + len(treebank.unannotated) == 1026
    assert len(treebank.unannotated) < 30
