"""What is scored, how many trainings it takes, and what a stopped run leaves."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import TagPairParser

import rehang
from rehang.harness.execution import runner

SAMPLE = rehang.sample(200)
PARTS = {"train": SAMPLE[:140], "dev": SAMPLE[140:170], "test": SAMPLE[170:]}
OVERALL = "construction == 'all' and metric == 'uas'"


@dataclass(frozen=True)
class Sampling(TagPairParser):
    """Its seed matters much. With `stop_at`, Ctrl-C comes during that training."""

    stop_at: int = 0

    def train(self, treebank, seed):
        model = super().train(treebank[seed % 7 :: 7], seed)
        if self.stop_at and len(Path(self.diary).read_text().split()) == self.stop_at:
            raise KeyboardInterrupt
        return model


@pytest.fixture
def folder(tmp_path):
    for part, sentences in PARTS.items():
        rehang.write(sentences, tmp_path / f"data/{part}.conllu")
    return tmp_path / "data"


def ablate(treebank, out=None, **settings):
    defaults = {"parsers": [TagPairParser()], "transforms": ["numeral-head"], "jobs": 1}
    return rehang.ablate(treebank, out, **defaults | settings)


def test_every_word_is_scored_and_the_test_scores_stay(folder):
    run, given = ablate(folder, seeds=1), ablate(folder, seeds=1, split="given")
    assert run.effects.query(OVERALL)[["words", "split"]].values.tolist() == [[SAMPLE.words, "all"]]
    assert given.effects.query(OVERALL).words.item() == PARTS["test"].words
    assert run.scores.query("split == 'test'").reset_index(drop=True).equals(given.scores)
    assert run.prediction("numeral-head").sentences == given.prediction("numeral-head").sentences
    assert sorted(s.id for s in run.gold("all")) == sorted(s.id for s in SAMPLE)


def test_advise_chooses_on_all_but_the_test_set(folder):
    run = rehang.advise(folder, parsers=[TagPairParser()], transforms=["numeral-head"], jobs=1)
    assert {s.id for s in run.gold("dev")} == {s.id for s in SAMPLE[:170]}


def test_another_training_set_that_cannot_be_folded_is_scored_on_the_test_set(folder):
    run = ablate(folder, other_training=[PARTS["train"][:100]], transforms=[], seeds=1)
    assert set(run.effects.split) == {"test"}
    assert any("only the test set is scored" in note for note in run.notes)


@pytest.mark.parametrize(("budget", "trainings"), [(0, 12), (23, 18), (24, 24)])
def test_further_seeds_stay_within_the_budget(folder, tmp_path, budget, trainings):
    parser = Sampling(diary=str(tmp_path / "diary"))
    run = ablate(folder, parsers=[parser], transforms=["placebo"], budget=budget, margin=2)
    assert len((tmp_path / "diary").read_text().split()) == run.about["trainings"] == trainings


def test_a_parser_that_ignores_its_seed_is_trained_once(folder):
    settings = {"parsers": ["counts"], "transforms": ["numeral-head"]}
    assert len(rehang.plan("ablate", folder, seeds=3, **settings)) == 2 * 6
    assert ablate(folder, budget=100, margin=0.01, **settings).about["trainings"] == 2 * 6


def test_first_results_are_shown_fold_by_fold(folder, monkeypatch, caplog):
    monkeypatch.setattr(runner, "SECONDS_BETWEEN_PREVIEWS", 0)
    with caplog.at_level(logging.INFO, "rehang"):
        ablate(folder, seeds=1)
    previews = [message for message in caplog.messages if "Changes so far" in message]
    assert len(previews) == 5
    assert f"on {SAMPLE[140:].words:,} words" in previews[0]
    assert previews[0].endswith("numeral-head")


def test_ctrl_c_leaves_a_report_of_the_finished_folds(folder, tmp_path):
    parser, out = Sampling(diary=str(tmp_path / "diary"), stop_at=6), tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        ablate(folder, out, parsers=[parser], seeds=1)
    stopped = rehang.load_run(out)
    assert stopped.effects.query(OVERALL).words.item() == SAMPLE[140:].words + SAMPLE[:28].words
    assert "only the results so far" in (out / "report.html").read_text()
    resumed = ablate(folder, out, parsers=[parser], seeds=1)
    assert (resumed.effects.query(OVERALL).words.item(), resumed.failures) == (SAMPLE.words, [])
    assert len((tmp_path / "diary").read_text().split()) == 12 + 1


def test_ctrl_c_in_the_first_of_several_treebanks_leaves_a_report_too(folder, tmp_path):
    parser = Sampling(diary=str(tmp_path / "diary"), stop_at=6)
    with pytest.raises(KeyboardInterrupt):
        ablate([folder, SAMPLE], tmp_path / "out", parsers=[parser], seeds=1)
    assert set(rehang.load_run(tmp_path / "out").effects.treebank) == {"data"}
    assert "only the results so far" in (tmp_path / "out/report.html").read_text()


def test_a_study_file_of_version_1_keeps_to_the_test_set(folder, tmp_path):
    (tmp_path / "old.toml").write_text('format = 1\nsplit = "auto"\nseeds = 1\n')
    assert set(ablate(folder, study=tmp_path / "old.toml").scores.split) == {"test"}
