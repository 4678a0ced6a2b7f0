import os
import pickle
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

from rehang.parsers.check import check_parser
from rehang.parsers.external.command import CommandParser
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

HERE = Path(__file__).parent
MOCK = (sys.executable, "{study}/mock_program.py")
TRAIN = (*MOCK, "train", "{train}", "{model}")
PARSE = (*MOCK, "parse", "{model}", "{input}", "{output}")
PRAGUE = Treebank(
    (
        Sentence.of(
            ["Přišlo", "10 000", "lidí", "."],
            xpos=["Vp", "C=", "NN", "Z:"],
            heads=[0, 1, 2, 0],
            labels=["Pred~v", "Sb", "Atr~c1", "AuxK"],
        ),
        Sentence.of(
            ["Psi", "a", "kočky", "!"],
            xpos=["NN", "J^", "NN", "Z:"],
            heads=[2, 0, 2, 0],
            labels=["Atr_c1", "Coord", "Atr|c1", "AuxK"],
        ),
    ),
    load_scheme("prague"),
)
BLIND = [sentence.blind() for sentence in PRAGUE]


def mock(train=TRAIN, parse=PARSE, **settings):
    return CommandParser("mine", train, parse, **{"folder": HERE, **settings})


def python(code, *arguments):
    return (sys.executable, "-c", code, *arguments)


@pytest.fixture(autouse=True)
def nothing_is_left_behind(tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch with space")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    "settings", [{"format": "conllu"}, {"format": "conllx"}, {"single_root": True}]
)
def test_marks_roots_and_spaces_come_back_and_no_gold_goes_out(settings):
    assert mock(**settings).train(PRAGUE, 1).parse(PRAGUE) == list(PRAGUE)


def test_a_parsers_own_root_label_becomes_the_treebanks():
    unseen = Sentence.of(["Prší", "?"], xpos=["VB", "Z:"])
    assert mock().train(PRAGUE[:1], 1).parse([unseen])[0].labels == ("Pred~v", "AuxK")


def test_it_passes_the_conformance_check():
    assert check_parser(mock(), PRAGUE) == []
    assert pickle.loads(pickle.dumps(mock())) == mock()


def test_ill_formed_trees_are_returned_as_they_are():
    model = mock(parse=(*PARSE, "ill-formed")).train(PRAGUE, 1)
    assert model.parse(BLIND)[0].heads == (2, 1, 99, 0)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("nothing", "wrote nothing"),
        ("empty", "wrote nothing"),
        ("drop-sentence", "1 sentences for 2"),
        ("drop-word", "3 words for 4"),
        ("change-word", "changed the word 'Přišlo' to 'other'"),
        ("no-head", "without a head"),
        ("short-row", "output.conllu, line 1"),
    ],
)
def test_bad_output_fails_with_the_log(fault, message):
    with pytest.raises(RehangError, match=f"(?s)Parsing with mine failed.*{message}.*them all"):
        mock(parse=(*PARSE, fault)).train(PRAGUE, 1).parse(BLIND)


def test_an_older_output_is_never_read(tmp_path):
    once = "import os, subprocess, sys; os.mkdir(sys.argv[1]); subprocess.run(sys.argv[2:])"
    quiet = f"try: exec({once!r})\nexcept FileExistsError: pass"
    model = mock(parse=python(quiet, str(tmp_path / "ran"), *PARSE)).train(PRAGUE, 1)
    assert model.parse(BLIND) == list(PRAGUE)
    with pytest.raises(RehangError, match="wrote nothing"):
        model.parse(BLIND)


def test_a_failure_shows_only_the_end_of_the_log_without_terminal_codes():
    noisy = "for n in range(5000): print('\\x1b[31mstep', n, '\\x07')\nraise SystemExit(3)"
    with pytest.raises(RehangError, match=r"Training mine failed.*status 3") as failure:
        mock(train=python(noisy)).train(PRAGUE, 1)
    assert str(failure.value).splitlines()[2:] == [f"    step {n}" for n in range(4980, 5000)]


