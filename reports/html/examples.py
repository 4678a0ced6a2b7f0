"""The sentences behind a run's numbers, packed for the page: all of them, or a bounded sample."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rehang.harness.evaluation.metrics import without_subtype
from rehang.harness.evaluation.scoreboard import Scoreboard, SystemName
from rehang.reports.confusions import Confusion, as_table, confusions, first_parse
from rehang.reports.findings import Findings
from rehang.reports.text.export import as_csv
from rehang.treebank.arrays import ON_ROOT, Coded, Indices, Mask, Words
from rehang.treebank.sentence import NO_HEAD, ROOT

MOST_WORDS = 40_000
MOST_PARSED_WORDS = 1_000_000
"""Of all systems together."""
CONFUSIONS = 50
"""The largest of each system are listed."""
_QUOTAS = (1, 3, 10, 30)


class _Errors(NamedTuple):
    """A parse as the words where it departs from the gold, which takes little memory."""

    words: Indices
    parent: Indices
    labels: Coded
    confusions: list[Confusion]

    @classmethod
    def of(cls, found: Findings, name: SystemName, board: Scoreboard) -> _Errors:
        parse, gold = first_parse(found.run, name, board), board.words.column["labels"]
        relabelled = Coded.of([*gold.values, *parse.labels.values]).codes[len(gold.values) :]
        differs = (parse.parent != board.words.parent) | (
            relabelled[parse.labels.codes] != gold.codes
        )
        labels = Coded(parse.labels.codes[differs], parse.labels.values)
        return cls(np.flatnonzero(differs), parse.parent[differs], labels, confusions(board, parse))

    def wrong_heads(self, words: Words) -> Mask:
        wrong = np.zeros(len(words), bool)
        wrong[self.words] = self.parent != words.parent[self.words]
        return wrong


def examples(found: Findings) -> dict[str, Any]:
    """Words are numbered through all the sentences shown; lists of them are stored as gaps."""
    board = found.run.scoreboard(found.split)
    words = board.words
    errors = {name: _Errors.of(found, name, board) for name in found.systems}
    budget = min(MOST_WORDS, MOST_PARSED_WORDS // len(errors))
    chosen = np.ones(len(words.sentences), bool)
    if len(words) > budget:
        chosen = sample(words, _wanted(found, board, errors), budget)
    shown = chosen[words.sentence]
    place = np.cumsum(shown) - 1

    def gaps(members: Indices) -> list[int]:
        steps: list[int] = np.diff(place[members[shown[members]]], prepend=0).tolist()
        return steps

    gold = words.column["labels"]
    labels = Coded.of([*gold.values, *(v for e in errors.values() for v in e.labels.values)]).values
    number = {label: code for code, label in enumerate(labels)}
    spelt = [words.scheme.canonical(label) for label in labels]
    sentences = [(index, words.sentences[index]) for index in np.flatnonzero(chosen).tolist()]
    return {
        "total": len(words.sentences),
        "ids": [sentence.id or f"sentence {index + 1}" for index, sentence in sentences],
        "forms": ["\t".join(sentence.forms) for _, sentence in sentences],
        "heads": [head for _, sentence in sentences for head in sentence.heads],
        "labels": gold.codes[shown].tolist(),
        "labelTexts": labels,
        "compared": {"las_full": spelt, "las": list(map(without_subtype, spelt))},
        "members": [gaps(board.constructions.get(name, np.zeros(0, int))) for name in found.words],
        "parses": [
            {
                "words": gaps(e.words),
                "heads": _heads(words, e.words, e.parent)[shown[e.words]].tolist(),
                "labels": e.labels.map(number.__getitem__)[shown[e.words]].tolist(),
            }
            for e in errors.values()
        ],
        "confusions": [
            {
                "pairs": [
                    [c.gold, c.parsed, c.taken_for, len(c.words), c.gold_words]
                    for c in e.confusions[:CONFUSIONS]
                ],
                "errors": sum(len(confusion.words) for confusion in e.confusions),
                "csv": as_csv(as_table("", e.confusions)) if e.confusions else "",
            }
            for e in errors.values()
        ],
    }


def _heads(words: Words, members: Indices, parent: Indices) -> Indices:
    numbers = parent - words.starts[words.sentence[members]] + 1
    return np.select([parent >= 0, parent == ON_ROOT], [numbers, ROOT], NO_HEAD)


def _wanted(
    found: Findings, board: Scoreboard, errors: dict[SystemName, _Errors]
) -> Iterator[list[Indices]]:
    """The sets of words that a reader can click on, the more important kinds first."""
    yield list(board.constructions.values())
    yield [each.words for e in errors.values() for each in e.confusions[:CONFUSIONS]]
    changes = []
    for system, reference in found.pairs:
        now, before = (errors[name].wrong_heads(board.words) for name in (system, reference))
        for changed in (before & ~now, now & ~before):
            changes += [members[changed[members]] for members in board.constructions.values()]
    yield changes


def sample(words: Words, kinds: Iterable[list[Indices]], budget: int) -> Mask:
    """Sentences of at most `budget` words in all: some for each set of words, then any others."""
    order = np.random.default_rng(0).permutation(len(words.sentences))
    rank, lengths = np.argsort(order), words.lengths[order]
    # Rare sets go first: their sentences serve the frequent ones on the way.
    sets = [np.unique(rank[words.sentence[s]]) for kind in kinds for s in sorted(kind, key=len)]
    chosen = np.zeros(len(order), bool)
    for quota in _QUOTAS:
        for candidates in sets:
            taken = chosen[candidates]
            for index in candidates[~taken][: max(0, quota - taken.sum())]:
                if lengths[index] <= budget:
                    chosen[index] = True
                    budget -= lengths[index]
    chosen |= np.cumsum(lengths * ~chosen) <= budget
    return chosen[rank]
