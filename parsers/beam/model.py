"""A trained `beam` parser: the search finds the heads, then the labeller names the arcs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from rehang.parsers.arrays import loading_arrays, save_arrays
from rehang.parsers.beam.labeller import Floats, Labeller, Network
from rehang.parsers.beam.learning import train_weights
from rehang.parsers.beam.parser import BeamParser
from rehang.parsers.beam.search import Weights, find_heads, prepare
from rehang.parsers.beam.templates import arc_templates
from rehang.parsers.beam.transitions import ACTIONS
from rehang.parsers.beam.vectors import HIDDEN
from rehang.parsers.beam.words import NOBODY, common_lemmas, encode
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence, is_tree
from rehang.treebank.treebank import Treebank

FORMAT = 1
_BATCH_WORDS = 8_000


@dataclass(frozen=True, eq=False, repr=False)
class BeamModel:
    settings: BeamParser
    scheme: Scheme
    common_lemmas: tuple[str, ...]
    labels: tuple[str, ...]
    """The labels seen in training, sorted."""
    weights: Weights
    labeller: Labeller

    @classmethod
    def train(cls, treebank: Treebank, settings: BeamParser, seed: int) -> BeamModel:
        sentences = [sentence for sentence in treebank if sentence.forms]
        if not sentences:
            raise RehangError(f"{treebank.name} has no sentences to train on. Give some trees.")
        _demand_trees(sentences)
        random = np.random.default_rng(seed % 2**64)
        common = tuple(common_lemmas(sentences))
        text = encode(sentences, treebank.scheme, common)
        gold = list(chain.from_iterable(sentence.labels for sentence in sentences))
        numbering = {label: number for number, label in enumerate(sorted(set(gold)))}
        numbers = np.fromiter(map(numbering.__getitem__, gold), np.int32)
        from types import SimpleNamespace as NS

        P = NS(
            **asdict(settings),
            room=8,
            train_threshold=60,
            margin=10,
            arc_cost=5,
            patience=1000,
            damping=4,
            dropout=0.1,
            skip=0,
            power=1,
        )
        weights = train_weights(sentences, text, treebank.scheme.single_root, P, random)
        labeller = Labeller.train(text, text.heads(sentences), numbers, random)
        return cls(settings, treebank.scheme, common, tuple(numbering), weights, labeller)

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        text = encode(sentences, self.scheme, self.common_lemmas)
        heads = np.full(len(text.table), NOBODY, np.int32)
        search = prepare(
            self.weights,
            arc_templates(),
            text,
            self.scheme.single_root,
            self.settings.width,
            60 * 32,
        )
        find_heads(search, text.roots, text.lengths, heads)
        numbers = (heads[text.rows] - np.repeat(text.roots, text.lengths)).tolist()
        best = self.labeller.scores(text, heads).argmax(axis=1)
        labels = np.array(self.labels, object)[best].tolist()
        spans = pairwise([0, *np.cumsum(text.lengths).tolist()])
        return [
            sentence.with_tree(numbers[start:end], labels[start:end])
            for sentence, (start, end) in zip(sentences, spans, strict=True)
        ]

    def label_scores(self, sentences: Sequence[Sentence]) -> Floats:
        """Log-probabilities of `labels`, a row for each word, given the heads that it has."""
        _demand_trees(sentences)
        text = encode(sentences, self.scheme, self.common_lemmas)
        scores = self.labeller.scores(text, text.heads(sentences))
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores

    def save(self, folder: Path) -> None:
        settings = {
            "parser": asdict(self.settings),
            "scheme": self.scheme.source,
            "common_lemmas": self.common_lemmas,
            "labels": self.labels,
        }
        arrays = {
            "weights": self.weights,
            "known": self.labeller.known,
            **self.labeller.network._asdict(),
        }
        save_arrays(folder, BeamParser.name, FORMAT, settings, arrays)

    @classmethod
    def load(cls, folder: Path) -> BeamModel:
        with loading_arrays(folder, BeamParser.name, FORMAT) as stored:
            labels = tuple(stored.settings["labels"])
            known = stored.array("known", np.bool_, None)
            network = Network(
                stored.array("embeddings", np.float32, int(known.sum()) + 1, HIDDEN),
                stored.array("outputs", np.float32, len(labels), HIDDEN),
            )
            return cls(
                BeamParser(**stored.settings["parser"]),
                Scheme(stored.settings["scheme"]),
                tuple(stored.settings["common_lemmas"]),
                labels,
                stored.array("weights", np.int16, None, ACTIONS),
                Labeller(known, network),
            )


def _demand_trees(sentences: Sequence[Sentence]) -> None:
    for number, sentence in enumerate(sentences, 1):
        if not is_tree(sentence.heads):
            raise RehangError(
                f"Sentence {sentence.id or number} is not a well-formed tree. "
                "Give every word a head, with no cycles."
            )
