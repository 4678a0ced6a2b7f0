import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from inflected import STYLES, inflected, scrambled

from rehang.parsers.beam.parser import BeamParser
from rehang.parsers.counts import CountsParser
from rehang.parsers.tagset import long_tag, reduced, reduced_long_tag
from rehang.transforms.tags.narrowing import Narrowing
from rehang.transforms.tags.quality import tag_quality
from rehang.transforms.tags.source import tag_source
from rehang.transforms.tags.tagging import load_tagging
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Reading, Sentence, is_tree
from rehang.treebank.treebank import Treebank

PREDICTED = ["tagger", "multi", "weighted", "posterior", "narrowed"]
ALL = ["gold", "noise:0.2", *PREDICTED]
PRAGUE, UD = load_scheme("prague"), load_scheme("ud")


def fitted(spec, train, cache=None):
    shown, tagging = tag_source(spec).fit(train, 1, {} if cache is None else cache)
    return shown, tagging, CountsParser().train(train.with_sentences(shown), 1)


def with_reduced(specs):
    return [spec + suffix for spec in specs for suffix in ("", "+reduced")]


@pytest.mark.parametrize("spec", with_reduced(ALL))
@pytest.mark.parametrize("style", STYLES)
def test_only_gold_and_noise_let_gold_reach_the_parser(spec, style):
    _, tagging, model = fitted(spec, inflected(20, 0, style))

    def run(test):
        seen = []
        tagged = tagging.parse(test, lambda shown: seen.append(shown) or model.parse(shown))
        assert all(set(s.heads) == {-1} for shown in seen for s in shown)
        return seen, tagged

    test = inflected(10, 1, style)
    assert (run(test) == run(scrambled(test))) == spec.startswith(tuple(PREDICTED))


@pytest.mark.parametrize("spec", with_reduced(ALL))
def test_saved_source_gives_the_same_tags_and_bytes(spec, tmp_path):
    train, test = inflected(15, 0, "ud"), inflected(10, 1, "ud")
    for name in "ab":
        _, tagging, model = fitted(spec, train)
        tagging.save(tmp_path / name)
    assert load_tagging(tmp_path / "a").parse(test, model.parse) == tagging.parse(test, model.parse)
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


@pytest.mark.parametrize("parser", [BeamParser(passes=2), CountsParser()], ids=repr)
@pytest.mark.parametrize("style", STYLES)
def test_none_shows_the_forms_alone(parser, style, tmp_path):
    train, test = inflected(30, 0, style), inflected(10, 1, style)
    shown, tagging = tag_source("none").fit(train, 1, {})
    assert shown == [Sentence.of(s.forms, heads=s.heads, labels=s.labels) for s in train]
    assert tag_source("none").fit(train.with_sentences(shown), 1, {})[0] == shown
    model = parser.train(train.with_sentences(shown), 1)
    tagging.save(tmp_path)
    parsed = load_tagging(tmp_path).parse(test, model.parse).parsed
    assert parsed == model.parse([Sentence.of(sentence.forms) for sentence in test])
    assert all(is_tree(sentence.heads) for sentence in parsed)
    with pytest.raises(RehangError, match="no tags to reduce"):
        tag_source("none+reduced")


