"""A committee of parsers, each of which parses only sentences that it was not trained on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from rehang.audit.corpus import NONE, CodedCorpus, Ints
from rehang.harness.execution.workers import Shared, Task, WorkerPool, Workers
from rehang.harness.store.fingerprint import code_digest, data_digest, digest
from rehang.harness.store.run_folder import Arrays, RunFolder
from rehang.parsers.beam.parser import BeamParser
from rehang.parsers.protocol import Parser, StatesMemory
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import ROOT
from rehang.treebank.treebank import Treebank

FOLDS = 5
MEMBERS = 2
PARSER = BeamParser(width=4, passes=4)


class Votes(NamedTuple):
    """One row a member, one column a word."""

    head: Ints
    label: Ints


def deal_folds(texts: Ints, seed: int, member: int, folds: int = FOLDS) -> Ints:
    """The fold of each sentence, by its text. Each member has its own, so that they differ."""
    order = np.random.default_rng([seed, member]).permutation(texts.max() + 1)
    return np.asarray(order[texts] % folds)


def held_out_votes(
    treebank: Treebank, corpus: CodedCorpus, seed: int, workers: Workers, folder: RunFolder | None
) -> Votes:
    dealt = [deal_folds(corpus.text, seed, member) for member in range(MEMBERS)]
    folds = range(dealt[0].max() + 1)
    if len(folds) < 2:
        raise RehangError(f"{treebank.name} only repeats one sentence. Give the whole treebank.")
    tasks = [(seed, member, fold) for member in range(MEMBERS) for fold in folds]
    shared = treebank.with_sentences(s.bare() for s in treebank), corpus.label_names, dealt
    cells = stored_folds(_parse_fold, shared, tasks, treebank, PARSER, workers, folder)

    heads, labels = np.zeros((2, MEMBERS, len(corpus)), dtype=np.int32)
    for (_, member, fold), cell in zip(tasks, cells, strict=True):
        words = dealt[member][corpus.sentence] == fold
        heads[member, words], labels[member, words] = cell["heads"], cell["labels"]
    return Votes(np.where(heads == ROOT, NONE, heads - 1 + corpus.starts[corpus.sentence]), labels)


def stored_folds(
    function: Callable[[Shared, Task], Arrays],
    shared: Shared,
    tasks: Sequence[Task],
    treebank: Treebank,
    parser: Parser,
    workers: Workers,
    folder: RunFolder | None,
) -> list[Arrays]:
    """Finished folds are kept in the folder, so that an interrupted audit goes on from there."""
    code = code_digest(__name__, function.__module__)
    common = digest(data_digest(treebank), treebank.scheme.source, repr(parser), code)
    keys = [digest(common, task) for task in tasks]
    cells = {key: cell for key in keys if folder and (cell := folder.load_cell(key))}
    missing = {key: task for key, task in zip(keys, tasks, strict=True) if key not in cells}
    needs = parser.memory(treebank.words) if isinstance(parser, StatesMemory) else 0
    with WorkerPool(workers, shared, treebank.words, needs) as pool:
        for index, cell in pool.run(function, list(missing.values()), "Held-out parses"):
            cells[key := list(missing)[index]] = cell
            if folder:
                folder.store_cell(key, cell)
    return [cells[key] for key in keys]


def _parse_fold(
    shared: tuple[Treebank, tuple[str, ...], list[Ints]], task: tuple[int, int, int]
) -> Arrays:
    (treebank, label_names, dealt), (seed, member, fold) = shared, task
    held_out = dealt[member] == fold
    model = PARSER.train(treebank.with_sentences(compress(treebank, ~held_out)), seed + member)
    parses = model.parse([sentence.blind() for sentence in compress(treebank, held_out)])
    numbers = {name: number for number, name in enumerate(label_names)}
    return {
        "heads": np.array([*chain.from_iterable(parse.heads for parse in parses)], dtype=np.int16),
        "labels": np.array([numbers.get(label, 0) for parse in parses for label in parse.labels]),
    }
