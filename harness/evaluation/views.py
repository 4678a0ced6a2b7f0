"""Two further views of systems that are each scored on their own gold."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import METRICS, Hits, Parse, ParseHits
from rehang.harness.evaluation.scoreboard import Comparison, Row, Scoreboard, judged_rows
from rehang.harness.evaluation.verdicts import CONSTRUCTION_MARGINS
from rehang.treebank.arrays import Indices, Mask, Words

SHARED, SENTENCES = "shared", "sentences"


def alike(ours: Words, theirs: Words) -> Mask:
    """The words that have the same head and the same label in both annotations."""
    return ParseHits(Parse(theirs.parent, theirs.column["labels"]), ours)["las_full"]


def shared_rows(
    board: Scoreboard, comparisons: Sequence[Comparison], shared: Mapping[str, Mask]
) -> Iterator[Row]:
    """The effects on the words that a variant leaves as they are; `shared` has them by variant."""
    boards = {
        variant: _view(board, SHARED, {n: m[mask[m]] for n, m in board.constructions.items()})
        for variant, mask in shared.items()
    }
    for metric in METRICS:
        family = [
            (view, pair.columns | {"metric": metric}, view.estimate(pair.contrast, metric))
            for pair in comparisons
            for view in [boards[pair.system.variant]]
        ]
        yield from judged_rows(family, board.margin)


def sentence_rows(board: Scoreboard, comparisons: Sequence[Comparison]) -> list[Row]:
    """The effects on whole trees. A construction stands for the sentences that have it."""
    words, scored = board.words, board.constructions[ALL]

    def one_to_a_sentence(members: Indices) -> Indices:
        return words.starts[np.unique(words.sentence[members])]

    def whole(hits: Hits) -> Hits:
        wrong = {m: words.sentence[scored[~hits[m][scored]]] for m in METRICS}
        return Hits({m: ~np.isin(words.sentence, wrong[m]) for m in METRICS})

    firsts = {name: one_to_a_sentence(members) for name, members in board.constructions.items()}
    view = _view(board, SENTENCES, firsts, whole)
    view.margin *= CONSTRUCTION_MARGINS
    return view.effect_rows(comparisons)


def _view(
    board: Scoreboard,
    name: str,
    constructions: dict[str, Indices],
    convert: Callable[[Hits], Hits] = lambda hits: hits,
) -> Scoreboard:
    view = board.blank(name, constructions)
    view.hits = {n: {s: convert(h) for s, h in seeds.items()} for n, seeds in board.hits.items()}
    view.halves = {n: list(map(convert, halves)) for n, halves in board.halves.items()}
    return view