def test_damaged_or_newer_source_is_refused(tmp_path):
    fitted("tagger", inflected(5))[1].save(tmp_path)
    (tmp_path / "tagger.npz").write_bytes(b"")
    with pytest.raises(RehangError, match="damaged"):
        load_tagging(tmp_path)
    (tmp_path / "tags.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(RehangError, match="newer"):
        load_tagging(tmp_path)


@pytest.mark.parametrize("spec", ALL)
@pytest.mark.parametrize("size", [1, 3])
def test_works_on_a_few_sentences_and_keeps_the_trees(spec, size):
    train = inflected(size)
    shown, tagging, model = fitted(spec, train)
    assert [(s.forms, s.heads, s.labels) for s in shown] == [
        (s.forms, s.heads, s.labels) for s in train
    ]
    assert all(bool(s.readings) == tag_source(spec).weighted for s in shown)
    tagged = tagging.parse([*inflected(3, 1), Sentence.of(["¿"])], model.parse)
    assert all(is_tree(s.heads) for s in tagged.parsed) and tagged.chose == (spec == "narrowed")
    assert tagging.parse([], model.parse).parsed == []


@pytest.mark.parametrize("spec", PREDICTED)
def test_a_training_sentence_is_tagged_without_its_own_tags(spec):
    train = inflected(20)
    odd = train.with_sentences([*scrambled(train[:1]), *train[1:]])
    assert fitted(spec, odd)[0][0] == fitted(spec, train)[0][0]


@pytest.mark.parametrize("spec", with_reduced(ALL))
def test_a_shared_cache_changes_nothing(spec):
    train, test, cache = inflected(10), inflected(5, 1), {}
    flat = train.with_sentences(s.with_tree([0] * len(s), s.labels) for s in train)
    for other in ("narrowed+reduced", "multi"):
        fitted(other, flat, cache)
    (shown, tagging, model), (expected, fresh, _) = fitted(spec, train, cache), fitted(spec, train)
    assert shown == expected
    assert tagging.parse(test, model.parse) == fresh.parse(test, model.parse)


def test_weighted_and_multi_show_the_same_possible_tags():
    train, text = inflected(200), [Sentence.of(["bez", "zzzke"])]
    genitive, locative = "NN--2----------", "NN--6----------"
    weighted = fitted("weighted", train)[1].parse(text, list).parsed[0].readings[1]
    assert sorted(weighted) == [
        Reading("zzzka", "_", tag, "_", 0.5) for tag in (genitive, locative)
    ]
    multi = fitted("multi", train)[1].parse(text, list)
    assert multi.parsed[0].xpos[1] == f"{genitive}/{locative}" and multi.readings[0][1] == weighted


def test_long_tags():
    nouns = [Reading("x", "NOUN", "N", f"Case={case}|Number=Sing") for case in ("Nom", "Acc")]
    joined = long_tag((*nouns, Reading("y", "ADV", "D", "_")))
    assert joined == Reading("x", "ADV/NOUN", "D/N", "Case=Acc,Nom|Number=Sing")
    tags = ("NNIS4-----A----", "NNFS1-----A----", "NNIS1-----A----")
    assert reduced_long_tag(long_tag([Reading("x", "_", t, "_") for t in tags]), PRAGUE) == "N1/N4"


@pytest.mark.parametrize(
    ("scheme", "tag", "expected"),
    [
        (PRAGUE, ("_", "NNIS4-----A----", "_"), ("_", "N---4----------", "_")),
        (PRAGUE, ("V", "VpMS---XR-AA---", "Gen=M"), ("Vp-------------",) * 2 + ("_",)),
        (UD, ("NOUN", "NNIS4", "Case=Acc|Number=Sing"), ("NOUN", "NOUN", "Case=Acc")),
        (UD, ("VERB", "VBD", "Tense=Past"), ("VERB", "VERB", "_")),
    ],
)
def test_reduced_tags_keep_just_what_the_scheme_keeps(scheme, tag, expected):
    short = reduced(Reading("x", *tag), scheme)
    assert short[1:4] == expected and reduced(short, scheme) == short
    assert scheme.reduced_tag(short) == scheme.reduced_tag(Reading("x", *tag))


def test_agreement_narrows_both_words_as_in_the_paper():
    def word(pos, cases):
        return tuple(Reading("_", pos, "_", case, 1 / len(cases)) for case in cases)

    traits = {(pos, "_", c): (c, "", "", pos, pos + c) for pos in "AN" for c in "1245"}
    gold = [
        Sentence.of("an", upos="AN", feats=c * 2, heads=[2, 0], labels="xy") for c in "1245" * 20
    ]
    narrowing = Narrowing.fit(gold, [(word("A", "1245"), word("N", "1245"))] * 80, traits)
    adjective, noun = narrowing.sharpen(gold[0], (word("A", "514"), word("N", "214")))
    assert [r.feats for r in adjective] == list("145") and [r.feats for r in noun] == list("142")
    assert noun[-1].weight < 0.05 and sum(r.weight for r in noun) == pytest.approx(1)


def test_narrowed_parses_again_with_sharper_tags():
    _, tagging, model = fitted("narrowed", inflected(10))
    test, seen = inflected(40, 1), []
    tagging.parse(test, lambda shown: seen.append(shown) or model.parse(shown))
    first, second = (
        sum(
            reading.weight
            for s, gold in zip(shown, test, strict=True)
            for word, tag in zip(s.readings, gold.xpos, strict=True)
            for reading in word
            if reading.xpos == tag
        )
        for shown in seen
    )
    assert second > first


def test_noise_has_the_given_share_of_the_taggers_own_errors():
    train, test, cache = inflected(15), inflected(100, 1), {}
    tagged = fitted("tagger", train, cache)[0]

    def errors(gold, shown):
        words = (
            pair
            for a, b in zip(gold, shown, strict=True)
            for pair in zip(a.xpos, b.xpos, strict=True)
        )
        return {n: pair for n, pair in enumerate(words) if pair[0] != pair[1]}

    earlier = {}
    for share in (0, 0.05, 0.2, 1):
        shown, tagging, _ = fitted(f"noise:{share}", train, cache)
        made = errors(test, tagging.parse(test, list).parsed)
        assert len(errors(train, shown)) == round(share * train.words)
        assert len(made) == round(share * test.words) and made.items() >= earlier.items()
        assert share > 0.05 or set(made.values()) <= set(errors(train, tagged).values())
        earlier = made


def test_quality_by_hand():
    def word(*tags):
        return tuple(Reading("_", "_", tag, "_") for tag in tags)

    gold = [Sentence.of("abc", xpos=["NNIS1", "NNFS2", "Db---"])]
    offered = [(word("NNMS1", "NNIS1"), word("AAFS2"), word("Db---", "NNIS4", "TT---"))]
    assert {
        name: values.tolist() for name, values in tag_quality(gold, offered, PRAGUE).items()
    } == {
        "whole": [False, False, True],
        "reduced": [True, False, True],
        "case": [True, True, True],
        "has_case": [True, True, False],
        "count": [2, 1, 3],
        "among": [True, False, True],
        "known": [True, True, True],
    }
    short = [(word("N---4", "N---1"), word("N---2"), word("TT---"))]
    assert tag_quality(gold, short, PRAGUE)["among"].tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("taggr", "Did you mean 'tagger'"),
        *((spec, "share from 0 to 1") for spec in ("noise", "noise:2", "noise:nan", "noise:x")),
        ("gold:a", "takes no argument"),
        ("tagger:", "a, b or a file"),
        ("gold+multi", "only .reduced"),
    ],
)
def test_bad_names(spec, message):
    with pytest.raises(RehangError, match=message):
        tag_source(spec)


@pytest.mark.parametrize("spec", with_reduced([*ALL, "tagger:a", "tagger:c++/a:b.conll"]))
def test_settings_pickle_and_keep_their_name(spec):
    assert pickle.loads(pickle.dumps(tag_source(spec))).name == spec


def test_untagged_training_data_is_refused():
    train = Treebank(tuple(replace(s, xpos=s.upos) for s in inflected(3)))
    with pytest.raises(RehangError, match="has no tags"):
        tag_source("tagger").fit(train, 1, {})


@pytest.mark.parametrize(("name", "floor"), [("sv-talbanken05", 0.7), ("cs-cac", 0.6)])
def test_every_source_on_real_data(real, name, floor):
    treebank, cache = real(name), {}
    train, test = treebank[:300], treebank[300:350]
    for spec in with_reduced(ALL):
        _, tagging, model = fitted(spec, train, cache)
        tagged = tagging.parse(test, model.parse)
        assert np.mean(tag_quality(test, tagged.readings, test.scheme)["among"]) > floor
        assert all(is_tree(sentence.heads) for sentence in tagged.parsed)
