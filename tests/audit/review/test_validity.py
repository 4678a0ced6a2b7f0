"""A valid file stays valid: rules, labels, further arcs and DEPS; and correcting a folder."""

import gzip
from dataclasses import replace
from random import Random

import pytest
from reviewing import changes, proposed, ud_treebank, validator_errors

import rehang
from rehang.audit.review.review_file import format_review
from rehang.treebank.errors import RehangError
from rehang.treebank.schemes.structure import Arc, Structure

TREEBANK = ud_treebank()
NEW_ROOT = (4, 5, 0, "root", [(2, 5, "advcl"), (6, 5, "punct")])


@pytest.fixture
def file(tmp_path):
    rehang.write(TREEBANK, tmp_path / "a.conllu")
    return tmp_path / "a.conllu"


def row(*proposal, treebank=TREEBANK, **cells):
    return proposed(treebank, 1, 1, *proposal) | {"accept": "yes"} | cells


def review(beside, *rows):
    beside.with_name("review.tsv").write_text(format_review(rows))
    return beside.with_name("review.tsv")


def test_further_arcs_are_one_decision(file):
    assert not validator_errors(file)
    answers, out = review(file, row(*NEW_ROOT)), file.with_name("out.conllu")
    assert changes(file, answers) == {
        ("s4", 2): (5, "advcl"),
        ("s4", 5): (0, "root"),
        ("s4", 6): (5, "punct"),
    }
    rehang.correct(file, answers, out)
    assert not validator_errors(out)
    assert not changes(out, answers)
    assert not changes(file, review(file, row(*NEW_ROOT, accept="no")))


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"also": ""}, "rule one-root"),
        ({"also": "2: 0 root -> 5 advcl"}, "punct-is-nonproj.*add '6: 2 punct -> 5 punct'"),
        ({"also": "2: 0 root -> 5 nsubj; 6: 2 punct -> 5 punct"}, "too-many-subjects.*4 'we'"),
        ({"also": "2: 1 root -> 5 advcl"}, "stale: word 2, in also"),
        ({"also": "7: 0 root -> 5 advcl"}, "not in the sentence"),
        ({"also": "5: 2 parataxis -> 2 conj"}, "two arcs"),
        ({"also": "the stop too"}, "as in '7: 3 punct"),
    ],
)
def test_a_row_that_would_break_a_rule_is_told_which(file, cells, reason):
    with pytest.raises(RehangError, match=f"line 2 .*{reason}"):
        changes(file, review(file, row(*NEW_ROOT, **cells)))


def test_of_several_review_files_the_last_answer_counts(file):
    first = review(file, row(*NEW_ROOT), row(1, 5, 3, "nmod")).rename(file.with_name("first.tsv"))
    second = review(file, row(*NEW_ROOT, accept="no"), row(1, 5, 3, "nmod", accept=""))
    assert changes(file, [first, second]) == {("s1", 5): (3, "nmod")}
    with pytest.raises(RehangError, match=r"(?s)first.tsv, line 3.*cycle.*review.tsv, line 2"):
        changes(file, [first, review(file, row(1, 3, 5, "nmod"))])


def test_a_new_label_that_was_proposed_in_also_needs_no_confirming(file):
    proposal = (4, 5, 0, "root", [(2, 5, "advcl:cleft"), (6, 5, "punct")])
    assert changes(file, review(file, row(*proposal)))["s4", 2] == (5, "advcl:cleft")
    typed = row(*NEW_ROOT, also=row(*proposal)["also"])
    with pytest.raises(RehangError, match="advcl:cleft"):
        changes(file, review(file, typed))


def test_also_may_be_typed_loosely(file):
    loose = row(*NEW_ROOT, also="2:0 root->5 advcl,6 : 2  punct → 5 punct;")
    assert len(changes(file, review(file, loose))) == 3


def test_a_new_label_needs_to_be_meant(file):
    def applied(label, accept):
        return changes(file, review(file, row(1, 5, 3, "nmod", new_deprel=label, accept=accept)))

    assert applied("nmod:poss", "yes") == {("s1", 5): (3, "nmod:poss")}
    assert applied("list", "yes") == {("s1", 5): (3, "list")}
    assert applied("nmod:atr", "New") == {("s1", 5): (3, "nmod:atr")}
    for label, accept, reason in [
        ("nmod:atr", "yes", "answer 'new'"),
        ("obl:", "new", "not a label"),
        ("nsbuj", "new", "neither in the file"),
    ]:
        with pytest.raises(RehangError, match=reason):
            applied(label, accept)


