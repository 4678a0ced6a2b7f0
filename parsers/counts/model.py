"""A trained counts parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np

from rehang.parsers.counts import frequencies
from rehang.parsers.counts.eisner import best_tree
from rehang.parsers.counts.encoding import encode, function_words
from rehang.parsers.counts.labels import Labeller
from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.treebank.arrays import Words
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT, Sentence, is_tree
from rehang.treebank.speed import garbage_collection_paused
from rehang.treebank.treebank import Treebank

FORMAT = ModelFormat()


@dataclass(frozen=True)
class CountsModel:
    scheme: Scheme
    single_root: bool
    function_words: list[str]
    label_names: list[str]
    table: frequencies.Table
    labeller: Labeller

    @classmethod
    def train(cls, treebank: Treebank) -> Self:
        if not treebank.words or not all(is_tree(sentence.heads) for sentence in treebank):
            raise RehangError(f"{treebank.name}: training needs sentences, each with its tree.")
        function = function_words(treebank)
        with garbage_collection_paused():
            nodes = encode(treebank, treebank.scheme, function)
        words = Words(treebank, treebank.scheme)
        names = sorted(words.column["labels"].values)
        labels = np.insert(words.column["labels"].map(names.index), words.starts, 0)
        return cls(
            treebank.scheme,
            treebank.scheme.single_root or all(s.heads.count(ROOT) == 1 for s in treebank),
            function,
            names,
            frequencies.count(nodes),
            Labeller.train(nodes, labels),
        )

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        if not any(map(len, sentences)):
            return list(sentences)
        nodes = encode(sentences, self.scheme, self.function_words)
        trees = [
            best_tree(frequencies.arc_scores(self.table, nodes, number), self.single_root)
            for number in range(len(sentences))
        ]
        heads = np.fromiter(chain.from_iterable((ROOT, *tree) for tree in trees), np.int64)
        numbers = self.labeller.label(nodes._replace(heads=heads))
        labels = map(self.label_names.__getitem__, numbers.tolist())
        pairs = zip(sentences, trees, strict=True)
        return [sentence.with_tree(tree, islice(labels, len(tree))) for sentence, tree in pairs]

    def save(self, folder: Path) -> None:
        settings = {
            "scheme": self.scheme.source,
            "single_root": self.single_root,
            "function_words": self.function_words,
            "labels": self.label_names,
        }
        used = np.flatnonzero(self.table.keys)
        used = used[np.argsort(self.table.keys[used])]
        arrays = {"pairs": self.table.keys[used], "counts": self.table.counts[used]}
        save_arrays(folder, "counts", FORMAT, settings, arrays | self.labeller._asdict())

    @classmethod
    def load(cls, folder: Path) -> Self:
        with loading_arrays(folder, "counts", FORMAT) as stored:
            settings = stored.settings
            pairs, keys = (stored.array(name, np.int64, None) for name in ("pairs", "keys"))
            labels = stored.array("labels", np.int64, len(keys))
            if labels.min() < 0 or labels.max() >= len(settings["labels"]):
                raise ValueError("a label is out of range")
            return cls(
                Scheme(settings["scheme"]),
                bool(settings["single_root"]),
                settings["function_words"],
                settings["labels"],
                frequencies.table_of(pairs, stored.array("counts", np.float64, len(pairs), 2)),
                Labeller(keys, labels, stored.array("shares", np.float64, len(keys))),
            )
