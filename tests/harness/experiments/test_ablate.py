from dataclasses import dataclass, replace

import pytest
from support import TagPairModel, TagPairParser

import rehang
from rehang.treebank.sentence import NO_HEAD

SAMPLE = rehang.sample(120)
TRAIN, TEST = SAMPLE[:90], SAMPLE[90:]
HALVES = 6


def ablate(out=None, treebank=TRAIN, **settings):
    defaults = {
        "test": TEST,
        "parsers": [TagPairParser()],
        "transforms": ["numeral-head"],
        "seeds": 2,
    }
    return rehang.ablate(treebank, out, jobs=1, **defaults | settings)


def overall(table):
    return table[table.construction == "all"]


def test_scores_are_those_of_the_predictions_against_the_original_gold():
    run = ablate()
    assert len(overall(run.scores)) == 4
    for row in overall(run.scores).itertuples():
        parse = run.prediction(row.variant, seed=row.seed)
        pairs = [
            p for a, b in zip(TEST, parse, strict=True) for p in zip(a.heads, b.heads, strict=True)
        ]
        assert row.uas == pytest.approx(100 * sum(a == b for a, b in pairs) / len(pairs), abs=1e-3)
        assert not any("~" in label for sentence in parse for label in sentence.labels)
        assert (row.uas_transformed == row.uas) == (row.variant == "baseline")
    assert run.round_trip.restored.tolist() == [100]


@dataclass(frozen=True)
class Spy(TagPairParser):
    seen = []  # noqa: RUF012

    def train(self, treebank, seed):
        model = super().train(treebank, seed)
        parse = model.parse
        model.parse = lambda sentences: self.seen.extend(sentences) or parse(sentences)
        return model


def test_the_parser_sees_nothing_that_tells_the_tree():
    telling = [
        replace(s, deps=s.labels, misc=s.labels, other_rows=((1, "1.1" + "\tx" * 9),)) for s in TEST
    ]
    ablate(test=TEST.with_sentences(telling), parsers=[Spy()], seeds=1)
    assert len(Spy.seen) == 2 * (1 + HALVES) * len(TEST)
    for s in Spy.seen:
        assert {*s.heads, *s.labels, *s.deps, *s.misc} == {NO_HEAD, "_"}
        assert s.comments == s.other_rows == s.supplied == ()


def test_a_corpus_without_a_test_set_is_tested_whole_with_a_seed_per_fold(tmp_path):
    diary = tmp_path / "diary"
    run = ablate(
        treebank=SAMPLE, test=None, transforms=[], parsers=[TagPairParser(diary=str(diary))]
    )
    assert overall(run.scores).groupby("seed").words.sum().tolist() == [SAMPLE.words] * 2
    assert len(set(diary.read_text().split())) == 2 * 5


def test_a_transform_without_instances_costs_no_training(tmp_path):
    plain = TRAIN.with_sentences(s for s in TRAIN if not any("_,t" in lemma for lemma in s.lemmas))
    parser = TagPairParser(diary=str(tmp_path / "diary"))
    run = ablate(treebank=plain, transforms=["foreign-first"], parsers=[parser], seeds=1)
    assert (tmp_path / "diary").read_text() == "1\n"
    assert any(
        "No instances in the training data, so not trained: foreign-first" in note
        for note in run.notes
    )


def test_combine_adds_all_together_and_all_but_each():
    names = ["numeral-head", "foreign-first", "projective"]
    cells = rehang.plan("ablate", TRAIN, test=TEST, transforms=names, combine=True, seeds=1)
    assert [cell["variant"] for cell in cells if not cell["half"]] == [
        *("baseline", *names, "numeral-head+foreign-first+projective"),
        *("foreign-first+projective", "numeral-head+projective", "numeral-head+foreign-first"),
    ]


def test_another_training_set_is_compared_on_the_same_test_set():
    flat = [s.with_tree([0] * len(s), s.labels) for s in TRAIN]
    run = ablate(other_training=[replace(TRAIN.with_sentences(flat), name="old")], transforms=None)
    effect = overall(run.effects).query("metric == 'uas'")
    assert effect[["variant", "reference", "verdict"]].values.tolist() == [
        ["train:old", "baseline", "worse"]
    ]


def test_another_training_set_must_run_parallel_when_folds_are_tested():
    with pytest.raises(rehang.RehangError, match="same sentences in the same order"):
        ablate(test=None, other_training=[TRAIN[::-1]])


@dataclass(frozen=True)
class Broken(TagPairParser):
    def train(self, treebank, seed):
        if self.name == "crashes":
            raise ValueError("no luck")
        return Cyclic({})


class Cyclic(TagPairModel):
    def parse(self, sentences):
        return [s.with_tree([2, 1, 99] + [0] * (len(s) - 3), ["Atr"] * len(s)) for s in sentences]


