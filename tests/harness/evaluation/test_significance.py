import numpy as np
import pytest
from scipy import stats
from simulation import Simulation

from rehang.harness.evaluation import significance
from rehang.harness.evaluation.significance import Runs


@pytest.fixture(scope="module")
def simulation():
    return Simulation(words=17_000, seed=1)


def test_the_variance_is_that_of_really_resampling_sentences(simulation):
    tally, random = simulation.board().tally, np.random.default_rng(1)
    changes = simulation.training(0).astype(float) - simulation.training(0.01)
    counts = np.bincount(simulation.words.sentence, changes)
    draws = random.integers(len(counts), size=(4000, len(counts)))
    resampled = 100 * counts[draws].sum(axis=1) / simulation.words.lengths[draws].sum(axis=1)
    per_group = np.where(tally.construction == 0, counts[tally.sentence], 0)
    assert significance.bootstrap_variance(per_group, tally)[0] == pytest.approx(
        resampled.var(), rel=0.08
    )


def test_corrections_agree_with_scipy_and_with_a_worked_example():
    p = np.random.default_rng(1).random(50) ** 3
    assert significance.benjamini_hochberg(p) == pytest.approx(stats.false_discovery_control(p))
    holm = significance.holm(np.array([0.01, 0.04, 0.03, 0.005]))
    assert holm == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_with_one_word_to_a_sentence_the_interval_is_wilsons():
    simulation = Simulation(words=400, seed=1, sentence_length=1)
    tally = simulation.board().tally
    runs = Runs.of([(tally.sentence < 360).astype(float)], tally)
    score, low, high = significance.accuracy(runs, significance.pooled_seed_noise([runs]), tally)
    expected = stats.binomtest(360, 400).proportion_ci(method="wilson")
    assert (score[0], low[0], high[0]) == pytest.approx(
        (90, 100 * expected.low, 100 * expected.high), abs=0.01
    )


def test_identical_predictions_give_p_1(simulation):
    runs = [simulation.training(0) for _ in range(3)]
    for row in simulation.effects({"baseline": runs, "same": runs}):
        assert (row["delta"], row["low"], row["high"], row["p"], row["verdict"]) == (
            0,
            0,
            0,
            1,
            "unclear",
        )


def test_few_words_get_no_verdict():
    assert [significance.verdict(words, -50, 0.001) for words in (29, 30)] == ["too-few", "worse"]


def test_a_placebo_is_seldom_called_and_a_loss_of_one_point_is_found(simulation):
    rates = simulation.verdict_rates(studies=60)
    assert rates["placebo"] <= 0.05
    assert rates["planted"] >= 0.9
