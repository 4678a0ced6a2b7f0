"""The pages of `search` and `agree`, in a browser."""

from dataclasses import replace

import pytest
from sketches import tree

import rehang

SCRIPT = "</script><img/src=x/onerror=window.hacked=1>"
PLAIN = tree("cats/NOUN/2/nsubj see/VERB/0/root dogs/NOUN/2/obj")
AWKWARD = replace(PLAIN, forms=(SCRIPT, "see", "dogs"), comments=(f"# sent_id = {SCRIPT}",))


def test_a_search_shows_its_trees_by_group(visit, tmp_path):
    pattern = f"pattern {{ V -[nsubj]-> S }} % {SCRIPT}"
    rehang.search([AWKWARD, *[PLAIN] * 24], pattern, tmp_path / "report.html", by="S.form")
    page = visit(tmp_path)
    assert page.inner_text("#answer") == "25 matches in 25 of 25 sentences."
    assert page.inner_text("#pattern") == pattern
    page.click("#more")
    assert page.locator("#hits .arc.changed").count() == 25
    page.locator("#groups button").last.click()
    assert page.locator("#hits mark").all_inner_texts() == [SCRIPT, "see"]


def test_a_search_without_matches_says_so(visit, tmp_path):
    rehang.search([PLAIN], "pattern { V -[obl]-> S }", tmp_path / "report.html", by="S.form")
    assert visit(tmp_path).inner_text("#answer").startswith("No match")


@pytest.mark.parametrize("width", [380, 1200])
def test_a_pattern_of_disagreement_opens_to_each_annotators_tree(visit, tmp_path, width):
    other = AWKWARD.with_tree(AWKWARD.heads, ["nsubj", "root", SCRIPT])
    started = AWKWARD.with_tree([2, 0, -1], ["nsubj", "root", "_"])
    rehang.agree([AWKWARD], [other], [started], out=tmp_path, scheme="none")
    page = visit(tmp_path, width)
    assert "100.00% of heads" in page.inner_text("#answer")
    page.click("#patterns summary")
    page.wait_for_selector("#patterns svg")
    assert page.locator(".label.doubted").all_text_contents() == ["obj", SCRIPT, "no head"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_full_agreement_has_a_page_too(visit, tmp_path):
    rehang.agree([PLAIN], [PLAIN], out=tmp_path)
    assert "they chose the same" in visit(tmp_path).inner_text("main")
