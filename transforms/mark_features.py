"""What the learned inverse sees of a word: hashed features of its place in an unmarked tree."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rehang.treebank.conditions import Memo
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Sentence

Numbers = NDArray[np.int64]

# A template joins values. Each is a path of relatives from the word, then a property; the word's
# own label is part of every template. A word's twin is its last dependent with its own label.
TEMPLATES = """
    label
    word
    tag
    full
    side
    distance
    depth
    bag
    size
    word side head.label
    side head.label
    side head.tag tag
    side head.word
    side head.label head.head.label
    side head.label head.side head.head.label head.head.side
    side head.label head.head.tag
    side head.label head.head.word
    side head.label head.size
    side head.bag
    side head.label head.depth
    side distance head.label
    side head.label head.first.label
    side head.label head.last.label
    side head.label head.last.word
    side head.label head.first.word
    side head.label left.label right.label
    side word left.label
    side word right.label
    side left.word
    side right.word
    side word head.label previous.word
    side word head.label next.word
    previous.tag word next.tag
    side head.label before.word
    side head.label before.label
    side head.label after.word
    side head.label after.label
    head.label first.label last.label
    head.label first.word
    head.label first.word head.first.word
    head.label first.word head.first.label head.side head.head.label
    head.label first.word twin.first.word
    head.label first.label twin.first.label right.first.label
    head.label first.word left.first.word right.first.word
    head.label first.word second.word
    side second.label
    side head.second.label head.first.label
    side full head.full
    side head.label agrees head.twin.agrees
    side head.label in_twin in_head
    side head.label in_twin head.twin.agrees
    side head.label in_twin word
    side head.label in_twin head.twin.first.word
    side head.label in_twin head.twin.first.label head.twin.second.label
    side head.label in_twin head.twin.tag head.tag
    side head.label in_twin head.twin.word
    side head.label in_twin head.twin.distance
    side head.label head.twin.bag
    side head.label in_head head.side head.head.label
    side head.label in_head word
    word start.tag end.tag side
    word head.start.word head.end.word side
    word head.start.previous.word head.end.next.word side
    word previous.depth next.depth head.depth
"""
_TEMPLATES = [line.split() for line in TEMPLATES.strip().splitlines()]
_MIX = 0x1E3779B97F4A7C15
_FARTHEST = 8
_RELATIVES = ("first", "second", "last", "left", "right", "twin", "start", "end")


def code(text: str) -> int:
    """A hash that is the same in every process, and not 0, which stands for no word."""
    return crc32(text.encode(errors="surrogatepass")) + 1


class Corpus:
    """The words of all sentences in a row, numbered from 1. Number 0 is the root, and nobody."""

    def __init__(self, sentences: Sequence[Sentence], scheme: Scheme) -> None:
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        self.offsets = np.cumsum(lengths) - lengths
        self.sentence_of = np.concatenate(([-1], np.repeat(np.arange(len(sentences)), lengths)))

        def column(cells: Iterable[Iterable[Any]], number: Callable[[Any], int]) -> Numbers:
            numbers = map(Memo(number).__getitem__, chain.from_iterable(cells))
            return np.fromiter(chain([0], numbers), np.int64, len(self.sentence_of))

        heads = column((s.heads for s in sentences), int)
        heads[heads > 0] += self.offsets[self.sentence_of[heads > 0]]
        labels = column((s.labels for s in sentences), lambda label: code(label.lower()))
        tags = [list(zip(s.upos, s.xpos, s.feats, strict=True)) for s in sentences]
        self.values = {
            "label": labels,
            "word": column((s.forms for s in sentences), lambda form: code(form.lower())),
            "full": column(tags, lambda tag: code(" ".join(tag))),
            "tag": column(tags, lambda tag: code(scheme.reduced_tag(Reading("_", *tag)))),
        }
        self._add_structure(np.maximum(heads, 0))

    def _add_structure(self, heads: Numbers) -> None:
        words, labels, full = np.arange(len(heads)), self.values["label"], self.values["full"]
        bits = np.left_shift(1, labels % 61)
        relatives, depth, bag = _walk(heads, labels, bits)
        related = dict(zip(_RELATIVES, relatives, strict=True))
        for name, step in (("previous", -1), ("next", 1)):
            same = np.roll(self.sentence_of, -step) == self.sentence_of
            related[name] = np.where(same & (words > 0), words + step, 0)
        self.values |= related | {
            "head": heads,
            "before": related["previous"][related["start"]],
            "after": related["next"][related["end"]],
            "side": np.sign(heads - words) * (heads > 0),
            "distance": np.minimum(np.abs(heads - words), _FARTHEST) * (heads > 0),
            "size": np.minimum(related["end"] - related["start"], _FARTHEST),
            "depth": np.minimum(depth, _FARTHEST),
            "bag": bag,
            "agrees": (full == full[heads]) + 2 * (words > 0),
            "in_twin": ((bag[related["twin"][heads]] & bits) > 0)
            + 2 * (related["twin"][heads] > 0),
            "in_head": ((bag[heads[heads]] & bits) > 0).astype(np.int64),
        }

    def features(self, words: Numbers, table_bits: int) -> NDArray[np.int32]:
        """One row for each of the words: a place in a table for each template."""

        def follow(path: str) -> Numbers:
            relative, _, last = path.rpartition(".")
            return self.values[last][paths[relative]] if path else words

        paths = Memo(follow)
        table = np.empty((len(_TEMPLATES), len(words)), np.int32)
        for number, template in enumerate(_TEMPLATES):
            mixed = (paths["label"] + number) * _MIX
            for path in template:
                mixed += paths[path]
                mixed *= _MIX
            table[number] = mixed.view(np.uint64) >> np.uint64(64 - table_bits)
        return np.ascontiguousarray(table.T)


@njit(cache=True)
def _walk(heads: Numbers, labels: Numbers, bits: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Each word's `_RELATIVES`, its depth, and its dependents' labels as a set of bits."""
    relatives = np.zeros((len(_RELATIVES), len(heads)), np.int64)
    first, second, last, left = relatives[0], relatives[1], relatives[2], relatives[3]
    right, twin, start, end = relatives[4], relatives[5], relatives[6], relatives[7]
    depth, bag = np.zeros_like(heads), np.zeros_like(heads)
    for word in range(1, len(heads)):
        head = heads[word]
        if head:
            if not first[head]:
                first[head] = word
            else:
                second[head] = second[head] or word
                left[word], right[last[head]] = last[head], word
            last[head] = word
            bag[head] |= bits[word]
            if labels[word] == labels[head]:
                twin[head] = word
        ancestor = word
        while ancestor:
            start[ancestor], end[ancestor] = start[ancestor] or word, word
            depth[word] += 1
            ancestor = heads[ancestor]
    return relatives, depth, bag
