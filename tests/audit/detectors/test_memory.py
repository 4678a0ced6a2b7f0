import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest

from rehang.audit.corpus import CodedCorpus
from rehang.audit.detectors.correctors import MODELS, ambiguity_classes, constrain, features
from rehang.audit.detectors.memory import Memory, gain_ratio
from rehang.audit.detectors.nuclei import find_pairs
from rehang.treebank.sample import sample

needs_timbl = pytest.mark.skipif(not shutil.which("timbl"), reason="timbl is not installed")


def random_instances(seed, rows=300):
    random = np.random.default_rng(seed)
    columns = [random.integers(size, size=rows) for size in random.integers(1, 9, 1 + seed % 5)]
    noise = random.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    return columns, np.where(random.random(rows) < 0.3, columns[0] % 4, noise)


def by_brute_force(columns, labels):
    table, weights = np.array(columns).T, [gain_ratio(column, labels) for column in columns]
    frequency = Counter(labels)
    for row in table:
        distance = ((table != row) @ weights).round(10)
        near, *farther = np.unique(distance)
        votes = Counter(labels[distance == near])
        tied = [label for label in votes if votes[label] == max(votes.values())]
        if len(tied) > 1 and farther:
            (first, most), (_, fewer), *_ = Counter(labels[distance <= farther[0]]).most_common()
            tied = [first] if most > fewer else tied
        yield max(tied, key=frequency.get)


def agreement_with_timbl(columns, labels, folder):
    np.savetxt(folder / "instances", np.c_[*columns, labels], fmt="v%d")
    command = ["timbl", "-f", "instances", "-t", "instances", "-o", "answers", "-F", "Columns"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    theirs = [line.split()[-1] for line in (folder / "answers").read_text().splitlines()]
    return np.array(theirs) == [f"v{label}" for label in Memory(columns, labels).classify()]


@pytest.mark.parametrize("seed", range(15))
def test_the_search_equals_brute_force(seed):
    columns, labels = random_instances(seed)
    columns += columns[-1:] * (seed % 2)  # Equal weights put several sets at one distance.
    assert list(Memory(columns, labels).classify()) == list(by_brute_force(columns, labels))


@needs_timbl
@pytest.mark.parametrize("seed", range(1, 5))
def test_ties_fall_as_in_timbl(seed, tmp_path):
    assert agreement_with_timbl(*random_instances(seed, 1000), tmp_path).mean() >= 0.999


@needs_timbl
@pytest.mark.parametrize("source", ["sample", "en-ewt-2.8"])
def test_all_models_agree_with_timbl(source, request, tmp_path):
    treebank = sample() if source == "sample" else request.getfixturevalue("real")(source, "dev")
    pairs = find_pairs(CodedCorpus.of(treebank[:800]))
    for model in MODELS:
        assert agreement_with_timbl(features(pairs, model), pairs.label, tmp_path).mean() >= 0.999


def test_ambiguity_classes_are_sets_of_labels():
    words, labels = np.array([0, 0, 0, 1, 1, 2, 3]), np.array([1, 70, 70, 70, 1, 1, 6])
    assert list(ambiguity_classes(Memory([words], labels))) == [0, 0, 0, 0, 0, 1, 2]


def test_a_constraint_picks_the_likeliest_label_of_the_class():
    # One pair of tags: label 1 five times, 3 three times, 2 twice, 4 and 5 once.
    labels = np.array([1, 1, 1, 1, 1, 3, 2, 3, 3, 2, 4, 5])
    words = np.array([0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 4])
    tags = Memory([np.zeros_like(labels)], labels)
    constrained = constrain(tags.classify(), tags, Memory([words], labels), np.array([5, 6, 10]))
    assert constrained[5] == 1  # It is in the class, and stays.
    assert constrained[6] == 3  # The better of 2 and 3.
    assert constrained[10] == 1  # 4 and 5 tie, so the learner's label stands.
