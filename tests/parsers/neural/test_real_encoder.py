"""Run by `make test-encoder`, which downloads the default encoder."""

import os

import numpy as np
import pytest

import rehang
from rehang.parsers.neural.parser import NeuralParser

pytestmark = pytest.mark.skipif(
    not os.environ.get("REHANG_TEST_ENCODER"), reason="REHANG_TEST_ENCODER is not set"
)


def test_a_few_hundred_sentences_teach_it_more_than_beam(real, tmp_path):
    train, dev = real("hu-szeged", "train")[:300], real("hu-szeged", "dev")[:100]
    scores = {}
    for parser, tags in (("neural", "none"), ("beam", "gold")):
        rehang.train(train, tmp_path / parser, parsers=[parser], tags=tags)
        (scores[parser],) = rehang.score(dev, rehang.parse(tmp_path / parser, dev))
    assert scores["neural"]["las"] > max(75, scores["beam"]["las"])


def test_odd_sentences_get_vectors_that_do_not_depend_on_others(monkeypatch, tmp_path):
    odd = rehang.Sentence.of(["\u00ad", "New York", "</s>", *map(str, range(700))])
    short = [rehang.Sentence.of(["It", "is", str(number), "."]) for number in range(40)]
    vectors = NeuralParser().vectors()
    together = vectors.of([odd, *short])
    assert len(np.unique(together[0], axis=0)) == len(odd) and np.isfinite(together[0]).all()
    monkeypatch.setenv("REHANG_CACHE", str(tmp_path / "other"))
    assert np.array_equal(vectors.of(short[-1:])[0], together[-1])
