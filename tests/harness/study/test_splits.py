import pytest

import rehang
from rehang.harness.study.loading import load_dataset
from rehang.harness.study.request import Request

SAMPLE = rehang.sample(40)


def corpus_of(folder, sizes, tuning=False, **settings):
    start = 0
    for name, size in sizes.items():
        rehang.write(SAMPLE[start : start + size], folder / name)
        start += size
    return load_dataset(Request(folder, None, settings), tuning=tuning)


def numbers(corpus, part):
    return [int(sentence.id.partition("-")[2]) for sentence in corpus.sentences(part)]


@pytest.mark.parametrize(
    "names",
    [
        ("x-ud-train.conllu", "x-ud-dev.conllu", "x-ud-test.conllu"),
        ("TRAIN.CONLLU", "Devel.conllu.gz", "etest.conllu"),
        ("train-1/a.conllu", "dtest/a.conllu", "etest/a.conllu"),
        ("train", "dev", "test.txt"),
        ("trainset.conllu", "devset.conllu", "testset.conllu"),
        ("test_bank.train.conllu", "test_bank.dev.conllu", "test_bank.test.conllu"),
    ],
)
def test_a_folder_is_split_as_its_names_say(tmp_path, names):
    corpus = corpus_of(tmp_path, dict(zip(names, (4, 2, 1), strict=True)), tuning=True)
    (fold,) = corpus.test.folds
    parts = [numbers(corpus, part) for part in (fold.train, corpus.dev, fold.test)]
    assert parts == [[1, 2, 3, 4], [5, 6], [7]]


@pytest.mark.parametrize(
    "names", [("latest.conllu", "restraint.conllu"), ("dev.conllu", "test.conllu")]
)
def test_a_folder_with_no_training_file_is_cross_validated(tmp_path, names):
    corpus = corpus_of(tmp_path, dict.fromkeys(names, 6))
    assert numbers(corpus, corpus.test.tested) == list(range(1, 13))
    assert [sorted([*fold.train, *fold.test]) for fold in corpus.test.folds] == [
        list(range(12))
    ] * 5


def test_every_tenth_sentence_is_put_aside(tmp_path):
    corpus = corpus_of(tmp_path, {"train.conllu": 15, "test.conllu": 10}, split="every-tenth")
    assert numbers(corpus, corpus.test.tested) == [10, 20]


def test_a_test_file_inside_the_folder_is_not_trained_on(tmp_path):
    corpus = corpus_of(tmp_path, {"a.conllu": 2, "b.conllu": 2}, test=tmp_path / "b.conllu")
    assert numbers(corpus, corpus.test.folds[0].train) == [1, 2]


def test_tuning_never_touches_the_test_sentences(tmp_path):
    corpus = corpus_of(tmp_path, {"all.conllu": 40}, tuning=True)
    used = {index for fold in corpus.scored.folds for part in fold for index in part}
    assert sorted([*used, *corpus.test.tested]) == list(range(40))


@pytest.mark.parametrize("twin", ["a.conllu.gz", "a.conll"])
def test_a_file_beside_its_own_copy_is_refused(tmp_path, twin):
    with pytest.raises(rehang.RehangError, match="twice"):
        corpus_of(tmp_path, {"a.conllu": 2, twin: 2})


def test_a_test_sentence_that_moved_in_another_version_is_not_trained_on():
    moved = SAMPLE.with_sentences([SAMPLE[39], *SAMPLE[1:39], SAMPLE[0]])
    corpus = load_dataset(Request(SAMPLE, None, {"other_training": [moved], "folds": 2}))
    parts = [corpus.other_version(SAMPLE.name, fold) for fold in corpus.test.folds]
    assert [numbers(corpus, part) for part in parts] == [list(range(21, 40)), list(range(2, 21))]
