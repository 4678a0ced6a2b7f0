"""How good the tags were that a parser got."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.tagset import Word, reduced
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Readings, Sentence
from rehang.treebank.supplied_tags import column_readings

MEASURES = ("whole", "reduced", "case", "has_case", "count", "among", "known")


def tag_quality(
    gold: Sequence[Sentence], readings: Sequence[Readings], scheme: Scheme
) -> dict[str, NDArray[np.generic]]:
    """Arrays with one entry per word. All are boolean but `count`.

    `whole`, `reduced` and `case` say whether the first reading has that right, `has_case` whether
    the gold tag has a case, `count` how many tags were offered, and `among` if the right one was.
    `known` says whether there is a gold tag at all; where not, only `count` means anything.

    If every tag offered is a reduced one, `whole` and `among` are measured against the reduced
    gold tag, since the parser was offered no more. Do not then report `whole` as the accuracy
    of whole tags; `TagSource.reduced` tells.
    """
    offered = list(chain.from_iterable(readings))
    tags = {Reading("_", *reading.tag) for word in set(offered) for reading in word}
    all_reduced = all(reduced(tag, scheme) == tag for tag in tags)

    @cache
    def measure(truth: Word, word: Word) -> tuple[int, ...]:
        right = reduced(truth[0], scheme) if all_reduced else truth[0]
        matches = [reading.tag == right.tag for reading in word]
        case = scheme.case(right)
        same_reduced = scheme.reduced_tag(word[0]) == scheme.reduced_tag(right)
        same_case = scheme.case(word[0]) == case
        known = truth[0].tag != ("_", "_", "_")
        has_case = case is not None
        return matches[0], same_reduced, same_case, has_case, len(word), any(matches), known

    truths = chain.from_iterable(map(column_readings, gold))
    rows = [measure(truth, word) for truth, word in zip(truths, offered, strict=True)]
    table = np.array(rows, dtype=np.int32).reshape(-1, len(MEASURES))
    return {
        name: column.astype(np.int32 if name == "count" else bool)
        for name, column in zip(MEASURES, table.T, strict=True)
    }
