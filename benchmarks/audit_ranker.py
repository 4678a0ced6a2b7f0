"""The precision of the audit's ranked list, on real corrections and on planted errors.

    REHANG_DATA=FOLDER python benchmarks/audit_ranker.py [--fit] [--cache DIR]

Prints a Markdown table. With --fit, it first fits the ranker's weights and stores them.
The fit sees every second document of en-ewt-2.8, and the planted errors of one other treebank.
--cache keeps the held-out parses for the next run.
"""

import argparse
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
from measuring import data
from scipy.optimize import minimize
from scipy.special import expit

from rehang.audit.corpus import CodedCorpus, Flags, Floats, number
from rehang.audit.detection import Detection, detect
from rehang.audit.detectors.committee import held_out_votes
from rehang.audit.evaluation.precision import CUTS, hits
from rehang.audit.evaluation.truth import Truth, align
from rehang.audit.ranking import weights as stored
from rehang.audit.ranking.order import rank, scores
from rehang.harness.execution.workers import Workers
from rehang.harness.store.run_folder import RunFolder
from rehang.harness.study.degrading import with_wrong_arcs
from rehang.treebank.reading import read
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.treebank import Treebank

SEED = 1
PLANTED_SHARE = 0.01
"""Of heads, and again of labels."""
PLANTED_FOR_FIT = "fr-rhapsodie-sud/*train*"
PLANTED_FOR_CHECK = ("hu-szeged/*train*", "cs-fictree-prague/dev*", "sv-talbanken05/test*")
PLANTED_WEIGHT = 0.5
WORTH_OF_WRONG_FIX = 0.25
"""What a row is worth that finds a wrong word but proposes another fix than the truth's."""
RIDGE = 50


class Trial(NamedTuple):
    found: Detection
    truth: Truth

    def examples(self, words: Flags, weight: float) -> pd.DataFrame:
        evidence = self.found.evidence
        changed, fixed = hits(self.found.shape.corpus, evidence.proposals, self.truth)
        worth = np.where(fixed, 1, WORTH_OF_WRONG_FIX * changed)
        table = evidence.features.assign(worth=worth, weight=weight)
        return table[(words & self.truth.known)[evidence.proposals.word]]

    def row(self, name: str, score: Floats, words: Flags, cuts: tuple[int, ...]) -> str:
        shape, proposals = self.found.shape, self.found.evidence.proposals
        ranking = rank(shape, proposals, score, np.flatnonzero(~(words & self.truth.known)))
        changed, fixed = hits(shape.corpus, proposals[ranking.proposal], self.truth)
        cells = [f"{n:,}: {changed[:n].mean():.0%} / {fixed[:n].mean():.0%}" for n in cuts]
        audited = words & ~shape.corpus.punctuation
        sizes = f"{audited.sum():,} | {self.truth.changed[audited].sum():,}"
        return f"| {name} | {sizes} | {' | '.join(cells)} |"


def run_trial(treebank: Treebank, truth: Treebank, folder: RunFolder | None) -> Trial:
    corpus, workers = CodedCorpus.of(treebank), Workers(1)
    votes = held_out_votes(treebank, corpus, SEED, workers, folder)
    return Trial(detect(corpus, votes, workers, SEED), align(treebank, corpus, truth))


def with_errors(treebank: Treebank) -> Treebank:
    """Words move to a grandparent or a sister, or get the label of another word with their tags."""
    random, labels = Random(SEED), defaultdict(list)
    for s in treebank:
        for upos, xpos, head, label in zip(s.upos, s.xpos, s.heads, s.labels, strict=True):
            if head != ROOT:
                labels[upos, xpos[:2]].append(label)

    def mislabelled(s: Sentence) -> Sentence:
        names = list(s.labels)
        for at, head in enumerate(s.heads):
            if head != ROOT and random.random() < PLANTED_SHARE:
                drawn = random.choices(labels[s.upos[at], s.xpos[at][:2]], k=20)
                names[at] = next((name for name in drawn if name != names[at]), names[at])
        return s.with_tree(s.heads, names)

    moved = with_wrong_arcs(treebank, PLANTED_SHARE, random)
    return treebank.with_sentences(map(mislabelled, moved))