def test_the_enhanced_graph_stays_connected(file):
    """Word 5 hangs on 3 only in the graph, so 3 under 5 would cut both off."""
    first = TREEBANK[0]
    odd = replace(first, deps=(*first.deps[:4], "3:nmod:in", first.deps[5]))
    rehang.write(TREEBANK.with_sentences([odd]), file)
    rehang.correct(file, review(file, row(1, 3, 5, "nmod")), file.with_name("out.conllu"))
    assert not validator_errors(file.with_name("out.conllu"))


def random_rows(treebank, random):
    """For most sentences, a fix that the rules allow, with its punctuation."""
    structure = Structure.of(treebank.scheme, treebank.sentences)
    labels = sorted({label for s in treebank for label in s.labels})
    for number, s in enumerate(treebank, 1):
        checked = structure.tree(s)
        for _ in range(20):
            word, head = random.randint(1, len(s)), random.randint(0, len(s))
            arcs = [Arc(word, head, random.choice(labels) if head else "root")]
            if not head and s.heads[word - 1]:
                arcs.append(Arc(s.heads.index(0) + 1, word, random.choice(labels)))
            if arcs := checked.with_punctuation(arcs):
                yield row(number, *arcs[0], arcs[1:], treebank=treebank)
                break


@pytest.mark.parametrize("name", ["en-ewt/en_ewt", "ud-older/nl-lassysmall/nl_lassysmall"])
def test_random_fixes_add_no_error_to_a_real_treebank(name, data, file):
    treebank = rehang.read(data / f"{name}-ud-dev.conllu.gz")[:400]
    rehang.write(treebank, file)
    rows, out = list(random_rows(treebank, Random(1))), file.with_name("out.conllu")
    rehang.correct(file, review(file, *rows), out)
    assert len(rows) > 300
    assert not validator_errors(out) - validator_errors(file)


def test_the_first_200_rows_of_a_real_audit_add_no_error(real, file):
    rehang.write(real("en-ewt", "dev"), file)
    rows = rehang.find_errors(file, top=200, jobs=1).suggestions.assign(accept="yes")
    rehang.correct(file, review(file, *rows.to_dict("records")), file.with_name("out.conllu"))
    assert len(rows) == 200
    assert not validator_errors(file.with_name("out.conllu"), level=5)


@pytest.fixture
def folder(tmp_path):
    """Two files of one name, whose first sentences are alike."""
    rehang.write(TREEBANK, tmp_path / "bank/train/a.conllu")
    others = [replace(s, forms=tuple(map(str.upper, s.forms))) for s in TREEBANK[4:]]
    rehang.write(
        TREEBANK.with_sentences([TREEBANK[0], *others]), tmp_path / "bank/test/a.conllu.gz"
    )
    return tmp_path / "bank"


def test_a_folder_is_corrected_file_by_file(folder):
    named = row(1, 5, 3, "nmod", sent_file="test/a.conllu.gz", context="")
    out = folder.with_name("new")
    whole = rehang.correct(folder, review(folder, named, row(*NEW_ROOT)), out)
    assert whole.sentences == rehang.read(out).sentences
    assert [s.heads[4] for s in whole] == [2, 2, 2, 0, 7, 8, 3, 7, 8]
    assert gzip.decompress((out / "test/a.conllu.gz").read_bytes()).startswith(b"# sent_id = s1")


def test_a_folder_is_written_whole_or_not_at_all(folder):
    out = folder.with_name("new")
    for bad, reason in [(row(1, 5, 3, "nmod"), "fits train"), (row(3, 5, 2, "obj"), "objects")]:
        with pytest.raises(RehangError, match=reason):
            rehang.correct(folder, review(folder, row(*NEW_ROOT), bad), out)
    assert not out.exists()
    for target, reason in [(folder, "also an input"), (out / "a.conllu", "must name a folder")]:
        with pytest.raises(RehangError, match=reason):
            rehang.correct(folder, review(folder, row(*NEW_ROOT)), target)
