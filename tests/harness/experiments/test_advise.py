import pytest
from support import TagPairParser

import rehang
from rehang.harness.experiments.recommendations import decide
from rehang.harness.study.degrading import degraded
from rehang.harness.study.systems import Level
from rehang.treebank.sentence import is_tree

SAMPLE = rehang.sample(300)
ALTERNATIVES = ["numeral-head", "numeral-dependent", "coordination-chain", "foreign-first"]


def advise(test, out=None):
    return rehang.advise(
        SAMPLE[:250],
        out,
        test=test,
        parsers=[TagPairParser()],
        transforms=ALTERNATIVES,
        folds=2,
        jobs=1,
    )


def test_advice_finds_what_helps_and_its_study_trains_that_model(tmp_path):
    run = advise(SAMPLE[250:], tmp_path)
    # This parser only draws arcs to the left, so it gains from every head that moves left.
    decisions = dict(zip(run.advice.choice, run.advice.decision, strict=True))
    assert decisions == dict.fromkeys(["numerals", "coordination", "foreign"], "work-around")
    assert "numeral-dependent" not in run.about["combination"]
    assert set(run.effects.query("split == 'dev'").variant) > {
        *ALTERNATIVES,
        "numeral-head(learned)",
    }
    assert set(run.scores.query("split == 'test'").variant) == {"baseline", "combination"}

    model = rehang.train(SAMPLE[:250], study=tmp_path / "best.toml", parsers=[TagPairParser()])
    assert [s.heads for s in model.parse(SAMPLE[250:])] == [
        s.heads for s in run.prediction("combination")
    ]


def test_the_test_set_has_no_say_in_the_advice():
    flat = [s.with_tree([0] * len(s), s.labels) for s in SAMPLE[250:]]
    ours, other = advise(SAMPLE[250:]), advise(SAMPLE.with_sentences(flat))
    assert ours.advice.equals(other.advice)
    assert ours.about["combination"] == other.about["combination"]


@pytest.mark.parametrize(
    ("changes", "decision"),
    [
        ({"verdict": "better"}, "work-around"),
        ({"las_verdict": "better"}, "work-around"),
        ({"verdict": "better", "las_verdict": "worse"}, "keep"),
        ({"construction_verdict": "better"}, "work-around"),
        ({"construction_verdict": "better", "las_construction_verdict": "worse"}, "no-evidence"),
        ({"construction_verdict": "better", "delta": -1, "verdict": "worse"}, "keep"),
        ({"high": 0.2, "las_high": 0.2}, "keep"),
        ({"high": 0.2}, "no-evidence"),
        ({"high": 0.2, "las_high": 0.2, "construction_verdict": "too-few"}, "no-evidence"),
        ({}, "no-evidence"),
    ],
)
def test_an_unclear_effect_is_kept_only_if_a_gain_is_ruled_out(changes, decision):
    row = {"verdict": "unclear", "delta": 0.1, "low": -1, "high": 1, "more_words": 900}
    row |= {"construction_verdict": "unclear", "construction_delta": 1}
    row |= {f"las_{key}": value for key, value in row.items()}
    row |= {"alternative": "x", "construction": "c", "words": 9, "margin": 0.25}
    assert decide([row | changes], 100)[0] == decision
    assert [decide([], phrases)[0] for phrases in (29, 30)] == ["no-evidence", "keep"]


@pytest.mark.parametrize("rate", [0, 0.1, 0.3])
def test_arc_noise_spoils_that_share_of_heads_and_leaves_trees(rate):
    noisy = degraded(SAMPLE, Level("arc-noise", rate), seed=1)
    wrong = sum(
        a != b
        for s, t in zip(SAMPLE, noisy, strict=True)
        for a, b in zip(s.heads, t.heads, strict=True)
    )
    assert wrong == round(rate * SAMPLE.words)
    assert all(is_tree(sentence.heads) for sentence in noisy)


@pytest.mark.parametrize(
    ("vary", "level"), [("size", 0.02), ("arc-noise", 0.6), ("tag-noise", 0.4)]
)
def test_a_curve_falls_as_the_data_gets_worse(vary, level):
    run = rehang.curve(
        SAMPLE[:200], test=SAMPLE[200:], vary=vary, levels=[level], parsers=["counts"], jobs=1
    )
    points = run.curve.query("construction == 'all' and metric == 'uas'").set_index("level")
    assert points.high[level] < points.low.drop(level).item()
    assert run.effects.query("construction == 'all' and metric == 'uas'").verdict.tolist() == [
        "worse"
    ]
