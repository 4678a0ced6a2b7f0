import json
import zipfile
from pathlib import Path

import pytest
from support import TagPairParser

import rehang

SAMPLE = rehang.sample(80)
TRAIN, TEST = SAMPLE[:60], SAMPLE[60:]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    rehang.train(TRAIN, path, parsers=["counts"], transforms=["numeral-head"])
    return path


@pytest.mark.parametrize(
    "settings",
    [
        {"transforms": ["coordination-chain", "projective"]},
        {
            "transforms": ["numeral-head"],
            "inverse": "learned",
            "parsers": ["counts"],
            "tags": ["posterior"],
        },
    ],
)
def test_a_saved_model_parses_as_before_and_has_the_same_bytes_each_time(tmp_path, settings):
    model = rehang.train(TRAIN, tmp_path / "a", **settings)
    rehang.train(TRAIN, tmp_path / "b", **settings)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert rehang.parse(tmp_path / "a", [s.blind() for s in TEST]).sentences == tuple(
        s.bare() for s in model.parse(TEST)
    )


def test_a_parser_object_is_passed_again_to_load_its_model(tmp_path):
    model = rehang.train(TRAIN, tmp_path / "model", parsers=[TagPairParser()])
    assert rehang.load_model(tmp_path / "model", parsers=[TagPairParser()]).parse(
        TEST
    ) == model.parse(TEST)


def test_untagged_text_is_refused_by_a_model_of_gold_tags(saved):
    with pytest.raises(rehang.RehangError, match="--tags tagger"):
        rehang.parse(saved, [rehang.Sentence.of(["Vláda", "spí"])])


def rewritten(saved: Path, target: Path, **changes):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(
                name, json.dumps(json.loads(data) | changes) if name == "model.json" else data
            )
    return target


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "newer Rehang"),
        ({"scheme": 1}, "damaged"),
        ({"is_command": True}, "--study"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(saved, tmp_path, changes, message):
    with pytest.raises(rehang.RehangError, match=message):
        rehang.load_model(rewritten(saved, tmp_path / "model", **changes))


@pytest.mark.parametrize("place", [0.0, 0.3, 0.6, 0.9])
def test_a_damaged_model_is_refused(saved, tmp_path, place):
    data = saved.read_bytes()
    start = int(place * len(data))
    for damaged in (data[:start], data[:start] + b"\xff" * 200 + data[start + 200 :]):
        (tmp_path / "model").write_bytes(damaged)
        with pytest.raises(rehang.RehangError, match="damaged"):
            rehang.load_model(tmp_path / "model")
