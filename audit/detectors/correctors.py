"""The correctors of Dickinson (2009), "Correcting Dependency Annotation Errors".

Each is a memory-based learner over word pairs, which relabels the corpus that it learnt from.
The ambiguity class of a pair is the set of labels that a lexical model has seen for it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, Ints, number
from rehang.audit.detectors.memory import Memory, winners
from rehang.audit.detectors.nuclei import Pairs

MODELS = {
    1: ("W", ""),
    2: ("WT", ""),
    3: ("W", "W"),
    4: ("W", "WT"),
    5: ("WT", "W"),
    6: ("WT", "WT"),
    7: ("T", ""),
    8: ("T", "T"),
}
"""What each model sees of the nucleus and of its context: words, tags or both."""
TAG_MODELS = (7, 8)
LEXICAL_MODELS = (1, 3)


class Outcome(NamedTuple):
    table: int
    """1: plain. Ambiguity classes as 2: constraint, 3: feature, 4: both."""
    model: int
    classes_from: int | None
    labels: Ints
    """For every pair."""


def features(pairs: Pairs, model: int) -> list[Ints]:
    columns = {"W": pairs.text, "T": pairs.corpus.fine_tag}
    nucleus, context = MODELS[model]
    return [
        *(feature for kind in nucleus for feature in pairs.nucleus(columns[kind])),
        *(feature for kind in context for feature in pairs.context(columns[kind])),
    ]


def run_correctors(pairs: Pairs, positions: Ints) -> Iterator[Outcome]:
    """All 20 correctors. Constraints apply at `positions` only."""
    memories = {}
    for model in MODELS:
        memory = Memory(features(pairs, model), pairs.label)
        labels = memory.classify()
        yield Outcome(1, model, None, labels)
        if model in LEXICAL_MODELS:
            memories[model] = memory
        if model in TAG_MODELS:
            for source, lexical in memories.items():
                yield Outcome(2, model, source, constrain(labels, memory, lexical, positions))
                informed = Memory([*memory.features, ambiguity_classes(lexical)], pairs.label)
                free = informed.classify()
                yield Outcome(3, model, source, free)
                yield Outcome(4, model, source, constrain(free, informed, lexical, positions))


def best_corrector(pairs: Pairs, positions: Ints) -> Ints:
    """The paper's best: model 8, with model 1's ambiguity classes as feature and constraint."""
    lexical = Memory(features(pairs, 1), pairs.label)
    informed = Memory([*features(pairs, 8), ambiguity_classes(lexical)], pairs.label)
    return constrain(informed.classify(), informed, lexical, positions)[positions]


def ambiguity_classes(lexical: Memory) -> Ints:
    """For each instance, a number for the set of labels that its type has."""
    types, labels = lexical.votes["type"].to_numpy(), lexical.votes["label"].to_numpy()
    bits = 32
    masks = np.zeros((labels.max(initial=0) // bits + 1, len(lexical.examples)), dtype=np.int64)
    np.add.at(masks, (labels // bits, types), np.int64(1) << (labels % bits))
    return number(*map(number, masks))[lexical.types]


def constrain(labels: Ints, memory: Memory, lexical: Memory, positions: Ints) -> Ints:
    """Replace a label outside the ambiguity class by the sole best one inside, if there is one."""
    places = pd.DataFrame({"place": range(len(positions)), "type": lexical.types[positions]})
    allowed = places.merge(lexical.votes[["type", "label"]])
    at = positions[allowed["place"]]
    votes = allowed.assign(type=memory.types[at]).merge(memory.votes)
    best = winners(votes.assign(type=votes["place"]), len(positions))
    best[allowed["place"][allowed["label"] == labels[at]]] = NONE
    constrained = labels.copy()
    constrained[positions[best != NONE]] = best[best != NONE]
    return constrained
