"""A trained `neural` parser."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from rehang.parsers.check import demand_trees
from rehang.parsers.neural.batches import Text
from rehang.parsers.neural.dropout import Dropout
from rehang.parsers.neural.encoder_files import find_encoder
from rehang.parsers.neural.features import common_features, features, renumbered
from rehang.parsers.neural.hardware import Hardware, one_thread
from rehang.parsers.neural.learning import Trainer
from rehang.parsers.neural.network import Network, embed
from rehang.parsers.neural.settings import NeuralSettings, Schedule
from rehang.parsers.neural.word_vectors import WordVectors, release_encoder
from rehang.parsers.progress import for_each, in_batches
from rehang.parsers.spanning_tree import best_heads
from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.treebank import Treebank

FORMAT = ModelFormat()
_RUN_SENTENCES = 1000
_BATCH_WORDS = 2000

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False, repr=False)
class Probabilities:
    """Natural logarithms of probabilities, for one sentence of n words."""

    heads: Floats
    """`heads[word - 1, head]`, with the root in column 0. Each word's row sums to one."""
    _network: Network
    _as_dependent: Tensor
    _as_head: Tensor

    @torch.no_grad()
    def labels(self, heads: ArrayLike) -> Floats:
        """Of `NeuralModel.labels`, in a new last axis, given n heads or n rows of k heads."""
        given = np.asarray(heads, np.int64)
        words = len(self.heads)
        if len(given) != words or ((given < ROOT) | (given > words)).any():
            raise ValueError(f"Each of the {words} words needs heads from 0 to {words}.")
        if not given.size:
            return np.zeros((*given.shape, self._network.label_output.out_features), np.float32)
        choices = torch.zeros((given.size // words, words + 1), dtype=torch.long)
        choices[:, 1:] = torch.tensor(given.reshape(words, -1).T)
        as_dependent = self._as_dependent.expand(len(choices), -1, -1)
        as_head = self._as_head.expand(len(choices), -1, -1)
        with one_thread():
            scores = self._network.labels(as_dependent, as_head, choices.to(as_head.device))
            logs: Floats = scores[:, 1:].log_softmax(-1).transpose(0, 1).cpu().numpy()
        return logs.reshape(*given.shape, -1)


@dataclass(frozen=True, eq=False, repr=False)
class NeuralModel:
    scheme: Scheme
    vectors: WordVectors
    features: tuple[str, ...]
    labels: tuple[str, ...]
    """The labels seen in training, sorted."""
    seen: NDArray[np.bool_]
    """Which labels were seen under a word (row 0), and under the root (row 1)."""
    network: Network

    @classmethod
    def train(
        cls, treebank: Treebank, vectors: WordVectors, schedule: Schedule, seed: int
    ) -> NeuralModel:
        sentences = [sentence for sentence in treebank if sentence.forms]
        if not sentences:
            raise RehangError(f"{treebank.name} has no sentences to train on. Give some trees.")
        demand_trees(sentences)
        names, weights = features(sentences, treebank.scheme)
        known = common_features(names, weights)
        text = Text(vectors.of(sentences), renumbered(names, weights, known))
        release_encoder()
        heads = np.array([head for sentence in sentences for head in sentence.heads], np.int64)
        labels = sorted({label for sentence in sentences for label in sentence.labels})
        numbers = {label: number for number, label in enumerate(labels)}
        gold = np.array([numbers[label] for s in sentences for label in s.labels], np.int64)
        seen = np.zeros((2, len(labels)), np.bool_)
        seen[(heads == ROOT).astype(int), gold] = True
        hardware = Hardware.best()
        with hardware.repeatable(seed), torch.enable_grad():
            network = Network(vectors.width, len(known), len(labels)).to(hardware.device)
            Trainer(network, known, schedule, hardware, seed).train(text, heads, gold)
            network.half().float()  # As it will be stored.
        return cls(treebank.scheme, vectors, known, tuple(labels), seen, network)

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        parsed: list[Sentence] = []
        for_each(
            in_batches(sentences, _RUN_SENTENCES),
            lambda run: parsed.extend(map(self._best_tree, run, self.probabilities(run))),
            "Parsing batches",
        )
        return parsed

    def _best_tree(self, sentence: Sentence, probabilities: Probabilities) -> Sentence:
        heads = best_heads(probabilities.heads, self.scheme.single_root)
        allowed = self.seen[np.equal(heads, ROOT).astype(int)]
        best = np.where(allowed, probabilities.labels(heads), -np.inf).argmax(axis=1)
        return sentence.with_tree(heads, map(self.labels.__getitem__, best))

    def probabilities(self, sentences: Sequence[Sentence]) -> list[Probabilities]:
        """For each sentence, of its words' heads and labels. Its own tree is not looked at."""
        nothing = Probabilities(np.zeros((0, 1), np.float32), self.network, Tensor(), Tensor())
        result = [nothing] * len(sentences)
        if places := [place for place, sentence in enumerate(sentences) if sentence.forms]:
            filled = [sentences[place] for place in places]
            weights = renumbered(*features(filled, self.scheme), self.features)
            text = Text(self.vectors.of(filled), weights)
            with Hardware.best().repeatable(), torch.no_grad():
                for number, probabilities in self._score(text):
                    result[places[number]] = probabilities
        return result

    def _score(self, text: Text) -> Iterator[tuple[int, Probabilities]]:
        network = self.network
        exact = Hardware(network.mean.device, torch.float32)
        for numbers in text.in_order(_BATCH_WORDS):
            batch = text.batch(numbers, exact.device)
            scores = network(batch, embed(batch.features, network.embeddings), Dropout(exact))
            logs = scores.arcs[-1].log_softmax(-1).cpu().numpy()
            for row, number in enumerate(numbers):
                end = text.lengths[number] + 1
                heads = logs[row, 1:end, :end].copy()
                np.fill_diagonal(heads[:, 1:], -np.inf)
                roles = scores.as_dependent[row, :end].clone(), scores.as_head[row, :end].clone()
                yield number, Probabilities(heads, network, *roles)

    def save(self, folder: Path) -> None:
        settings = {
            "encoder": self.vectors.files.name,
            "revision": self.vectors.files.revision,
            "layers": self.vectors.layers,
            "scheme": self.scheme.source,
            "features": self.features,
            "labels": self.labels,
        }
        weights = {name: w.half().cpu().numpy() for name, w in self.network.state_dict().items()}
        save_arrays(folder, "neural", FORMAT, settings, weights | {"seen": self.seen})

    @classmethod
    def load(cls, folder: Path, encoder: str | None = None) -> NeuralModel:
        """`encoder` says where the model's encoder is now, if it has moved."""
        hardware = Hardware.best()
        with loading_arrays(folder, "neural", FORMAT) as stored, hardware.repeatable():
            settings = stored.settings
            known, labels = tuple(settings["features"]), tuple(settings["labels"])
            network = Network(len(stored.arrays["mean"]), len(known), len(labels))
            for name, weights in network.state_dict().items():
                weights.copy_(torch.from_numpy(stored.array(name, np.float16, *weights.shape)))
            seen = stored.array("seen", np.bool_, 2, len(labels))
            scheme = Scheme(settings["scheme"])
            wanted = NeuralSettings(
                encoder or settings["encoder"], settings["revision"], tuple(settings["layers"])
            )
        vectors = WordVectors.of_encoder(find_encoder(wanted.encoder, wanted.revision), wanted)
        return cls(scheme, vectors, known, labels, seen, network.to(hardware.device))
