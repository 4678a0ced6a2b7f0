"""Fitting the two networks of the audit's ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from audit_trials import EWT, PLANTED, Trial
from scipy.optimize import minimize

from rehang.audit.corpus import Flags, Floats, number
from rehang.audit.ranking.network import Network, Ranker, sigmoid

HIDDEN = 8
MEMBERS = 3
"""So many networks are fitted from different starts, and averaged into one."""
STEPS = 80
RIDGES = {"wrong": 30, "right": 10}
CORRECTION_RIDGE = 5
MARGIN_BONUS = 0.08
"""Added to the weight of the neural margin. The fit serves all the proposals, but the head of the
list gains from more."""
MIN_SPREAD = 0.2
"""Inputs are standardised, but a rare one must not escape the ridge by that."""
TRIAL_WEIGHT = 15_000
"""What the proposals of one treebank weigh together. EWT has thrice that, planted errors half."""
FAMILY_CAP = 30 / 20_000
"""One kind of change weighs no more than this share of the words. Otherwise the fit would learn a
few new guidelines, and not what errors look like."""


class Sample(NamedTuple):
    features: pd.DataFrame
    wrong: Flags
    right: Flags
    weight: Floats


class Cases(NamedTuple):
    target: Flags
    weight: Floats
    offset: Floats
    ridge: float


def sample_of(trial: Trial) -> Sample:
    """All proposals for wrong words, and of the others mainly those for surprising words."""
    extractor, truth, tuning = trial.extractor, trial.truth, trial.tuning
    word, corpus = extractor.word, extractor.corpus
    wrong = truth.changed[word]
    right = wrong & (truth.head[word] == extractor.head) & (truth.relation[word] == extractor.new)
    surprise = extractor.of_words["surprise"][word]
    chance = np.where(wrong, 1, 0.7 * np.clip(surprise / 3, 0.15, 1) ** 2)
    rows = np.flatnonzero(tuning[word] & (np.random.default_rng(0).random(len(word)) < chance))

    family = number(extractor.relation, truth.relation, truth.head == corpus.head)
    size = np.bincount(family, truth.changed & tuning)[family[word]]
    cap = FAMILY_CAP * np.sum(tuning & ~corpus.punctuation)
    share = np.where(wrong, np.minimum(1, cap / np.maximum(size, 1)), 1)
    total = TRIAL_WEIGHT * (3 if trial.name == EWT else 0.5 if trial.name in PLANTED else 1)
    weight = share / chance * total / tuning[word].sum()
    features = pd.DataFrame(extractor.table(rows), dtype=np.float64)
    return Sample(features, wrong[rows], right[rows], weight[rows])


def fit_ranker(samples: Sequence[Sample], base: Ranker | None = None) -> Ranker:
    """With a `base`, what is to be added to its logits."""
    features = pd.concat(sample.features for sample in samples)
    wrong, right, weight = map(np.concatenate, list(zip(*samples, strict=True))[1:])
    offsets = np.zeros((2, len(wrong)))
    if base:
        offsets += [network.logits(features) for network in base]
    networks = []
    for name, rows, target, offset in zip(
        Ranker._fields, (slice(None), wrong), (wrong, right), offsets, strict=True
    ):
        ridge = RIDGES[name] * (CORRECTION_RIDGE if base else 1)
        cases = Cases(target[rows], weight[rows], offset[rows], ridge)
        networks.append(_fit_network(features[rows], cases))
    if base:
        margin = networks[0].inputs["neural_margin"]
        margin[0] = round(margin[0] + MARGIN_BONUS, 3)
    return Ranker(*networks)


def _fit_network(features: pd.DataFrame, cases: Cases) -> Network:
    mean, spread = features.mean().to_numpy(), np.maximum(features.std().to_numpy(), MIN_SPREAD)
    standard = np.c_[(features.to_numpy() - mean) / spread, np.ones(len(features))]
    fits = [_fit(standard.astype(np.float32), cases, n) for n in range(MEMBERS)]
    linear = np.mean([first[:, 0] for first, _ in fits], axis=0)
    first = np.column_stack([linear, *(first[:, 1:] for first, _ in fits)])
    slopes = first[:-1] / spread[:, None]
    output = np.concatenate([second for _, second in fits]) / MEMBERS

    def rounded(numbers: Floats) -> list[float]:
        return [round(float(number), 3) + 0 for number in numbers]

    inputs = dict(zip(features.columns, map(rounded, slopes), strict=True))
    return Network(inputs, rounded(first[-1] - mean @ slopes), rounded(output))


def _fit(inputs: Floats, cases: Cases, seed: int) -> tuple[Floats, Floats]:
    """The weights of the first layer, whose column 0 is the linear model, and of the second."""
    target, weight, offset, ridge = cases

    def layers(point: Floats) -> tuple[Floats, Floats]:
        point = point.astype(np.float32)
        return point[HIDDEN:].reshape(-1, 1 + HIDDEN), point[:HIDDEN]

    start = np.random.default_rng(seed).normal(0, 0.1, HIDDEN + inputs.shape[1] * (1 + HIDDEN))
    start[HIDDEN :: 1 + HIDDEN] = 0
    penalty = np.full(len(start), float(ridge))
    penalty[-1 - HIDDEN] = 0  # The bias.

    def loss(point: Floats) -> tuple[float, Floats]:
        first, second = layers(point)
        sums = inputs @ first
        hidden = np.tanh(sums[:, 1:])
        logits = offset + sums[:, 0] + hidden @ second
        errors = (weight * (sigmoid(logits) - target)).astype(np.float32)
        back = np.c_[errors, np.outer(errors, second) * (1 - hidden**2)]
        value = weight @ (np.logaddexp(0, logits) - target * logits) + penalty @ point**2 / 2
        return value, np.r_[errors @ hidden, (inputs.T @ back).ravel()] + penalty * point

    return layers(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)