def test_arguments_reach_the_program_as_they_are(tmp_path):
    texts = ["a b; $(x) *", '{"depth": 2}', "{{print}}", "--seed={seed}", "{study}"]
    folder = tmp_path / "{seed}"
    with pytest.raises(RehangError) as failure:
        train = python("import sys; sys.exit(str(sys.argv[1:]))", *texts)
        mock(train=train, folder=folder).train(PRAGUE, 7)
    assert str([*texts[:2], "{print}", "--seed=7", str(folder)]) in str(failure.value)


def test_a_script_named_without_its_folder_gets_a_hint():
    with pytest.raises(RehangError, match=r"write \{study\}/mock_program.py"):
        mock(train=(sys.executable, "mock_program.py")).train(PRAGUE, 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": (*MOCK, "{modle}")}, "Did you mean 'model'"),
        ({"parse": (*MOCK, "{train}")}, "Unknown parse placeholder 'train'"),
        ({"parse": ("no-such-parser",)}, "'no-such-parser' was not found"),
        ({"parse": ("./mock_program.py",)}, "Make it executable"),
        ({"parse": ("{model}/run",)}, "must start with a program"),
        ({"train": ("my-parser train",)}, "an item of its own"),
        ({"train": "my-parser train"}, "lists of arguments"),
        ({"format": "conll"}, "Unknown format"),
        ({"timeout": 0}, "timeout must be"),
    ],
)
def test_bad_settings_are_refused_before_training(settings, message):
    with pytest.raises(RehangError, match=message):
        mock(**settings).verify()


def test_a_saved_model_is_repeatable_and_names_no_program(tmp_path):
    saved = []
    for name in "ab":
        (tmp_path / name).mkdir()
        mock().train(PRAGUE, 1).save(tmp_path / name)
        saved.append(b"".join(map(Path.read_bytes, sorted((tmp_path / name).iterdir()))))
    assert saved[0] == saved[1]
    assert b"mock_program" not in saved[0] and sys.executable.encode() not in saved[0]
    (tmp_path / "a" / "command.npz").write_bytes(saved[0][-300:])
    with pytest.raises(RehangError, match="damaged"):
        mock().load(tmp_path / "a")


def test_the_model_may_be_a_folder():
    make = "import os, sys; os.makedirs(sys.argv[1] + '/empty')"
    parser = mock(
        train=python(make + "; open(sys.argv[1] + '/weights', 'w')", "{model}"),
        parse=python("import os, sys; sys.exit(str(sorted(os.listdir(sys.argv[1]))))", "{model}"),
    )
    with pytest.raises(RehangError, match=r"\['empty', 'weights'\]"):
        parser.train(PRAGUE, 1).parse(BLIND)


def test_the_maltparser_recipe_drives_a_mock_of_its_command_line(tmp_path, monkeypatch):
    java = tmp_path / "java"
    java.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{HERE}/mock_program.py" "$@"\n')
    java.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    recipe = tomllib.loads((HERE.parents[2] / "examples" / "maltparser.toml").read_text())
    parser = CommandParser("malt", **recipe["commands"]["malt"])
    first, second = parser.train(PRAGUE[:1], 1), parser.train(PRAGUE[1:], 1)
    assert first.parse(BLIND[:1]) + second.parse(BLIND[1:]) == list(PRAGUE)
    assert list(tmp_path.iterdir()) == [java]


@pytest.mark.parametrize(
    ("argument", "ignored"), [("{model}", True), ("{{seed}}", True), ("--seed={seed}", False)]
)
def test_a_command_that_is_not_given_the_seed_ignores_it(argument, ignored):
    assert CommandParser("mine", ["train", argument], ["parse"]).ignores_seed == ignored
    assert CommandParser("mine", ["train"], ["parse", argument]).ignores_seed == ignored
