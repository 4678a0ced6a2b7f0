"""A test set that has a tagger's tags and no manual ones, as in PDT 1.0."""

from support import TagPairParser

import rehang


def csts(manual, numbers):
    words = [("o", "RR--6", "AuxP", 0), ("žábě", "NNFS6", "Adv", 1)]
    sentences = (
        f'<s id="s{number}">\n'
        + "".join(
            f"<f>{form}{number}{f'<l>{form}<t>{tag}----------' if manual else ''}"
            f'<MDl src="a">{form}<MDt src="a">{tag}----------<A>{label}<r>{n}<g>{head}\n'
            for n, (form, tag, label, head) in enumerate(words, 1)
        )
        for number in numbers
    )
    return f"<csts>\n{''.join(sentences)}</csts>\n".encode("latin2")


def test_constructions_are_found_and_no_tagging_accuracy_is_claimed(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/train.am").write_bytes(csts(True, range(20)))
    (tmp_path / "data/etest.am").write_bytes(csts(False, range(20, 30)))
    run = rehang.ablate(
        tmp_path / "data",
        out=tmp_path / "run",
        transforms=["adposition-dependent"],
        parsers=[TagPairParser()],
        tags=["tagger:a"],
        seeds=1,
        split="given",
        jobs=1,
    )
    assert set(run.accuracy.query("construction == 'prepositions'").words) == {10}
    assert run.tagging[["whole_tag", "reduced_tag", "case", "among"]].isna().all(axis=None)
    assert set(run.tagging.tags_per_word) == {1}
