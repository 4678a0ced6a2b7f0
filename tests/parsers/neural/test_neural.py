import json
import logging
import shutil
import subprocess
import sys
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from inflected import inflected
from tiny_encoder import build_encoder

import rehang
from rehang.parsers.catalogue import make_parser
from rehang.parsers.check import check_parser
from rehang.parsers.neural.features import features, renumbered
from rehang.parsers.neural.parser import NeuralParser
from rehang.treebank.errors import RehangError
from rehang.treebank.sample import sample
from rehang.treebank.sentence import Reading, Sentence, is_tree


@pytest.fixture(scope="module")
def model(encoder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REHANG_CACHE", str(tmp_path_factory.mktemp("cache")))
        return NeuralParser(encoder, passes=10).train(sample(200), 1)


def study_file(folder, encoder):
    text = (
        f'parsers = ["neural"]\n[options.neural]\npasses = 2\nencoder = {json.dumps(str(encoder))}'
    )
    (folder / "study.toml").write_text(text)
    return folder / "study.toml"


def test_it_keeps_to_the_protocol(encoder):
    assert check_parser(NeuralParser(encoder, passes=8), sample(40)) == []


def test_it_learns(model):
    test = sample(60, seed=2)
    parsed = test.with_sentences(model.parse([sentence.blind() for sentence in test]))
    right = [
        ours == gold
        for a, b in zip(parsed, test, strict=True)
        for ours, gold in zip(*(zip(s.heads, s.labels, strict=True) for s in (a, b)), strict=True)
    ]
    assert np.mean(right) > 0.75


def test_it_learns_crossing_arcs_and_one_root(encoder):
    crossing = Sentence.of("abcd", heads=(3, 4, 0, 3), labels=("x", "y", "root", "z"))
    treebank = inflected(1, style="ud").with_sentences([crossing] * 4)
    model = NeuralParser(encoder, passes=30).train(treebank, 1)
    assert model.parse([crossing.blind()]) == [crossing]
    (other,) = model.parse([Sentence.of("cc" * 150)])
    assert is_tree(other.heads) and other.heads.count(0) == other.labels.count("root") == 1


def test_one_word_is_enough_to_train_on(encoder):
    word = Sentence.of(["a"], heads=[0], labels=["root"])
    model = NeuralParser(encoder, passes=2).train(sample(1).with_sentences([word]), 1)
    assert model.parse([word.blind()]) == [word]


def test_it_trains_without_bfloat16(encoder, monkeypatch):
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: False)
    treebank = sample(3)
    parsed = NeuralParser(encoder, passes=30).train(treebank, 1).parse(treebank)
    assert [sentence.heads for sentence in parsed] == [sentence.heads for sentence in treebank]


def test_probabilities(model):
    sentences = [*sample(20, seed=3), Sentence.of([]), Sentence.of(["one"])]
    all_found = model.probabilities(sentences)
    for sentence, found, parsed in zip(sentences, all_found, model.parse(sentences), strict=True):
        words = len(sentence)
        assert found.heads.shape == (words, words + 1)
        np.testing.assert_allclose(np.exp(found.heads).sum(1), 1, atol=1e-4)
        assert np.isneginf(found.heads[:, 1:].diagonal()).all()
        labels = found.labels(parsed.heads)
        assert labels.shape == (words, len(model.labels))
        np.testing.assert_allclose(np.exp(labels).sum(1), 1, atol=1e-4)
        several = found.labels(np.column_stack([[0] * words, parsed.heads]))
        np.testing.assert_allclose(several[:, 1], labels, atol=1e-4)
        (alone,) = model.probabilities([sentence.blind()])
        np.testing.assert_allclose(alone.heads, found.heads, atol=1e-3)


def test_weighted_tags_count_exactly_by_their_weights():
    noun, verb = Reading("run", "NOUN", "NN", "Number=Sing"), Reading("go", "VERB", "VB", "_")
    word, scheme = Sentence.of(["runs"]), inflected(1, style="ud").scheme
    mixed = replace(word, readings=((noun._replace(weight=0.7), verb._replace(weight=0.3)),))
    names, weights = features([word.with_tags([noun]), word.with_tags([verb]), mixed], scheme)
    first, second, both = renumbered(names, weights, sorted(names)).toarray()
    assert (first != second).sum() == 7
    np.testing.assert_allclose(both, 0.7 * first + 0.3 * second, atol=1e-6)


