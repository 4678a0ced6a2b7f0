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


def test_a_model_parses_token_lists_and_paths(saved, tmp_path):
    model = rehang.load_model(saved)
    rehang.write(TEST, tmp_path / "in")
    assert (
        model.parse(tmp_path / "in")
        == model.parse(rehang.to_token_lists(TEST))
        == model.parse(TEST)
    )


def test_only_the_dictionary_of_training_is_taken(tmp_path):
    lines = {
        "\t".join(word) for s in SAMPLE for word in zip(s.lemmas, s.xpos, s.forms, strict=True)
    }
    (tmp_path / "right").write_text("\n".join(lines))
    (tmp_path / "other").write_text("a\tb\tc")
    model = rehang.train(
        TRAIN, tmp_path / "m", parsers=["counts"], tags=["weighted"], lexicon=tmp_path / "right"
    )
    assert rehang.load_model(tmp_path / "m", lexicon=tmp_path / "right").parse(TEST) == model.parse(
        TEST
    )
    with pytest.raises(rehang.RehangError, match="not the dictionary"):
        rehang.load_model(tmp_path / "m", lexicon=tmp_path / "other")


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
        ({"format": 99}, "newer Rehang"),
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


@pytest.mark.parametrize(
    "text",
    [
        "# global.columns = ID FORM XPOS MY:OWN\n1-2\tab\t_\t*\n1\ta\tNN\tx\n2\tb\tVp\ty\n\n",
        "1\ta\ta\tN\tNN\t_\n2\tb\tb\tV\tVp\t_\n\n",
        "1\ta\ta\tN\tNN\t_\t2\tOld\t2\tOld\n2\tb\tb\tV\tVp\t_\t0\tOld\t0\tOld\n\n",
    ],
)
def test_the_output_holds_the_new_tree_and_none_of_the_old_whatever_the_columns(
    saved, tmp_path, text
):
    (tmp_path / "in").write_text(text)
    parsed = rehang.parse(saved, tmp_path / "in", tmp_path / "out")
    assert rehang.read(tmp_path / "out").sentences == parsed.sentences
    assert min(parsed[0].heads) == 0
    assert "Old" not in (tmp_path / "out").read_text()


def test_the_studys_test_file_is_not_trained_on(tmp_path):
    rehang.write(TRAIN, tmp_path / "data/a.conllu")
    rehang.write(TEST, tmp_path / "data/b.conllu")
    rehang.train(
        tmp_path / "data", tmp_path / "x", test=tmp_path / "data/b.conllu", parsers=["counts"]
    )
    rehang.train(TRAIN, tmp_path / "y", parsers=["counts"])
    assert (tmp_path / "x").read_bytes() == (tmp_path / "y").read_bytes()
