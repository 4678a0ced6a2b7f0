"""Treebanks with sentences that are not yet annotated, or whose text is withheld."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from support import tree

import rehang
from rehang.audit.audited_files import AuditedFiles
from rehang.transforms.catalogue import resolve
from rehang.treebank.reading import ReadOptions
from rehang.treebank.sources import load

FIRST = tree("frogs/2/nsubj/NOUN sit/0/root/VERB on/4/case/ADP logs/2/obl/NOUN")
LAST = tree("rain/2/nsubj/NOUN falls/0/root/VERB")
WAITING = {
    "no heads": tree("in/-1/_/ADP ponds/-1/_/NOUN"),
    "some heads": tree("in/2/case/ADP ponds/-1/_/NOUN"),
    "no labels": tree("in/2/_/ADP ponds/0/_/NOUN"),
    "some labels": tree("in/2/case/ADP ponds/0/_/NOUN"),
}
PARSED = tree("in/0/root/ADP ponds/1/obj/NOUN")


@pytest.fixture(params=WAITING.values(), ids=WAITING)
def path(request, tmp_path):
    rehang.write([FIRST, request.param, LAST], tmp_path / "in.conllu")
    return tmp_path / "in.conllu"


def test_only_finished_trees_are_loaded_from_files_and_objects(path, caplog):
    for source in (
        path,
        rehang.read(path),
        list(rehang.read(path)),
        rehang.to_token_lists(rehang.read(path)),
    ):
        treebank = load(source)
        assert treebank.sentences == (FIRST, LAST)
        assert [problem.line for problem in treebank.unannotated] == [6]
    assert "1 of 3" in caplog.text


def test_a_transform_passes_the_others_by(path, tmp_path):
    changed = rehang.transform(path, "adposition-head", tmp_path / "out.conllu", scheme="ud")
    assert changed[0] != FIRST and changed[1] == rehang.read(path)[1]
    back = tmp_path / "back.conllu"
    rehang.transform(tmp_path / "out.conllu", "adposition-head", back, undo=True, scheme="ud")
    assert back.read_bytes() == path.read_bytes()


def test_the_round_trip_check_takes_only_finished_trees(path):
    treebank = rehang.read(path, scheme="ud")
    assert rehang.check_transform(resolve(["adposition-head"], treebank.scheme, {}), treebank).ok


def test_an_audit_numbers_sentences_as_the_file_does(path):
    assert AuditedFiles(path, ReadOptions()).places == [("", 1), ("", 3)]


def test_an_audit_and_its_corrections_keep_the_others(tmp_path):
    path, review = tmp_path / "in.conllu", tmp_path / "audit" / "suggestions.tsv"
    wrong = FIRST.with_tree(FIRST.heads, ("obj", *FIRST.labels[1:]))
    rehang.write([WAITING["some heads"], *[FIRST, LAST] * 10, wrong], path)
    rehang.find_errors(path, tmp_path / "audit", top=1, jobs=1)
    header, row = (line.split("\t") for line in review.read_text("utf-8-sig").splitlines())
    row[header.index("accept")] = "yes"
    review.write_text("\t".join(header) + "\n" + "\t".join(row) + "\n")
    rehang.correct(path, review, tmp_path / "out.conllu")
    expected = path.read_text().replace("\tobj\t", "\tnsubj\t")
    assert (tmp_path / "out.conllu").read_text() == expected


@pytest.mark.parametrize(
    "system",
    [
        [FIRST, PARSED, LAST],
        [FIRST, WAITING["no heads"], LAST],
        [FIRST, LAST],
        [FIRST, tree("in/2/case ponds/4/obl rain/4/nsubj falls/0/root")],
        [FIRST, tree("inponds/0/root"), LAST],
    ],
)
def test_what_the_gold_does_not_annotate_is_left_out_on_all_sides(path, system):
    (scores,) = rehang.score(path, system)
    assert (scores["words"], scores["las"], scores["unannotated_sentences"]) == (6, 100, 1)


def test_a_system_gains_nothing_by_leaving_a_sentence_unparsed():
    (wrong, unparsed) = rehang.score(
        [FIRST, LAST], [FIRST, tree("rain/0/root falls/1/obj")], [FIRST, LAST.blind()], scheme="ud"
    )
    assert unparsed["words"] == 6 and unparsed["uas"] == pytest.approx(100 * 4 / 6)
    assert unparsed["clas"] == wrong["clas"]


def test_a_file_without_trees_is_refused():
    blind = [FIRST.blind(), LAST.blind()]
    for gold, system in ((blind, [FIRST, LAST]), ([FIRST, LAST], blind)):
        with pytest.raises(rehang.RehangError, match="no finished tree"):
            rehang.score(gold, system)


def test_labels_are_not_missed_where_no_sentence_has_them():
    assert len(load([tree("a/0/_ b/1/_"), tree("c/0/_")])) == 2
    assert len(load([tree("a/0/_ b/1/obj"), tree("c/2/det d/0/_")])) == 2


def test_inspect_lists_all_that_is_left_out(tmp_path):
    path = tmp_path / "in.conllu"
    rehang.write([FIRST, WAITING["no heads"], tree("a/1/dep")], path)
    command = [sys.executable, "-m", "rehang", "inspect", str(path), "--skip-invalid"]
    shown = subprocess.check_output(command, text=True)
    assert f"{path}, line 6, sentence 2" in shown and f"{path}, line 9, sentence 3" in shown
    facts = json.loads(subprocess.check_output([*command, "--json"]))
    assert [(p["file"], p["line"]) for p in facts["unannotated"]] == [(str(path), 6)]


def test_withheld_text_is_reported_and_not_audited():
    withheld = [replace(FIRST, forms=("_",) * 4)] * 20 + [LAST]
    assert rehang.inspect(withheld)["text_withheld"]
    assert not rehang.inspect([FIRST, LAST])["text_withheld"]
    with pytest.raises(rehang.RehangError, match="withheld"):
        rehang.find_errors(withheld)
