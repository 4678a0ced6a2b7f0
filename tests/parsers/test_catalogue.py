import sys
from pathlib import Path

import pytest

from rehang.parsers.catalogue import PARSERS, descriptions, make_parser
from rehang.treebank.errors import RehangError


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    (package := tmp_path / "mine-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[rehang.parsers]\noffsets = custom_parser:OffsetParser\nbroken = gone:Parser\n"
        "beam = custom_parser:OffsetParser\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")


@pytest.mark.parametrize("name", PARSERS)
def test_each_built_in_parser_answers_to_its_name(name, plugins):
    assert make_parser(name).name == name


def test_a_plugin_is_listed_and_takes_options(plugins):
    assert descriptions()["offsets"].startswith("Attaches each word")
    assert make_parser("offsets", {"reach": 3}).reach == 3


def test_a_broken_plugin_fails_alone(plugins):
    assert "No module named 'gone'" in descriptions()["broken"]
    with pytest.raises(RehangError, match="cannot be loaded"):
        make_parser("broken")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("udpip", {}, "Did you mean 'udpipe'"),
        ("udpipe", {"iteration": 1}, "Did you mean 'iterations'"),
        ("udpipe", {"iterations": "1"}, "valid integer"),
        ("udpipe", {"iterations": True}, "valid integer"),
        ("udpipe", {"iterations": 0}, "1 or more"),
        ("udpipe", {"transition_system": "swop"}, "'projective', 'swap' or 'link2'"),
        ("udpipe", {"version": "2"}, "Unknown udpipe option"),
    ],
)
def test_bad_names_and_options_are_refused(name, options, message):
    with pytest.raises(RehangError, match=message):
        make_parser(name, options)


def test_a_whole_number_will_do_for_a_fraction():
    assert make_parser("udpipe", {"l2": 1}) == make_parser("udpipe", {"l2": 1.0})


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ufal.udpipe", None)
    assert "udpipe" in descriptions()
    with pytest.raises(RehangError, match=r"pip install ufal\.udpipe"):
        make_parser("udpipe")
