"""Which relations a parser takes for which."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import Parse, without_subtype
from rehang.harness.evaluation.scoreboard import Scoreboard, SystemName
from rehang.harness.store.read_run import Run
from rehang.treebank.arrays import Coded, Indices, Words


class Confusions(NamedTuple):
    relations: list[str]
    """Those in most errors first."""
    words: list[int]
    """How many gold words have each."""
    cells: dict[tuple[int, int], Indices]
    """The words with a wrong label, by the places of their gold and their parsed relation."""
    errors: int
    """All the words with a wrong label, also those of relations that are not listed."""


def first_parse(run: Run, name: SystemName, board: Scoreboard) -> Parse:
    """The system's parse with its first seed."""
    parsed = run.prediction(name.variant, parser=name.parser, tags=name.tags, split=board.split)
    words = Words(parsed.sentences, run.scheme)
    return Parse(words.parent, words.column["labels"])


def confusions(
    board: Scoreboard, parse: Parse, most: int, among: Indices | None = None
) -> Confusions:
    """Labels are compared as LAS compares them: without subtypes."""
    among = board.constructions[ALL] if among is None else among
    gold, system = (
        labels.recoded(lambda label: without_subtype(board.words.scheme.canonical(label)))
        for labels in (board.words.column["labels"], parse.labels)
    )
    shared = Coded.of([*gold.values, *system.values])
    right, given = gold.codes[among], shared.codes[len(gold.values) :][system.codes[among]]
    wrong = right != given
    involved = Counter([*right[wrong].tolist(), *given[wrong].tolist()])
    listed = [code for code, _ in involved.most_common(most)]
    right_of_wrong, given_of_wrong, wrong_words = right[wrong], given[wrong], among[wrong]
    cells = {
        (row, column): wrong_words[mask]
        for row, gold_code in enumerate(listed)
        for column, code in enumerate(listed)
        if (mask := (right_of_wrong == gold_code) & (given_of_wrong == code)).any()
    }
    sizes = np.bincount(right, minlength=len(shared.values))[listed].tolist()
    return Confusions([shared.values[code] for code in listed], sizes, cells, int(wrong.sum()))
