import pytest

import rehang
from rehang.harness.study.request import Request
from rehang.harness.study.settings import Settings, Study

STUDY = 'treebank = "data/x.conllu"\nparsers = "counts"\nseeds = 2\n\n[rules.r]\nedit = "swap"\n'


def study_of(tmp_path, text, **settings):
    (tmp_path / "study.toml").write_bytes(text.encode())
    return Request(None, tmp_path / "study.toml", settings).study


@pytest.mark.parametrize("text", [STUDY, "\ufeff" + STUDY.replace("\n", "\r\n"), STUDY.rstrip()])
def test_paths_start_at_the_file_and_options_override_it(tmp_path, text):
    study = study_of(tmp_path, text, seeds=4, seed=None)
    assert (study.treebank, study.parsers) == (tmp_path / "data/x.conllu", ["counts"])
    assert study.seed_list == [1, 2, 3, 4]
    assert study_of(tmp_path, study.toml()) == study


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seedss = 1", "Did you mean 'seeds'"),
        ('inverse = "lerned"', "Did you mean 'learned'"),
        ("seeds = 0", "'seeds' is 0"),
        ("seeds = true", "'seeds' is True"),
        ("format = 99", "newer Rehang"),
        ("parsers = [“beam”]", "line 1.*straight quotes"),
        ('[commands.x]\ntrain = "a b"\nparse = ["a"]', "not a shell line"),
        ('[commands.x]\ntrian = ["a"]\nparse = ["a"]', "Did you mean 'train'"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(rehang.RehangError, match=f"study.toml.*{message}"):
        study_of(tmp_path, text)


def test_every_key_is_a_keyword_of_the_python_calls():
    assert (
        Study.model_fields.keys() - {"format", "treebank", "other"}
        == Settings.__annotations__.keys()
    )


@pytest.mark.parametrize("is_folder", [True, False])
def test_an_encoders_folder_starts_at_the_study_file(tmp_path, is_folder):
    if is_folder:
        (tmp_path / "my/encoder").mkdir(parents=True)
    study = study_of(tmp_path, '[options.neural]\nencoder = "my/encoder"')
    expected = str(tmp_path / "my/encoder") if is_folder else "my/encoder"
    assert study.options["neural"]["encoder"] == expected