def test_a_failing_parser_costs_only_its_own_cells():
    run = ablate(parsers=[Broken("crashes"), TagPairParser()])
    assert set(run.scores.parser) == {"pairs"}
    assert len(run.failures) == 2 * (2 + HALVES)
    assert all("ValueError: no luck" in failure for failure in run.failures)


def test_ill_formed_trees_are_counted_and_scored_as_they_came():
    run = ablate(parsers=[Broken("cycles"), TagPairParser()])
    row = overall(run.scores).query("parser == 'cycles' and variant == 'baseline'").iloc[0]
    right = sum((s.heads[0] == 2) + (s.heads[1] == 1) + s.heads[3:].count(0) for s in TEST)
    assert (row.ill_formed, row.uas) == (
        len(TEST),
        pytest.approx(100 * right / TEST.words, abs=1e-3),
    )
    assert set(overall(run.agreement).variant) == {"numeral-head"}


def test_weighted_tags_are_refused_before_any_training(tmp_path):
    with pytest.raises(rehang.RehangError, match="cannot take the weighted tags"):
        ablate(tmp_path / "out", tags=["gold", "weighted"])
    assert not (tmp_path / "out").exists()


def test_tag_sources_are_compared_with_each_other():
    run = ablate(tags=["gold", "tagger", "multi"], transforms=None, seeds=1)
    pairs = set(zip(run.effects.tags, run.effects.reference, strict=True))
    assert pairs == {("tagger", "gold"), ("multi", "gold"), ("multi", "tagger")}
    gold, tagger, multi = run.tagging.itertuples()
    assert gold.whole_tag == 100 > tagger.whole_tag > 50
    assert multi.tags_per_word > tagger.tags_per_word == 1


@pytest.mark.parametrize("tags", ["tagger", "multi", "weighted", "posterior", "narrowed"])
def test_scrambled_gold_tags_change_no_parse(tags):
    columns = ("lemmas", "upos", "xpos", "feats")
    scrambled = [replace(s, **dict.fromkeys(columns, s.xpos[::-1])) for s in TEST]
    transforms = ["foreign-tag+numeral-case-transfer"]
    model = rehang.train(
        TRAIN, parsers=["counts"], tags=[tags], transforms=transforms, inverse="learned"
    )
    parsed, other = model.parse(TEST), model.parse(scrambled)
    assert [(s.heads, s.labels, s.misc) for s in parsed] == [
        (s.heads, s.labels, s.misc) for s in other
    ]
    assert [s.xpos for s in parsed] == [s.xpos for s in TEST]
    assert ("ChosenXPOS=" in parsed[0].misc[0]) == (tags == "narrowed")


def test_labels_in_another_case_give_the_same_scores():
    def shouted(treebank):
        return treebank.with_sentences(
            s.with_tree(s.heads, map(str.upper, s.labels)) for s in treebank
        )

    assert ablate(treebank=shouted(TRAIN), test=shouted(TEST)).scores.equals(ablate().scores)


@pytest.mark.parametrize("inverse", ["marks", "learned"])
def test_labels_that_hold_the_mark_character_survive(inverse):
    def marked(treebank):
        return treebank.with_sentences(
            s.with_tree(s.heads, (f"{x}~up" for x in s.labels)) for s in treebank
        )

    run = ablate(
        treebank=marked(TRAIN), test=marked(TEST), transforms=["projective"], inverse=inverse
    )
    assert overall(run.scores).las.min() > 20
    assert all(
        x.endswith("~up") or x == "Atr" for s in run.prediction("projective") for x in s.labels
    )


def test_three_sentences_are_enough():
    run = rehang.ablate(SAMPLE[:3], parsers=["counts"], seeds=1, jobs=1)
    assert overall(run.scores).query("variant == 'baseline'").words.sum() == SAMPLE[:3].words


def test_names_that_a_spreadsheet_would_alter_come_back(tmp_path):
    own = {name: {"label": "Atr"} for name in ("=SUM(1)", "NA", "007", "null", '"', "a\u2028b")}
    run = ablate(tmp_path, constructions=own)
    assert set(own) < set(run.scores.construction)
    assert ",'=SUM(1)," in (tmp_path / "scores.csv").read_text()


@pytest.mark.parametrize(("cross_tags", "cells"), [(True, 4), (False, 3)])
def test_variants_meet_every_tag_source_unless_the_study_says_not(cross_tags, cells):
    settings = {"tags": ["gold", "tagger"], "transforms": ["placebo"], "cross_tags": cross_tags}
    assert len(rehang.plan("ablate", TRAIN, test=TEST, seeds=1, **settings)) == cells * (1 + HALVES)
