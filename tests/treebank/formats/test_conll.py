import gzip
import unicodedata
from dataclasses import replace

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import head_lists, rows

import rehang
from rehang.treebank.disk import files
from rehang.treebank.formats.converting import with_skipped_text
from rehang.treebank.formats.validity import MAX_LINE, MAX_WORDS
from rehang.treebank.sentence import find_cycle, is_tree

FIRST = rows("""
    # sent_id = a
    # a comment with no equals sign
    #
    # sent_id = again
    0.1 | je | být | AUX | _ | _ | _ | _ | 1:cop | _
    1 | Žába | žába | NOUN | _ | Case=Nom | 0 | root | 0:root | Odd|a=b=c,d
    2-3 | naň | _ | _ | _ | _ | _ | _ | _ | SpaceAfter=No
    2 | na | na | ADP | _ | _ | 3 | case | 3:case | _
    2.10 | x | x | X | _ | _ | _ | _ | 1:dep | _
    3 | něj | on | PRON | _ | _ | 1 | nmod | 1:nmod | _
""")
SECOND = rows("""
    1 | # | _ | X | _ | _ | 0 | root | _ | _
    2 | 26 000 | NA | X | _ | _ | 1 | dep | _ | _
    3 | a\u2028b | c\u0085d | X | _ | _ | 1 | dep | _ | _
    4 | " | = | X | _ | _ | 1 | dep | _ | _
    5 | _ | null | X | _ | _ | 1 | dep | _ | _
""")
CLEAN = f"{FIRST}\n{SECOND}\n"
ORDINARY = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bom and crlf, no last blank line": "\ufeff" + CLEAN[:-1].replace("\n", "\r\n"),
    "two files joined": f"{FIRST}\n\ufeff" + f"{SECOND}\n".replace("\n", "\r\n"),
    "no last blank line": CLEAN[:-1],
    "no last line end": CLEAN[:-2],
    "doubled blank lines": f"\n\n{FIRST}\n\n\n{SECOND}\n\n",
    "blank lines with spaces": f"{FIRST} \t\n{SECOND}\t\n  ",
    "comments on their own": f"# title\n\n{FIRST}\n# between\n\n{SECOND}\n# the end\n\n# really\n",
    "decomposed": unicodedata.normalize("NFD", CLEAN),
}


def saved(tmp_path, text, name="in.conllu"):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def essence(treebank):
    return [(s.bare(), s.deps, s.misc, len(s.other_rows)) for s in treebank]


