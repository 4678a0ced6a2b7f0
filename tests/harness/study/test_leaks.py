"""No text stands on both sides of a split, or counts twice."""

from dataclasses import replace

import pytest
from support import TagPairParser

import rehang
from rehang.harness.study.loading import load_dataset
from rehang.harness.study.request import Request

SAMPLE = rehang.sample(200)
TRAIN, DEV, TEST = SAMPLE[:140], SAMPLE[140:170], SAMPLE[170:]


def corpus_of(folder, files, tuning=False, **settings):
    for name, sentences in files.items():
        rehang.write(sentences, folder / name)
    return load_dataset(Request(folder, None, settings), tuning=tuning)


def parsed(treebank):
    return [s.with_tree([0] * len(s), s.labels) for s in treebank]


def shouted(treebank):
    return [replace(s, forms=tuple(map(str.upper, s.forms))) for s in treebank]


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("x-test.parsed.conllu", parsed(TEST)),
        ("x-test - Copy.conllu", TEST),
        ("x-train (1).conllu", TRAIN[:100]),
        ("test/old/a.conllu", TEST[:10]),
        ("test/b.conllu", TRAIN[:4]),
    ],
)
def test_a_copy_of_a_file_is_refused_and_both_are_named(tmp_path, name, copy):
    with pytest.raises(rehang.RehangError, match="largely repeat") as error:
        corpus_of(tmp_path, {"x-train.conllu": TRAIN, "x-test.conllu": TEST, name: copy})
    assert name in str(error.value)
    assert "x-test.conllu" in str(error.value) or "x-train.conllu" in str(error.value)


@pytest.mark.parametrize("command", [rehang.read, rehang.train, rehang.find_errors])
def test_a_backup_is_refused_by_every_command(tmp_path, command):
    for name in ("x.train", "x.train.bak"):
        rehang.write(TRAIN, tmp_path / name)
    with pytest.raises(rehang.RehangError, match=r"x\.train and .*x\.train\.bak"):
        command(tmp_path)


@pytest.mark.parametrize("part", ["dev", "test"])
@pytest.mark.parametrize("respell", [list, shouted])
def test_a_part_inside_the_training_set_is_refused(tmp_path, part, respell):
    files = {"dev.conllu": DEV, "test.conllu": TEST}
    files["train.conllu"] = [*TRAIN, *respell(files[f"{part}.conllu"][:12])]
    with pytest.raises(rehang.RehangError, match=rf"12 of the 30 .*{part}\.conllu.*train\.conllu"):
        corpus_of(tmp_path, files, tuning=True)


def test_a_test_set_inside_another_training_set_is_refused():
    with pytest.raises(rehang.RehangError, match="also stand in the training set of"):
        load_dataset(Request(TRAIN, None, {"test": TEST, "other_training": [SAMPLE]}))


def test_natural_repeats_stay_in_a_given_split_and_are_counted(tmp_path):
    corpus = corpus_of(tmp_path, {"train.conllu": [*TRAIN, TEST[0]], "test.conllu": TEST})
    assert list(map(len, corpus.test.folds[0])) == [141, 30]
    assert corpus.notes == [
        "Read the training set from train.conllu; the test set from test.conllu.",
        "1 of the 30 sentences of the test set also stand in the training set.",
    ]


@pytest.mark.parametrize(
    ("settings", "tuning"), [({}, False), ({"split": "every-tenth"}, False), ({}, True)]
)
def test_no_fold_trains_on_a_copy_of_what_it_scores(settings, tuning):
    sentences = [*shouted(SAMPLE[179:]), *SAMPLE, *SAMPLE[30:40]]
    corpus = load_dataset(Request(sentences, None, settings), tuning=tuning)
    for fold in corpus.test.folds + corpus.scored.folds:
        train, test = ({" ".join(s.forms).lower() for s in corpus.sentences(p)} for p in fold)
        assert not train & test


def test_a_corpus_that_is_there_twice_gives_the_results_of_one():
    settings = {"parsers": [TagPairParser()], "transforms": ["numeral-head"], "jobs": 1}
    once, twice = (rehang.ablate(s, **settings) for s in (list(TEST), [*TEST, *TEST]))
    assert once.effects.equals(twice.effects)
    assert any("30 copies" in note for note in twice.notes)


def test_a_text_with_two_annotations_is_refused():
    with pytest.raises(rehang.RehangError, match="twice, with different trees"):
        load_dataset(Request([*TEST, *parsed(TEST)], None, {}))


def test_a_folder_beats_the_names_in_it_at_any_depth(tmp_path):
    files = {
        "train/driving-test.conllu": TRAIN[:50],
        "train/web/dev/a.conllu": TRAIN[50:],
        "test/train-times.conllu": TEST,
        "test/b.conllu": DEV,
        "drafts/a.conllu": TEST,
    }
    corpus = corpus_of(tmp_path, files)
    assert corpus.files == {
        "training set": ["train/driving-test.conllu", "train/web/dev/a.conllu"],
        "test set": ["test/b.conllu", "test/train-times.conllu"],
    }
    assert "Not read, as neither train, dev nor test: drafts." in corpus.notes
    named = load_dataset(Request(tmp_path / "train", None, {"test": tmp_path / "test"}))
    assert list(map(len, named.test.folds[0])) == [140, 60]


def test_results_inside_the_treebank_are_not_read(tmp_path):
    corpus = corpus_of(tmp_path, {"train.conllu": TRAIN, "test.conllu": TEST})
    rehang.score(TEST, TEST, out=tmp_path / "test-run")
    assert load_dataset(Request(tmp_path, None, {})).files == corpus.files
