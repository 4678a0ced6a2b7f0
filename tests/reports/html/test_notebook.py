import pytest
from IPython.core.interactiveshell import InteractiveShell
from lxml import etree
from traitlets.config import Config

import rehang
from rehang.reports.html.drawing import sentence_svg
from rehang.reports.html.notebook import register


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path_factory.mktemp("ip")))
    shell.display_formatter.active_types = shell.display_formatter.format_types
    register()
    yield lambda thing: shell.display_formatter.format(thing)[0]
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_sentences_and_results_are_drawn(shown, contest, audited):
    assert shown(contest.gold()[0])["text/html"].count("<svg") == 1
    assert shown(contest.gold())["text/html"].count("<svg") == 3
    assert "Better than poor: good" in shown(contest)["text/html"]
    assert "conj of word299" in shown(rehang.load_run(audited[0]))["text/html"]
    assert shown(rehang.plot(contest, "effects"))["image/png"]
    for thing in (contest, contest.gold(), rehang.load_run(audited[0])):
        assert not any(tag in shown(thing)["text/html"] for tag in ("<script", "<img"))


def drawn(sentence):
    image = etree.fromstring(sentence_svg(sentence))
    words = image.xpath("*[@font-size='14']")
    arcs = image.xpath("*[@d]")
    return [word.text for word in words], [float(word.get("x")) for word in words], len(arcs)


def test_a_drawing_has_each_word_in_reading_order_with_its_arc(contest):
    for number, sentence in enumerate(contest.gold()[:3]):
        forms, places, arcs = drawn(sentence)
        assert forms == list(sentence.forms) and arcs == len(sentence)
        assert places == sorted(places, reverse=number == 1)
    assert drawn(contest.gold()[0].blind())[2] == 0
