import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from support import tree

import rehang
from rehang.reports.html import examples
from rehang.reports.text.answer import answer


def arcs(treebank):
    return [arc for s in treebank for arc in zip(s.heads, s.labels, strict=True)]


def tabs(page):
    texts = page.locator("#viewer-tabs button").all_inner_texts()
    return {text.split(":")[0]: int(re.sub(r"\D", "", text)) for text in texts}


def open_all_sentences(page):
    while page.is_visible("#viewer-more"):
        page.click("#viewer-more")


@pytest.fixture
def copy(contest, tmp_path):
    return shutil.copytree(contest.folder, tmp_path / "copy")


@pytest.mark.parametrize(("metric", "parts"), [("uas", 1), ("las", 2)])
def test_an_effect_leads_to_its_mended_and_broken_words(contest, visit, metric, parts):
    gold, poor, good = map(arcs, (contest.gold(), *map(contest.prediction, ("poor", "good"))))
    rights = Counter(
        (a[:parts] == g[:parts], b[:parts] == g[:parts])
        for g, a, b in zip(gold, poor, good, strict=True)
    )
    page = visit(contest.folder)
    page.click(f"#metric-{metric}")
    row = page.locator("#effects tr", has_text="good")
    delta = 100 * (rights[False, True] - rights[True, False]) / len(gold)
    assert f"{delta:+.2f}" in row.inner_text()
    row.click()
    assert tabs(page) == {
        "Mended": rights[False, True],
        "Broken": rights[True, False],
        "Wrong in both": rights[False, False],
        "Right in both": rights[True, True],
    }
    assert page.locator("#viewer .tree-name").all_inner_texts()[:3] == ["gold", "poor", "good"]
    assert "sample" not in page.inner_text("#viewer-note")
    open_all_sentences(page)
    assert page.locator("#viewer .text mark").count() == rights[False, True]
    page.click("#viewer .unfold")
    assert page.locator("#viewer .arc.mended").count() == rights[False, True]
    page.keyboard.press("Escape")
    assert not page.is_visible("#viewer")


def test_a_construction_and_a_confusion_lead_to_their_words(contest, visit):
    pairs = list(zip(arcs(contest.gold()), arcs(contest.prediction("poor")), strict=True))
    page = visit(contest.folder)
    page.click("#family-relations")
    page.click("#accuracy tr:has-text('relation:det')")
    right = Counter(gold[0] == parsed[0] for gold, parsed in pairs if gold[1] == "det")
    assert tabs(page) == {"Wrong": right[False], "Right": right[True]}
    page.click("#viewer-close")

    confused = sum((gold[1], parsed[1]) == ("obj", "det") for gold, parsed in pairs)
    row = page.locator("#confusions tr:has-text('obj parsed as det')")
    assert row.locator(".number").first.inner_text() == str(confused)
    row.click()
    assert tabs(page) == {"Confused": confused}
    page.click("#viewer-close")

    page.click("#heatmap button[title^='good on relation:det']")
    assert sum(tabs(page).values()) == right.total()


def test_awkward_sentences_stay_readable_in_a_narrow_window(contest, visit):
    page = visit(contest.folder, width=360)
    assert page.inner_text("h1") == contest.treebank
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("#accuracy tr.leads >> nth=0")
    page.click("#viewer-tabs button:has-text('Right')")
    open_all_sentences(page)
    assert page.evaluate("document.getElementById('viewer-body').scrollWidth") <= 360

    def words(number):
        card = page.locator("#viewer .card", has=page.get_by_text(f"s{number}", exact=True))
        return card, card.locator(".tree").first.locator(".word")

    assert words(1)[1].all_text_contents() == list(contest.gold()[0].forms)
    places = [float(word.get_attribute("x")) for word in words(2)[1].all()]
    assert places == sorted(places, reverse=True)
    card, long = words(3)
    assert long.count() == 500
    assert card.locator("svg").first.bounding_box()["height"] < 400


def test_an_ablation_opens_with_its_answer_and_shows_each_transform(ablation, visit):
    page = visit(ablation.folder)
    score = ablation.accuracy.query("variant == 'baseline' and construction == 'all'")["score"]
    assert f"{score.iloc[0]:.2f}% UAS" in page.inner_text("main > header")
    assert page.locator("#answer p").all_inner_texts() == answer(ablation).sentences
    assert page.inner_text(".signature") == ablation.signature
    before, after = ablation.examples["numeral-head"]
    card = page.locator("#transforms .card", has_text="numeral-head")
    assert card.locator(".text").inner_text().split() == list(before.forms)
    changed = sum(a != b for a, b in zip(arcs([before]), arcs([after]), strict=True))
    assert card.locator(".arc.changed").count() == changed
    assert before.forms in {
        s.forms for s in rehang.sample() if s.id == card.locator(".key b").inner_text()
    }
    assert card.locator(".key span").all_inner_texts() == ["arc before", "arc after"]
    page.select_option("#effects-on", "(concerned)")
    assert "numerals" in page.inner_text("#effects tr:has-text('numeral-head')")
    page.select_option("#accuracy-system", label="numeral-head")
    page.click("#accuracy tr:has-text('under-numerals')")
    assert "first seed" in page.inner_text("#viewer-note")


