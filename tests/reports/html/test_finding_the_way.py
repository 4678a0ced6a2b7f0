"""The address, the keyboard and a phone's width: where a page could lose its reader."""

import csv
import io

import pytest
from playwright.sync_api import expect

import rehang
from rehang.treebank.sentence import Sentence


def focused(page, selector):
    return page.evaluate("selector => document.activeElement.matches(selector)", selector)


def test_back_reload_and_links_keep_the_view(ablation, visit):
    page = visit(ablation.folder)
    overall = page.inner_text("#effects-view")
    page.select_option("#effects-on", "coordination")
    page.click("#metric-las")
    chosen, link = page.inner_text("#effects-view"), page.url
    assert chosen != overall
    page.goto("data:text/html,elsewhere")
    for arrive in (page.go_back, page.reload):
        arrive()
        assert page.input_value("#effects-on") == "coordination"
        assert page.inner_text("#effects-view") == chosen
    page.go_back()
    page.go_back()
    expect(page.locator("#effects-on")).to_have_value("all")
    assert page.inner_text("#effects-view") == overall
    page.goto(link)
    expect(page.locator("#metric-las")).to_have_attribute("aria-pressed", "true")
    page.goto(link.partition("#")[0] + "#metric=constructor&on=x&open=y&of=z&split=%")
    expect(page.locator("#effects-on")).to_have_value("all")
    assert page.inner_text("#effects-view") == overall and not page.is_visible("#viewer")


def test_back_closes_the_panel_and_a_link_opens_it(contest, visit):
    page = visit(contest.folder)
    start = page.url
    page.click("#effects button:has-text('good')")
    page.click("#viewer-tabs button:has-text('Right in both')")
    link = page.url
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    assert page.url == start and focused(page, "#effects button")
    page.go_forward()
    page.keyboard.press("Escape")
    page.wait_for_url(start)

    other = visit(contest.folder)
    other.goto(link)
    other.reload()
    assert other.inner_text("#viewer-title") == "All words: good against poor"
    assert other.inner_text("#viewer-tabs [aria-pressed=true]").startswith("Right in both")


def test_typing_in_a_menu_reaches_the_name(ablation, visit):
    page = visit(ablation.folder)
    page.focus("#effects-on")
    page.keyboard.type("coord", delay=20)
    assert page.input_value("#effects-on") == "coordination"
    assert "on=coordination" in page.url


def test_show_more_hands_the_focus_to_the_first_new_sentence(contest, visit):
    page = visit(contest.folder)
    page.click("#accuracy tr.leads >> nth=0")
    while page.is_visible("#viewer-more"):
        cards = page.locator("#viewer .card").count()
        page.press("#viewer-more", "Enter")
        assert focused(page, f"#viewer .card:nth-child({cards + 1})")
    assert cards >= 10


def test_a_grid_is_one_tab_stop_with_arrow_keys_inside(ablation, visit):
    page = visit(ablation.folder)
    assert page.locator("#heatmap button").count() > 20
    page.focus("#heatmap button >> nth=0")
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    assert focused(page, "#heatmap tr:nth-child(2) td:nth-of-type(2) button")
    page.keyboard.press("Tab")
    assert focused(page, "#confusions *")


def test_relations_can_be_sorted(contest, visit):
    page = visit(contest.folder)
    page.click("#family-relations")
    for sort, label, falling in (("words", "words", True), ("score", "UAS", False)):
        page.select_option("#sort", sort)
        cells = page.locator(f"#accuracy td[data-label={label}]").all_inner_texts()
        numbers = [float(cell.replace(",", "")) for cell in cells[1:]]
        assert len(set(numbers)) > 3 and numbers == sorted(numbers, reverse=falling)


def test_the_largest_confusions_are_listed_and_saved(contest, visit):
    table = rehang.export_table(contest, "confusions", format="csv")
    page = visit(contest.folder)
    expected = [
        f"{r['gold']} parsed as {r['parsed as']}" for r in csv.DictReader(io.StringIO(table))
    ]
    assert page.locator("#confusions .link").all_text_contents() == expected
    with page.expect_download() as saving:
        page.click("#confusions-save")
    assert saving.value.path().read_text("utf-8-sig") == table


def test_a_gain_shows_its_loss_and_a_phone_shows_every_number(trade_off, visit):
    page = visit(trade_off.folder, width=375)
    effect = trade_off.effects.query("construction == 'all'").set_index("metric")
    row = page.locator("#effects tr:has-text('second')")
    assert row.locator(".loss").inner_text().endswith(f"{-effect.delta['las']:.2f} LAS")
    assert "†" in page.inner_text("#heatmap button >> nth=0")
    page.select_option("#accuracy-system", "second")
    cells = [row.locator(f"[data-label='{name}']") for name in ("change", "95% interval", "p")]
    cells += [page.locator("#accuracy [data-label=change]").first, page.locator("#grid .badge")]
    for cell in cells:
        box = cell.bounding_box()
        assert box["width"] and box["x"] + box["width"] <= 375


def scored(folder, gold, *heads):
    systems = (
        rehang.Treebank((gold.with_tree(own, gold.labels),), name=f"system{number}")
        for number, own in enumerate(heads)
    )
    rehang.score(rehang.Treebank((gold,)), *systems, out=folder, scheme="none")


def chain(length):
    return Sentence.of(
        [f"w{n + 1}" for n in range(length)], heads=range(length), labels=["x"] * length
    )


def test_the_heat_map_rounds_once(tmp_path, visit):
    gold = chain(69)  # One word is 1.449 points: 1.45 in the tables, and 1.4 here.
    scored(tmp_path, gold, [*gold.heads[:-1], 1], gold.heads)
    assert visit(tmp_path).inner_text("#heatmap button >> nth=0") == "+1.4"


@pytest.mark.parametrize("mended", [[60], list(range(40, 100, 6))])
def test_a_folded_sentence_keeps_the_words_concerned_and_heads_that_differ(tmp_path, visit, mended):
    gold = chain(100)
    before, after = list(gold.heads), list(gold.heads)
    for word in mended:
        before[word - 1] = 1
    # A neighbour is wrong in both, with two heads that lie far from all else.
    before[mended[-1] - 2], after[mended[-1] - 2] = 10, 20
    scored(tmp_path, gold, before, after)
    page = visit(tmp_path)
    page.click("#effects button:has-text('system1')")
    drawn = page.locator("#viewer .tree").first.locator(".word").all_text_contents()
    assert {"…", "w10", "w20", *(f"w{word}" for word in mended)} <= set(drawn)
