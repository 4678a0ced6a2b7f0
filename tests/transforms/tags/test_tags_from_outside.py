import gzip
from dataclasses import replace
from unicodedata import normalize

import pytest
from inflected import inflected, scrambled

from rehang.transforms.tags.source import tag_source
from rehang.transforms.tags.tagging import load_tagging
from rehang.treebank.disk import files
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Reading, Sentence

NOMINATIVE, ACCUSATIVE, UNSEEN = "NN--1----------", "NN--4----------", "NN--7----------"
TRAIN = inflected(30)
NEW = [Sentence.of(["Žžž", "."])]


def write_conll(path, sentences):
    path.write_text(
        "".join(
            "".join(
                f"{n}\t{s.forms[n - 1]}\t{s.lemmas[n - 1]}\t_\t{s.xpos[n - 1]}\t_\t_\t_\t_\t_\n"
                for n in range(1, len(s) + 1)
            )
            + "\n"
            for s in sentences
        )
    )
    return path


def entries(treebank):
    return [row for s in treebank for row in zip(s.lemmas, s.xpos, s.forms, strict=True)]


def write_lexicon(path, rows):
    text = normalize("NFD", "\r\n".join(map("\t".join, rows)))
    path.write_bytes(gzip.compress(text.encode("utf-8-sig")))
    return path


@pytest.fixture
def lexicon(tmp_path):
    extra = [("ž", tag, "žžž") for tag in (NOMINATIVE, ACCUSATIVE, UNSEEN)]
    return write_lexicon(tmp_path / "words.tsv.gz", [*entries(TRAIN), *extra])


def fit(source, train=TRAIN):
    return source.fit(source.attach(train), 1, {})


def offered(tagging, sentences):
    return tagging.parse(sentences, list).readings


def test_a_dictionary_gives_the_possible_tags(lexicon, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 7)
    source = tag_source("weighted", lexicon)
    text = source.attach(TRAIN.with_sentences(NEW))
    train = source.attach(TRAIN)
    lexicon.unlink()
    word = offered(source.fit(train, 1, {})[1], text)[0][0]
    assert sorted(word) == [
        Reading("ž", "_", t, "_", 1 / 3) for t in (NOMINATIVE, ACCUSATIVE, UNSEEN)
    ]
    assert source.files == (lexicon,) and tag_source("gold", lexicon).files == ()


def test_the_tagger_keeps_to_the_dictionary_and_guesses_the_rest(lexicon):
    tagging = fit(tag_source("posterior", lexicon))[1]
    [(listed, guessed)] = offered(tagging, [Sentence.of(["žžž", "zzzuje"])])
    assert {(r.lemma, r.xpos) for r in listed} <= {("ž", NOMINATIVE), ("ž", ACCUSATIVE)}
    assert guessed[0].xpos.startswith("VB")


def test_a_dictionary_can_name_upos_and_feats(tmp_path):
    train = inflected(30, style="ud")
    rows = [
        (lemma, f"{upos}|{feats}".removesuffix("|_"), form)
        for s in train
        for lemma, upos, feats, form in zip(s.lemmas, s.upos, s.feats, s.forms, strict=True)
    ]
    path = write_lexicon(tmp_path / "ud.gz", [*rows, ("ž", "NOUN|Case=Acc", "žžž")])
    word = offered(fit(tag_source("weighted", path), train)[1], NEW)[0][0]
    assert word == (Reading("ž", "NOUN", "NN", "Case=Acc"),)


@pytest.mark.parametrize("spec", ["tagger", "multi", "narrowed"])
def test_a_saved_model_asks_for_its_dictionary(spec, lexicon, tmp_path):
    tagging = fit(tag_source(spec, lexicon))[1]
    tagging.save(tmp_path)
    assert offered(load_tagging(tmp_path, lexicon), NEW) == offered(tagging, NEW)
    with pytest.raises(RehangError, match="--lexicon"):
        offered(load_tagging(tmp_path), NEW)


def test_no_gold_leaks_with_a_dictionary(lexicon):
    source = tag_source("posterior", lexicon)
    tagging = fit(source)[1]
    assert offered(tagging, source.attach(scrambled(TRAIN))) == offered(
        tagging, source.attach(TRAIN)
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "b", "c"), ("a b c",)], "line 2: not three columns"),
        ([("qq", "NNFS1", "qq")], "none of the treebank's"),
        ([(lemma, "noun", form) for lemma, _, form in entries(TRAIN)], "for only 0 of"),
    ],
)
def test_an_unfit_dictionary_is_refused(rows, message, tmp_path):
    with pytest.raises(RehangError, match=message):
        fit(tag_source("multi", write_lexicon(tmp_path / "bad.gz", rows)))


def test_the_analysers_tags_in_the_data_are_the_possible_ones():
    def analysed(s):
        words = tuple((Reading("l", "_", t, "_"), Reading("l", "_", UNSEEN, "_")) for t in s.xpos)
        return replace(s, supplied=(("possible", words),))

    tagging = fit(tag_source("weighted"), TRAIN.with_sentences(map(analysed, TRAIN)))[1]
    word = offered(tagging, [analysed(Sentence.of("q", xpos=[ACCUSATIVE]))])[0][0]
    assert [(r.xpos, r.weight) for r in word] == [(ACCUSATIVE, 0.5), (UNSEEN, 0.5)]
    with pytest.raises(RehangError, match="MMt"):
        offered(tagging, NEW)


def test_a_second_file_gives_the_tags_of_any_split(tmp_path):
    other = scrambled(TRAIN)
    source = tag_source(f"tagger:{write_conll(tmp_path / 'auto.conllu', other)}")
    shown, tagging = fit(source, TRAIN[10:])
    assert [(s.lemmas, s.xpos) for s in shown] == [(s.lemmas, s.xpos) for s in other[10:]]
    parsed = tagging.parse(source.attach(TRAIN[:10]), list).parsed
    assert [s.xpos for s in parsed] == [s.xpos for s in other[:10]]
    assert source.files == (tmp_path / "auto.conllu",)
    with pytest.raises(RehangError, match="lacks sentence 1 of"):
        source.attach(inflected(1, 5))


def test_only_a_saved_model_takes_tags_from_the_columns(tmp_path):
    tagging = fit(tag_source(f"tagger:{write_conll(tmp_path / 'auto.conllu', TRAIN)}"))[1]
    text = inflected(2, 1)
    with pytest.raises(RehangError, match="no tags from tagger"):
        tagging.parse(text, list)
    tagging.save(tmp_path)
    assert [s.xpos for s in load_tagging(tmp_path).parse(text, list).parsed] == [
        s.xpos for s in text
    ]
    with pytest.raises(RehangError, match="Tag it with the same tagger"):
        load_tagging(tmp_path).parse(NEW, list)


@pytest.mark.parametrize(
    ("spec", "lexicon", "message"),
    [
        ("tagger:a", None, "come with CSTS"),
        ("tagger:missing.conllu", None, "no such file"),
        ("multi", "missing.tsv", "is not a file"),
    ],
)
def test_what_is_missing_is_reported_before_training(spec, lexicon, message):
    with pytest.raises(RehangError, match=message):
        tag_source(spec, lexicon).attach(TRAIN)


def test_taggers_of_a_real_csts_file(real):
    treebank = real("cs-csts")
    a, b = (fit(tag_source(f"tagger:{name}"), treebank)[0][0].xpos for name in "ab")
    assert (a[3][4], b[3][4]) == ("1", "4")