def test_the_model_does_not_depend_on_the_cache_or_on_threads(encoder, cache, tmp_path):
    import torch

    parser, treebank = NeuralParser(encoder, passes=2), sample(30)
    parser.train(treebank, 1).save(tmp_path / "cold")
    parser.train(treebank, 2).save(tmp_path / "other")
    shutil.rmtree(cache)
    assert parser.precompute_seconds(treebank) > 0
    for part in (treebank[20:], treebank[::-1]):
        parser.precompute(part)
    assert parser.precompute_seconds(treebank) == 0
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    torch.set_num_threads(3)
    parser.train(treebank, 1).save(tmp_path / "warm")
    assert torch.get_num_threads() == 3 and torch.equal(state, torch.get_rng_state())
    torch.set_num_threads(threads)
    cold, warm, other = (
        (tmp_path / n / "neural.npz").read_bytes() for n in ("cold", "warm", "other")
    )
    assert cold == warm != other


@pytest.mark.parametrize("tags", ["none", "gold+reduced", "multi", "weighted", "narrowed"])
def test_tag_sources_and_model_files(encoder, tags, tmp_path):
    train, test = inflected(20), inflected(5, 1)
    trained = rehang.train(
        train, tmp_path / "model", study=study_file(tmp_path, encoder), tags=tags
    )
    assert rehang.parse(tmp_path / "model", test) == trained.parse(test)
    with ZipFile(tmp_path / "model") as archive:
        assert all(name.endswith((".json", ".npz")) for name in archive.namelist())
        assert json.loads(archive.read("parser/neural.json"))["settings"]["encoder"] == encoder


def test_a_model_follows_its_encoder_and_refuses_another(encoder, tmp_path):
    first = shutil.copytree(encoder, tmp_path / "first")
    trained = rehang.train(sample(10), tmp_path / "model", study=study_file(tmp_path, first))
    expected = trained.parse(sample(5, seed=2))
    moved = first.rename(tmp_path / "moved")
    with pytest.raises(RehangError, match="neither a folder"):
        rehang.load_model(tmp_path / "model")
    loaded = rehang.load_model(tmp_path / "model", study=study_file(tmp_path, moved))
    assert loaded.parse(sample(5, seed=2)) == expected
    before = repr(NeuralParser(str(moved)))
    build_encoder(moved, seed=1)
    assert repr(NeuralParser(str(moved))) != before
    with pytest.raises(RehangError, match="has changed"):
        rehang.load_model(tmp_path / "model", study=study_file(tmp_path, moved))


def test_train_shows_its_progress(encoder, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "rehang"):
        rehang.train(sample(600), study=study_file(tmp_path, encoder))
    assert "Encoding" in caplog.text and "Training" in caplog.text


@pytest.mark.parametrize(
    "options", [{"passes": 0}, {"layers": []}, {"layers": [0]}, {"layers": [3]}]
)
def test_bad_options(encoder, options):
    with pytest.raises(RehangError, match=r"passes|layers"):
        make_parser("neural", {"encoder": encoder} | options).train(sample(2), 1)


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_planning_does_not_import_torch(encoder):
    done = python(f"""
import sys, rehang, rehang.cli.main
from rehang.parsers.catalogue import descriptions, make_parser
from rehang.treebank.sample import sample
descriptions()
parser = make_parser("neural", {{"encoder": {encoder!r}}})
print(parser.seconds(1000) > 0, parser.precompute_seconds(sample(5)) > 0, "torch" in sys.modules)
""")
    assert done.stdout.split() == ["True", "True", "False"]


def test_without_the_extra_one_message_says_what_to_do():
    done = python("""
import sys
sys.modules["torch"] = None
from rehang.parsers.catalogue import make_parser
make_parser("neural")
""")
    assert "RehangError" in done.stderr and "[neural]" in done.stderr.splitlines()[-1]