def test_advice_leads_to_sentences_and_shows_both_splits(advice, visit):
    page = visit(advice.folder)
    assert page.inner_text(".lead").startswith("Work around")
    for sentence in advice.advice["advice"]:
        assert sentence in page.inner_text("#advice")
    page.click("#advice tr:has-text('numeral-head')")
    assert page.inner_text("#viewer-title") == "numerals: numeral-head against baseline"
    page.keyboard.press("Escape")
    page.click("#split-test")
    assert f"{advice.gold('test').words:,}" in page.inner_text("#accuracy tr.leads >> nth=0")


def test_a_curve_is_drawn(curve, visit):
    page = visit(curve.folder)
    assert page.evaluate("document.querySelector('#curve img').naturalWidth") > 100
    assert "with 5% of the training set" in page.inner_text(".lead")


def test_a_big_run_is_sampled_and_says_so(copy, visit, monkeypatch):
    monkeypatch.setattr(examples, "MOST_WORDS", 100)
    text = rehang.write_report(copy, force=True).read_text()
    data = json.loads(re.search(r'id="data">(.*?)</script>', text)[1])
    assert 90 < len(data["splits"][0]["examples"]["heads"]) <= 100
    page = visit(copy)
    page.click("#family-relations")
    page.click("#accuracy tr:has-text('relation:case')")  # One word of the whole corpus.
    assert "Only a sample is shown" in page.inner_text("#viewer-note")
    assert page.locator("#viewer .text mark").all_inner_texts() == ["את"]


def test_a_sample_serves_rare_sets_first(ablation):
    words = ablation.scoreboard().words
    rare = [np.array([5]), np.array([len(words) - 1])]
    chosen = examples.sample(words, [[np.arange(len(words)), *rare]], 80)
    assert chosen[0] and chosen[-1] and words.lengths[chosen].sum() <= 80


def test_failures_stand_above_the_answer(copy, visit):
    manifest = json.loads((copy / "run.json").read_text())
    manifest["about"]["failures"] = ["The cell x failed: <b>no memory"]
    (copy / "run.json").write_text(json.dumps(manifest))
    rehang.write_report(copy, force=True)
    page = visit(copy)
    assert "<b>no memory" in page.inner_text("[role=alert]")
    tops = [page.locator(part).bounding_box()["y"] for part in ("[role=alert]", "#answer")]
    assert tops == sorted(tops)


def test_the_files_are_the_same_each_time_and_made_only_when_missing(contest, copy):
    names = ["report.html", *(f"figures/{f.name}" for f in (copy / "figures").iterdir())]
    assert len(names) == 5
    script = (
        "import sys; from rehang.reports.report import write_report; write_report(sys.argv[1]);"
        "print('matplotlib' in sys.modules)"
    )

    def draws():
        return subprocess.check_output([sys.executable, "-c", script, copy], text=True).strip()

    assert draws() == "False"
    (copy / "figures/effects.pdf").unlink()
    assert draws() == "True"
    for name in names:
        assert (copy / name).read_bytes() == (contest.folder / name).read_bytes()


@pytest.mark.parametrize("options", [{"scheme": "none"}, {"scheme": "ud", "punctuation": False}])
def test_one_perfect_parse_of_one_full_stop_has_a_page(tmp_path, visit, options):
    gold = rehang.Treebank((tree("./0/punct"),))
    rehang.score(gold, gold, out=tmp_path, **options)
    page = visit(tmp_path)
    expected = "100.00% of the words" if options["scheme"] == "none" else "No words were scored"
    assert expected in page.inner_text(".lead")
    assert not page.locator("#effects").count()


def test_a_parse_with_its_own_tokens_shows_which_words_have_no_head(tmp_path, visit):
    gold = rehang.Treebank((tree("can/3/aux not/3/advmod go/0/root"),), name="gold")
    system = rehang.Treebank((tree("cannot/2/aux go/0/root"),), name="system")
    rehang.score(gold, system, out=tmp_path, scheme="ud")
    page = visit(tmp_path)
    page.click("#accuracy tr.leads >> nth=0")
    assert tabs(page) == {"Wrong": 2, "Right": 1}
    assert page.locator("#viewer .label.wrong").all_text_contents() == ["no head"] * 2