@pytest.mark.parametrize("chunk", [7, files.CHUNK_BYTES])
@pytest.mark.parametrize("text", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_file_reads_like_a_clean_one_and_keeps_its_bytes(
    tmp_path, monkeypatch, text, chunk
):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    treebank = rehang.read(saved(tmp_path, text))
    assert essence(treebank) == essence(rehang.read(saved(tmp_path, CLEAN, "clean.conllu")))
    assert treebank[1].forms == ("#", "26 000", "a\u2028b", '"', "_")
    rehang.write(treebank, tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_bytes() == text.encode()
    rehang.write([s.with_tree(s.heads, s.labels) for s in treebank], tmp_path / "rebuilt.conllu")
    assert (tmp_path / "rebuilt.conllu").read_bytes() == text.encode()


@pytest.mark.parametrize("name", ["A.CONLLU", "no extension", "žluť.txt", "a.conllu.GZ", "packed"])
def test_any_file_name_will_do(tmp_path, name):
    data = gzip.compress(CLEAN.encode()) if name.endswith(("GZ", "packed")) else CLEAN
    assert rehang.read(saved(tmp_path, data, name)).words == 8


def test_sentences_can_be_reordered_whatever_their_layout(tmp_path):
    treebank = rehang.read(saved(tmp_path, ORDINARY["no last line end"]))
    rehang.write(treebank[::-1], tmp_path / "out.conllu.gz")
    assert rehang.read(tmp_path / "out.conllu.gz").sentences == treebank.sentences[::-1]


def test_a_changed_cell_is_written_though_the_old_one_was_decomposed(tmp_path):
    sentence = rehang.read(saved(tmp_path, ORDINARY["decomposed"]))[0]
    rehang.write([replace(sentence, forms=("Kůň", *sentence.forms[1:]))], tmp_path / "out")
    assert "1\tKůň\tz\u030ca\u0301ba" in (tmp_path / "out").read_text()


def test_conllu_plus_columns_are_found_by_name_and_kept(tmp_path):
    text = rows("""
        # global.columns = ID FORM MY:NOTE DEPREL HEAD
        1 | a | * | root | 0
        2 | b | 1:x | obj | 1

        1 | c | * | root | 0
    """)
    treebank = rehang.read(saved(tmp_path, text, "in.conllup"))
    assert [(s.heads, s.labels) for s in treebank] == [((0, 1), ("root", "obj")), ((0,), ("root",))]
    rehang.write(treebank, tmp_path / "out.conllup")
    assert (tmp_path / "out.conllup").read_text() == text
    for part in (treebank[1:], treebank[::-1]):
        rehang.write(part, tmp_path / "out.conllup")
        again = rehang.read(tmp_path / "out.conllup")
        assert [s.layout.extra_columns for s in again] == [s.layout.extra_columns for s in part]
    rehang.write([*treebank, *rehang.sample(1)], tmp_path / "mixed.conllu")
    assert [s.heads for s in rehang.read(tmp_path / "mixed.conllu")[:2]] == [(0, 1), (0,)]


def test_conllx_with_eight_columns_is_kept_or_padded(tmp_path):
    text = rows("1 | a | a | N | NN | _ | 0 | Pred") + "\n"
    path = saved(tmp_path, text, "in.conll")
    rehang.convert(path, tmp_path / "same.conll")
    rehang.convert(path, tmp_path / "ten.conllu")
    assert (tmp_path / "same.conll").read_text() == text
    assert (tmp_path / "ten.conllu").read_text() == text.replace("Pred", "Pred\t_\t_")


def test_conllx_output_has_only_words_and_both_tags(tmp_path):
    rehang.convert(saved(tmp_path, FIRST), tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == rows("""
        1 | Žába | žába | NOUN | NOUN | Case=Nom | 0 | root | _ | _
        2 | na | na | ADP | ADP | _ | 3 | case | _ | _
        3 | něj | on | PRON | PRON | _ | 1 | nmod | _ | _
    """)


@pytest.mark.parametrize("encoding", ["latin2", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    path = saved(tmp_path, FIRST.encode(encoding))
    with pytest.raises(rehang.RehangError, match=r"line [15]: .*--encoding"):
        rehang.read(path)
    rehang.convert(path, tmp_path / "out.conllu", encoding=encoding)
    assert (tmp_path / "out.conllu").read_text() == FIRST


BROKEN = {
    "cycle": (
        CLEAN.replace("\t0\troot\t0", "\t3\troot\t0"),
        r"line 6, sentence a: .*cycle \(1 -> 3 -> 1",
    ),
    "own head": (CLEAN.replace("\t3\tcase", "\t2\tcase"), r"line 8, sentence a: .*cycle"),
    "head out of range": (
        CLEAN.replace("\t1\tnmod", "\t4\tnmod"),
        "line 10, sentence a: .*out of range",
    ),
    "head not a number": (CLEAN.replace("\t1\tnmod", "\t-1\tnmod"), "line 10, .*'-1'"),
    "short row": (CLEAN.replace("\tNA\t", "\t"), "line 13, sentence 2: .*9 columns"),
    "short token row": (CLEAN.replace("naň\t_", "naň"), "line 7, .*9 columns"),
    "range past the end": (CLEAN.replace("2-3", "2-4"), "line 7, .*range 2-4"),
    "raw text": ("Žába spí .\n", "line 1, .*a word to a line"),
    "stray tab": (CLEAN.replace("\tNA\t", "\tNA\t\t"), "line 13, .*11 columns"),
    "spaces": (CLEAN.replace("\t", "  "), "line 5, .*spaces"),
    "no blank line": (FIRST + SECOND, "line 11, .*blank line"),
    "no blank line before a comment": (SECOND + FIRST, "line 6, .*blank line"),
    "gap in the numbers": (CLEAN.replace("5\t_\tnull", "6\t_\tnull"), "line 16, .*5 should come"),
    "space in a label": (CLEAN.replace("\tnmod\t", "\tnmod \t"), "line 10, .*space"),
    "carriage returns only": (CLEAN.replace("\n", "\r"), "carriage return"),
    "empty": ("", "is empty"),
    "comments only": ("# nothing\n\n", "is empty"),
    "cut-off archive": (gzip.compress(CLEAN.encode())[:-30], "cut off"),
    "long line": (CLEAN + "x" * (MAX_LINE + 1), "line 18: .*limit"),
    "endless blank lines": (CLEAN + "\n" * 2 * MAX_LINE, "blank lines .*limit"),
    "endless comments": (("#" * 999 + "\n\n") * 2000, "loose comments .*limit"),
    "long sentence": (
        "".join(f"{n}\ta\t_\t_\t_\t_\t0\tx\t_\t_\n" for n in range(1, MAX_WORDS + 2)),
        f"line {MAX_WORDS + 1}, .*limit",
    ),
}


@pytest.mark.parametrize(("text", "message"), BROKEN.values(), ids=BROKEN)
def test_a_broken_file_gets_its_place_and_cause(tmp_path, text, message):
    with pytest.raises(rehang.RehangError, match=rf"in\.conllu.*{message}"):
        rehang.convert(saved(tmp_path, text), tmp_path / "out.conllu")
    assert [path.name for path in tmp_path.iterdir()] == ["in.conllu"]


def test_all_problems_are_listed_and_can_be_skipped(tmp_path):
    path = saved(tmp_path, BROKEN["cycle"][0] + BROKEN["short row"][0])
    assert [problem["line"] for problem in rehang.inspect(path)["problems"]] == [6, 30]
    treebank = rehang.read(path, skip_invalid=True)
    assert (len(treebank), treebank.skipped_places) == (2, (0, 3))
    with pytest.raises(rehang.RehangError, match="is also an input"):
        rehang.convert(path, path, skip_invalid=True)


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(CLEAN)),
            st.integers(0, 9),
            st.text("\t\n\r #_-.019é\ufeff", max_size=3),
        ),
        max_size=4,
    )
)
def test_a_mutated_file_is_refused_or_read_whole(tmp_path_factory, edits):
    text, folder = CLEAN, tmp_path_factory.getbasetemp()
    for place, cut, added in edits:
        text = text[:place] + added + text[place + cut :]
    try:
        treebank = rehang.read(saved(folder, text), scheme="none")
    except rehang.RehangError:
        return
    rehang.write([s.with_tree(s.heads, s.labels) for s in treebank], folder / "out.conllu")
    # Only a sentence with mixed line ends comes back with one kind.
    assert (folder / "out.conllu").read_bytes().replace(b"\r", b"") == text.encode().replace(
        b"\r", b""
    )


@given(st.lists(st.integers(0, 6), min_size=6, max_size=6) | head_lists())
def test_trees_are_told_from_cycles(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    expected = all(map(reaches_root, range(1, len(heads) + 1)))
    assert is_tree(heads) == expected == (not find_cycle(heads))


def test_token_lists_go_in_and_come_out():
    token_lists = conllu.parse(FIRST.replace("Odd|a=b=c,d", "A=b").split("# sent_id = again\n")[1])
    treebank = rehang.read(token_lists)
    assert (treebank[0].heads, treebank.scheme.name) == ((0, 3, 1), "ud")
    assert rehang.to_token_lists(treebank) == token_lists
    assert rehang.read(token_lists[0]) == treebank


def test_every_real_file_keeps_its_bytes(data, tmp_path):
    for path in data.glob("*/*.conll*.gz"):
        treebank = rehang.read(path)
        rehang.write(treebank.with_sentences(map(replace, treebank)), tmp_path / path.stem)
        assert (tmp_path / path.stem).read_bytes() == gzip.decompress(path.read_bytes()), path


def test_real_words_are_those_that_conllu_reads(data, real):
    text = gzip.decompress(next((data / "cs-cac").glob("*dev*")).read_bytes()).decode()
    for ours, theirs in zip(real("cs-cac", "dev"), conllu.parse(text), strict=True):
        words = [(t["form"], t["head"], t["deprel"]) for t in theirs if isinstance(t["id"], int)]
        assert list(zip(ours.forms, ours.heads, ours.labels, strict=True)) == words
        assert ours.id == theirs.metadata["sent_id"]


def test_skipped_sentences_can_be_written_back_in_place(tmp_path):
    text = BROKEN["cycle"][0] * 2 + BROKEN["short row"][0] + BROKEN["spaces"][0]
    rehang.write(
        with_skipped_text(rehang.read(saved(tmp_path, text), skip_invalid=True)), tmp_path / "out"
    )
    assert (tmp_path / "out").read_text() == text


@pytest.mark.parametrize("ending", ["", "\t0\tPred"])
def test_conllx_is_known_by_its_content(tmp_path, ending):
    row = "1\ta\ta\tN\tNN\t_\t0\tPred"
    rehang.convert(saved(tmp_path, row + ending, "in.txt"), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == row + "\t_\t_\n\n"


@pytest.mark.parametrize("encoding", ["hex", "rot13", "klingon"])
def test_what_is_no_text_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(rehang.RehangError, match="Unknown encoding"):
        rehang.read(saved(tmp_path, CLEAN), encoding=encoding)


@pytest.mark.parametrize("columns", [{"heads": [0, 1]}, {"lemmas": ["a\tb"]}, {"labels": [""]}])
def test_a_sentence_made_in_python_is_checked_and_composed(columns):
    assert rehang.Sentence.of(["z\u030c"]).forms == ("ž",)
    with pytest.raises(rehang.RehangError):
        rehang.Sentence.of(["a"], **columns)
