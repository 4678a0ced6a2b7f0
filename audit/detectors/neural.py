"""The `neural` parser's probabilities for sentences that it was not trained on."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np

from rehang.audit.corpus import NONE, CodedCorpus, Ints
from rehang.audit.detectors.arcs import LIKELY_HEAD, Arcs
from rehang.audit.detectors.committee import MEMBERS, deal_folds, stored_folds
from rehang.harness.execution.workers import Workers
from rehang.harness.store.run_folder import Arrays, RunFolder
from rehang.parsers.neural.parser import NeuralParser
from rehang.parsers.neural.settings import DEFAULT_ENCODER
from rehang.parsers.progress import in_batches
from rehang.treebank.sentence import ROOT
from rehang.treebank.treebank import Treebank

FOLDS = 4
OTHER_HEADS = 3
"""At most so many are kept for a word, besides the annotated one."""
_BATCH_SENTENCES = 1000


def held_out_arcs(
    treebank: Treebank,
    corpus: CodedCorpus,
    seed: int,
    workers: Workers,
    folder: RunFolder | None,
    encoder: str | None = None,
) -> Arcs:
    parser = NeuralParser(encoder or DEFAULT_ENCODER)
    # It is trained once for each fold, so it gets half its usual passes.
    parser = replace(parser, passes=max(2, parser.passes_over(len(corpus)) // 2))
    parser.precompute(treebank.sentences)
    dealt = deal_folds(corpus.text, seed, MEMBERS, FOLDS)
    tasks = [(seed, fold) for fold in range(dealt.max() + 1)]
    shared = treebank.with_sentences(s.bare() for s in treebank), corpus.label_names, dealt, parser
    cells = stored_folds(_score_fold, shared, tasks, treebank, parser, workers, folder)
    word, head, head_probability, labels = (
        np.concatenate([cell[name] for cell in cells]) for name in Arcs._fields
    )
    order = np.argsort(word, kind="stable")
    word, head = word[order], head[order]
    head = np.where(head == ROOT, NONE, head - 1 + corpus.starts[corpus.sentence[word]])
    return Arcs(word, head, head_probability[order], labels[order])


def _score_fold(
    shared: tuple[Treebank, tuple[str, ...], Ints, NeuralParser], task: tuple[int, int]
) -> Arrays:
    (treebank, label_names, dealt, parser), (seed, fold) = shared, task
    model = parser.train(treebank.with_sentences(compress(treebank, dealt != fold)), seed)
    columns = [label_names.index(label) for label in model.labels]
    starts = iter(np.cumsum([0, *map(len, treebank)])[:-1][dealt == fold])
    parts = []
    for batch in in_batches(list(compress(treebank, dealt == fold)), _BATCH_SENTENCES):
        guesses = model.probabilities([sentence.blind() for sentence in batch])
        for sentence, guess in zip(batch, guesses, strict=True):
            likeliest = np.argsort(-guess.heads, kind="stable")[:, :OTHER_HEADS]
            heads = np.c_[sentence.heads, likeliest]
            chances = np.exp(np.take_along_axis(guess.heads, heads, axis=1))
            kept = (chances > LIKELY_HEAD) & (heads != heads[:, :1])
            kept[:, 0] = True
            labels = np.zeros((kept.sum(), len(label_names)), dtype=np.float16)
            labels[:, columns] = np.exp(guess.labels(heads)[kept])
            parts.append((np.nonzero(kept)[0] + next(starts), heads[kept], chances[kept], labels))
    return dict(zip(Arcs._fields, map(np.concatenate, zip(*parts, strict=True)), strict=True))
