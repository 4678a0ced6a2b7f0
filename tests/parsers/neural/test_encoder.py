import json
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from tiny_encoder import POSITIONS, WIDTH, build_encoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from rehang.parsers.neural.encoder import Encoder  # noqa: E402
from rehang.parsers.neural.encoder_files import find_encoder  # noqa: E402
from rehang.parsers.neural.hardware import Hardware  # noqa: E402
from rehang.parsers.neural.subwords import windows  # noqa: E402
from rehang.treebank.errors import RehangError  # noqa: E402

EXACT = Hardware(torch.device("cpu"), torch.float32)
SENTENCES = [("A", "cat", "sat", "."), ("Go",), ("in", "New York", "10 000", "times")]


def load(folder, hardware=EXACT, layers=(1, 2)):
    return Encoder(find_encoder(str(folder)), layers, hardware)


@pytest.mark.parametrize("layers", [(1,), (1, 2)])
@pytest.mark.parametrize("kind", ["xlm-roberta", "bert", "distilbert", "electra", "mpnet"])
def test_vectors_are_those_of_plain_transformers(kind, layers, tmp_path):
    build_encoder(tmp_path, kind)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    model = transformers.AutoModel.from_pretrained(tmp_path)
    for forms, ours in zip(SENTENCES, load(tmp_path, EXACT, layers).encode(SENTENCES), strict=True):
        given = tokenizer(list(forms), is_split_into_words=True, return_tensors="pt")
        states = model(given.input_ids, output_hidden_states=True).hidden_states
        mean = sum(states[layer][0] for layer in layers).detach().numpy() / len(layers)
        owners = np.array(given.word_ids())
        expected = [mean[owners == word].mean(0) for word in range(len(forms))]
        np.testing.assert_allclose(ours, expected, atol=3e-3)


@pytest.mark.parametrize("hardware", [EXACT, Hardware.best()], ids=["exact", "best"])
def test_vectors_do_not_depend_on_other_sentences(encoder, hardware):
    loaded = load(encoder, hardware)
    crowd = [(f"w{number}",) * (1 + number % 7) for number in range(200)]
    together = loaded.encode([*crowd, *SENTENCES])[len(crowd) :]
    for forms, vectors in zip(SENTENCES, together, strict=True):
        assert np.array_equal(loaded.encode([forms])[0], vectors)


def test_windows_give_every_subword_once_with_context():
    for subwords, size in product(range(1, 70), (1, 4, 9, 20)):
        found = list(windows(subwords, size))
        assert [place for _, kept in found for place in kept] == list(range(subwords))
        for seen, kept in found:
            assert len(seen) == min(size, subwords)
            assert seen.start == 0 or kept.start - seen.start >= size // 4
            assert seen.stop == subwords or seen.stop - kept.stop >= size // 4


def test_nothing_of_a_long_sentence_or_word_is_cut_off(encoder):
    long = ("ab",) * 2 * POSITIONS + ("x" * 2 * POSITIONS,)
    changed = (*long[:-1], long[-1][:-1] + "y")
    first, second, start = load(encoder).encode([long, changed, long[: POSITIONS // 2 - 2]])
    assert first.shape == (len(long), WIDTH) and np.isfinite(first).all()
    assert np.array_equal(first[:5], start[:5]) and np.array_equal(first[:5], second[:5])
    assert not np.array_equal(first[-1], second[-1])


@pytest.mark.parametrize("form", ["\u00ad", "\u200b", " ", "\u0301"])
def test_a_form_without_subwords_is_an_unknown_word(encoder, form):
    odd, unknown = load(encoder).encode([("a", form, "b"), ("a", "猫", "b")])
    assert np.array_equal(odd, unknown)


def test_a_form_is_never_a_special_token(encoder):
    special, spelt = load(encoder).encode([("<pad>",), ("< pad >",)])
    assert np.array_equal(special, spelt)


def test_broken_folders_are_refused(encoder, tmp_path):
    folder = Path(shutil.copytree(encoder, tmp_path / "copy"))
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3}))
    with pytest.raises(RehangError, match="weights lack"):
        load(folder, layers=(3,))
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(RehangError, match="cannot be used"):
        load(folder)
    (folder / "tokenizer.json").unlink()
    with pytest.raises(RehangError, match="no whole encoder"):
        load(folder)
    with pytest.raises(RehangError, match="neither a folder nor a name"):
        load(tmp_path / "missing")


def test_without_a_network_only_a_downloaded_encoder_is_found(encoder, tmp_path):
    repository, commit = tmp_path / "models--someone--tiny", "a1" * 20
    shutil.copytree(encoder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    script = """
from rehang.parsers.neural.encoder_files import find_encoder
print(find_encoder("someone/tiny").revision)
find_encoder("someone/other")
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], env=offline, capture_output=True, text=True
    )
    assert done.stdout.strip() == commit
    assert "RehangError: The encoder someone/other could not be downloaded" in done.stderr