def fit(examples: pd.DataFrame) -> dict[str, float]:
    """Logistic regression on standardised features, with a ridge."""
    features = examples.drop(columns=["worth", "weight"])
    worth, weight = examples["worth"].to_numpy(), examples["weight"].to_numpy()
    standard = ((features - features.mean()) / features.std()).to_numpy()

    def loss(point: Floats) -> tuple[float, Floats]:
        slopes, logits = point[1:], standard @ point[1:] + point[0]
        errors = weight * (expit(logits) - worth)
        value = weight @ (np.logaddexp(0, logits) - worth * logits) + RIDGE / 2 * slopes @ slopes
        return value, np.r_[errors.sum(), errors @ standard + RIDGE * slopes]

    best = minimize(loss, np.zeros(features.shape[1] + 1), jac=True, method="L-BFGS-B").x
    slopes = best[1:] / features.std()
    weights = {"bias": best[0] - slopes @ features.mean(), **slopes.to_dict()}
    return {name: round(float(value), 3) for name, value in weights.items()}


def write_weights(weights: dict[str, float]) -> None:
    lines = "".join(f'    "{name}": {value},\n' for name, value in weights.items())
    Path(stored.__file__).write_text(f'"""{stored.__doc__}"""\n\nWEIGHTS = {{\n{lines}}}\n')


def scores_for_unseen_changes(ewt: Trial, tuning: Flags, planted: pd.DataFrame) -> Floats:
    """Each proposal is scored by weights fitted without its pair of old and new relation."""
    corpus, evidence = ewt.found.shape.corpus, ewt.found.evidence
    proposals, examples = evidence.proposals, ewt.examples(tuning, 1)
    fold = number(corpus.relation[proposals.word], corpus.relation_of[proposals.label]) % 5
    score = np.zeros(len(fold))
    for n in range(5):
        weights = fit(pd.concat([examples[fold[examples.index] != n], planted]))
        score[fold == n] = scores(evidence.features, weights)[fold == n]
    return score


def compare(data: Path, refit: bool, folder: RunFolder | None) -> None:
    def planted(pattern: str) -> Trial:
        clean = read(next(data.glob(pattern)))
        return run_trial(with_errors(clean), clean, folder)

    old, new = read(data / "en-ewt-2.8"), read(data / "en-ewt")
    document = np.cumsum([any("newdoc" in line for line in s.comments) for s in old]) - 1
    ewt, for_fit = run_trial(old, new, folder), planted(PLANTED_FOR_FIT)
    tuning = (document % 2 == 0)[ewt.found.shape.corpus.sentence]
    planted_examples = for_fit.examples(for_fit.truth.known, PLANTED_WEIGHT)
    weights = stored.WEIGHTS
    if refit:
        write_weights(weights := fit(pd.concat([ewt.examples(tuning, 1), planted_examples])))

    print("| Data | Words | Wrong | Rows: changed / fixed | | |\n|---|---|---|---|---|---|")
    score, halves = scores(ewt.found.evidence.features, weights), tuple(n // 2 for n in CUTS)
    print(ewt.row("en-ewt-2.8, all", score, ewt.truth.known, CUTS))
    print(ewt.row("the tuning half", score, tuning, halves))
    print(ewt.row("the other half", score, ~tuning, halves))
    unseen = scores_for_unseen_changes(ewt, tuning, planted_examples)
    print(ewt.row("the other half, unseen kinds of change", unseen, ~tuning, halves))
    small = old.with_sentences(s for s, n in zip(old, document, strict=True) if n % 8 == 1)
    others = {"a quarter of the other half, audited alone": run_trial(small, new, folder)}
    others |= {f"{name}, planted": planted(name) for name in PLANTED_FOR_CHECK}
    for name, trial in others.items():
        score = scores(trial.found.evidence.features, weights)
        print(trial.row(name, score, trial.truth.known, (25, 100, 250)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    with RunFolder(arguments.cache, "audit") if arguments.cache else nullcontext() as folder:
        compare(data(""), arguments.fit, folder)


if __name__ == "__main__":
    main()
