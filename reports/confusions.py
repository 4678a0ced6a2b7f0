"""Which relations a parser takes for which."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import Parse, without_subtype
from rehang.harness.evaluation.scoreboard import Scoreboard, SystemName
from rehang.harness.store.read_run import Run
from rehang.reports.findings import Findings, Selection
from rehang.reports.text.table import Table
from rehang.treebank.arrays import Coded, Indices, Words
from rehang.treebank.errors import RehangError


class Confusion(NamedTuple):
    gold: str
    parsed: str
    words: Indices
    gold_words: int
    """How many words have that relation in the gold."""

    @property
    def taken_for(self) -> str:
        """A word has no label where the parser gave none, or made other tokens."""
        return "no label" if self.parsed == "_" else self.parsed


def first_parse(run: Run, name: SystemName, board: Scoreboard) -> Parse:
    """The system's parse with its first seed."""
    parsed = run.prediction(name.variant, parser=name.parser, tags=name.tags, split=board.split)
    words = Words(parsed.sentences, run.scheme)
    return Parse(words.parent, words.column["labels"])


def confusions(board: Scoreboard, parse: Parse, among: Indices | None = None) -> list[Confusion]:
    """The largest first. Labels are compared as LAS compares them: without subtypes."""
    among = board.constructions[ALL] if among is None else among
    gold, system = (
        labels.recoded(lambda label: without_subtype(board.words.scheme.canonical(label)))
        for labels in (board.words.column["labels"], parse.labels)
    )
    shared = Coded.of([*gold.values, *system.values])
    right, given = gold.codes[among], shared.codes[len(gold.values) :][system.codes[among]]
    wrong, size = right != given, len(shared.values)
    pairs = right[wrong].astype(int) * size + given[wrong]
    order = np.argsort(pairs, kind="stable")
    distinct, starts = np.unique(pairs[order], return_index=True)
    members, sizes = np.split(among[wrong][order], starts)[1:], np.bincount(right).tolist()
    found = [
        Confusion(
            shared.values[pair // size], shared.values[pair % size], words, sizes[pair // size]
        )
        for pair, words in zip(distinct.tolist(), members, strict=True)
    ]
    return sorted(found, key=lambda each: (-len(each.words), each.gold, each.parsed))


def chosen_confusions(found: Findings, chosen: Selection) -> tuple[str, list[Confusion]]:
    """The first of the chosen systems, and its confusions among the chosen constructions."""
    if found.run.kind == "compare":
        raise RehangError("Confusions take one gold. Pass a parse and its own gold to `score`.")
    name, board = found.pick_systems(chosen.variants)[0], found.run.scoreboard(found.split)
    constructions = found.pick_constructions(chosen.constructions, ALL)
    among = np.unique(np.concatenate([board.constructions[c] for c in constructions]))
    called = found.label(name) + found.where + ", first seed" * (found.run.kind != "score")
    return called, confusions(board, first_parse(found.run, name, board), among)


def as_table(called: str, found: list[Confusion]) -> Table:
    rows = [
        [c.gold, c.taken_for, len(c.words), c.gold_words, 100 * len(c.words) / c.gold_words]
        for c in found
    ]
    header = ["gold", "parsed as", "words", "of gold words", "share (%)"]
    return Table(header, rows, f"Wrong labels of {called}")


def confusion_table(found: Findings, chosen: Selection) -> Table:
    return as_table(*chosen_confusions(found, chosen))
