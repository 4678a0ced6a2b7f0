import json
import logging
import os
import subprocess
import sys

import pytest

import rehang
from rehang.cli.main import COMMANDS, main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with a small split treebank. Gives the exit code and stdout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("rehang"), "handlers", [])
    sample = rehang.sample(90)
    rehang.write(sample[:60], "data/train.conllu")
    rehang.write(sample[60:], "data/test.conllu")

    def run(line):
        with pytest.raises(SystemExit) as exit_:
            main(line.split())
        return exit_.value.code, capsys.readouterr().out

    return run


def program(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=False, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    code, out = cli(f"{command} --help")
    assert (code, out.split()[:3]) == (0, ["Usage:", "rehang", command])


def test_import_and_help_load_nothing_heavy():
    imports = program("-X", "importtime", "-m", "rehang", "--help", text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "pandas", "matplotlib", "numpy", "scipy", "pydantic"}


def test_every_public_name_loads_and_is_documented():
    assert [name for name in rehang.__all__ if not getattr(rehang, name).__doc__] == []


def test_inspect_counts(cli):
    facts = json.loads(cli("inspect data --json")[1])
    assert (facts["sentences"], facts["words"], facts["scheme"]) == (
        90,
        rehang.sample(90).words,
        "prague",
    )
    papers = ("compound-rn", "compound-rnr", "under-numerals", "foreign", "passives", "copulas")
    assert all(facts["constructions"][name] for name in (*papers, "non-projective"))


def test_transform_and_undo_give_back_the_bytes(cli, tmp_path):
    names = "-t numeral-head -t coordination-chain"
    assert cli(f"transform data/train.conllu {names} -o there.conllu")[0] == 0
    assert cli(f"transform there.conllu {names} --undo -o back.conllu")[0] == 0
    original = (tmp_path / "data/train.conllu").read_bytes()
    assert (
        (tmp_path / "back.conllu").read_bytes()
        == original
        != (tmp_path / "there.conllu").read_bytes()
    )
    assert cli(f"transform data {names} --check")[0] == 0


def test_train_parse_and_score_give_the_score_of_ablate(cli):
    assert cli("train data -p counts -t numeral-head -o model")[0] == 0
    assert cli("parse model data/test.conllu -o parsed.conllu")[0] == 0
    assert "is also an input" in cli("parse model data/test.conllu -o data/test.conllu")[0]
    assert "is also an input" in cli("parse model data -o data/test.conllu")[0]
    assert "is a model" in cli("parse model data/test.conllu -o model")[0]
    (scores,) = json.loads(cli("score data/test.conllu parsed.conllu --json")[1])
    code, table = cli("ablate data -p counts -t numeral-head --seeds 1 -j 1 -o out")
    row = rehang.load_run("out").scores.query("variant == 'numeral-head'").iloc[0]
    assert (code, row.las) == (0, pytest.approx(scores["las"], abs=1e-3))
    assert max(map(len, table.splitlines())) <= 80


def test_a_dry_run_lists_cells_and_writes_nothing(cli, tmp_path):
    code, out = cli("ablate data -t placebo --seeds 2 --seed 7 --dry-run -o out")
    assert (code, out.splitlines()[0]) == (0, "24 cells, 24 to train")
    assert not (tmp_path / "out").exists()


def test_a_failed_cell_makes_the_exit_status_non_zero(cli, tmp_path):
    (tmp_path / "study.toml").write_text(
        'parsers = ["counts", "bad"]\ntransforms = []\nseeds = 1\n'
        '[commands.bad]\ntrain = ["false", "{train}"]\nparse = ["false", "{input}", "{output}"]\n'
    )
    assert "Cells that failed: 6" in cli("ablate data --study study.toml -j 1 -o out")[0]
    assert set(rehang.load_run("out").scores.parser) == {"counts"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ablate data -t numeral-haed -o out", "Did you mean 'numeral-head'"),
        ("ablate data -p baem -o out", "Did you mean 'beam'"),
        ("ablate data --tags taggr -o out", "Did you mean 'tagger'"),
        ("ablate data --scheme prage -o out", "Did you mean 'prague'"),
        ("ablate data --inverse mark -o out", "Did you mean 'marks'"),
        ("ablate data -j 0 -o out", "1 or more"),
        ("ablate nowhere -o out", "nowhere: No such file"),
        ("curve data -o out", "--vary"),
        ("convert data -o data", "is a folder"),
        ("parse data/test.conllu data/test.conllu -o out", "no Rehang model"),
        ("parse nothing data/test.conllu -o out", "nothing: No such file"),
        ("score data/train.conllu data/test.conllu -o out", "The texts differ"),
        ("convert data -o out.a", "cannot write PML"),
        ("train data -o data/test.conllu", "is a treebank"),
        ("convert data -o data/test.conllu", "is also an input"),
        ("ablate data --lexicon x.tsv -o out", "need no dictionary"),
        ("report data", "not a run folder"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(cli, tmp_path, line, message):
    code, out = cli(line)
    assert (message in code, out) == (True, ""), code
    assert not (tmp_path / "out").exists()


def test_standard_streams_work_in_the_c_locale(cli, tmp_path):
    text = (tmp_path / "data/test.conllu").read_bytes()
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    copied = program("-m", "rehang", "convert", "-", "-o", "-", input=text, env=environment)
    assert (copied.stdout, copied.stderr) == (text, b"")
    (tmp_path / "žluť a.conllu").write_bytes(text)
    scored = program(
        "-m", "rehang", "score", "-", "žluť a.conllu", "--json", input=text, env=environment
    )
    assert [(s["system"], s["las"]) for s in json.loads(scored.stdout)] == [("žluť a.conllu", 100)]


def test_a_run_in_the_treebanks_own_folder_adds_nothing_to_the_treebank(cli):
    rehang.write(rehang.sample(30), "own/all.conllu")
    assert cli("ablate own -p counts -t projective --seeds 1 --folds 2 -j 1 -o own")[0] == 0
    assert len(rehang.read("own")) == 30


def test_a_pipe_can_be_trained_on(cli, tmp_path):
    text = (tmp_path / "data/test.conllu").read_bytes()
    done = program("-m", "rehang", "ablate", "/dev/stdin", "--dry-run", "-o", "out", input=text)
    assert done.returncode == 0, done.stderr


def test_marks_that_are_missing_or_left_over_are_pointed_out(cli, caplog):
    cli("transform data/test.conllu -t numeral-head -o marked.conllu")
    cli("transform marked.conllu -t projective --undo -o same.conllu")
    cli("score data/test.conllu marked.conllu")
    assert "no marks of projective" in caplog.text
    assert "marked.conllu has marks" in caplog.text


def test_a_test_set_of_another_scheme_is_pointed_out(cli, tmp_path, caplog):
    (tmp_path / "ud.conllu").write_text("1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n")
    cli("ablate data --test ud.conllu --dry-run -o out")
    assert "not of the scheme prague" in caplog.text


def test_an_earlier_result_is_not_replaced_by_the_run_that_reads_it(cli, tmp_path):
    odd = os.fsdecode(b"\xe8.conllu")
    (tmp_path / "data/test.conllu").rename(tmp_path / odd)
    assert cli(f"score {odd} {odd} -o out")[0] == 0
    assert "is an input" in cli(f"score out/gold/test.conllu {odd} -o out")[0]
    assert cli(f"ablate {odd} -p counts -t placebo --seeds 1 --folds 2 -j 1 -o run")[0] == 0
    assert "is an input" in cli("ablate run/gold/test.conllu -o run")[0]
