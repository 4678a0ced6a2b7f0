"""The ranker: two small networks, with weights that are the same for every treebank."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rehang.audit.corpus import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""`benchmarks/audit_ranker.py --fit` writes it."""


class Network(NamedTuple):
    """A linear model plus one hidden layer. The first weight of an input is the linear one."""

    inputs: Mapping[str, list[float]]
    bias: list[float]
    output: list[float]
    """A weight for each hidden unit."""

    def logits(self, features: Mapping[str, Any]) -> Floats:
        """Summed input by input, so that no BLAS can vary the last digit."""
        sums = np.array(self.bias, dtype=np.float32)[:, None]
        for name, weights in self.inputs.items():
            sums = sums + np.outer(np.array(weights, np.float32), features[name].astype(np.float32))
        hidden = np.tanh(sums[1:]) * np.array(self.output, dtype=np.float32)[:, None]
        logits: Floats = sums[0] + hidden.sum(axis=0)
        return logits


class Ranker(NamedTuple):
    wrong: Network
    """Whether the word of a proposal is wrongly annotated."""
    right: Network
    """If it is, whether the proposal is its fix."""


def stored_rankers(parser: str) -> list[Ranker]:
    """Their logits add up: that for `neural` only corrects that for `beam`."""
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    stages = (stored[name] for name in dict.fromkeys(("beam", parser)))
    return [Ranker(Network(**stage["wrong"]), Network(**stage["right"])) for stage in stages]


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(logits / 2)
    return chances
