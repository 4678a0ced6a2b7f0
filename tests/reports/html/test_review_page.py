from reviewing import answers, changes, download, press

import rehang


def test_an_untouched_review_downloads_as_the_audit_wrote_it(audited, visit, tmp_path):
    folder, _ = audited
    review = download(visit(folder), tmp_path / "review.tsv")
    assert review.read_bytes() == (folder / "suggestions.tsv").read_bytes()


def test_decisions_by_key_survive_a_reload_and_go_through_correct(audited, visit, tmp_path):
    folder, file = audited
    page = visit(folder)
    press(page, "yjjnkkkY")  # The group of rows 2, 4 and 6, of which 4 has its own answer.
    assert answers(page) == ["yes", "yes", "", "no", "", "yes"]
    page.reload()
    assert page.inner_text("#tally") == "3 accepted, 1 rejected, 2 open"
    assert "Rank 3" in page.inner_text("#detail")
    page.click("#reject")
    page.click("#accept")
    assert changes(file, download(page, tmp_path / "review.tsv")) == {
        ("s1", 4): (2, "det"),
        ("s9", 6): (5, "nmod"),
        ("s11", 6): (5, "nmod"),
        ("s3", 301): (299, "conj"),
    }


def test_undo_takes_back_a_whole_group_and_other_tabs_follow(audited, visit):
    other, page = visit(audited[0]), visit(audited[0])
    press(page, "jN")
    assert answers(page) == ["", "no", "", "no", "", "no"]
    other.wait_for_selector("#tally:has-text('3 rejected')")
    press(page, "u")
    assert answers(page) == [""] * 6
    press(page, "ykc")
    page.reload()
    assert answers(page) == [""] * 6


def test_an_edited_proposal_is_applied_but_not_to_its_group(audited, visit, tmp_path):
    folder, file = audited
    page = visit(folder)
    press(page, "je")
    page.keyboard.type("obj")  # Its letters are no commands while one types.
    page.keyboard.press("Enter")
    press(page, "Y")
    assert "cannot stand for its group" in page.inner_text("#message")
    press(page, "y")
    assert changes(file, download(page, tmp_path / "review.tsv")) == {("s9", 6): (5, "obj")}


def test_a_cycle_or_a_formula_cannot_be_accepted(audited, visit):
    page = visit(audited[0])
    page.click("#rows > div >> nth=4")
    page.fill("#new-label", "=1+1")
    page.keyboard.press("Enter")
    assert "not a label" in page.inner_text("#message")
    page.fill("#new-label", "conj")
    page.select_option("#new-head", "300")
    page.click("#accept")
    assert "cycle" in page.inner_text("#message")
    assert answers(page) == [""] * 6


def test_the_page_fits_a_narrow_window_and_shows_markup_as_text(audited, visit):
    page = visit(audited[0], width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.inner_text(".text").split() == list(rehang.read(audited[1])[0].forms)


def test_it_warns_if_the_browser_keeps_nothing(audited, visit):
    page = visit(audited[0])
    assert not page.is_visible("#unsaved")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    press(page, "y")
    assert page.is_visible("#unsaved")
