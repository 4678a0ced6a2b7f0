"""What the learned inverse sees of a word: hashed features of its place in an unmarked tree."""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.compiling import kernel
from rehang.parsers.feature_templates import parse_templates
from rehang.treebank.arrays import Words
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import Memo

Numbers = NDArray[np.int64]

# A template joins values, each a path of relatives from the word and then a property. The word's
# own label is part of every template. `child` stands for each of several dependents in turn. A
# word's twin is a close relative with the same label, such as the next conjunct. A
# cue is a word whose label nearly always has a mark, such as a conjunction.
TEMPLATES = """
    label, word, tag, full, side, distance, depth, bag, size, child.label head.label
    word side head.label, side head.tag tag, side head.word, side head.label head.head.label
    side head.label head.side head.head.label head.head.side, side head.label head.head.tag
    side head.label head.size, side head.label head.depth, side distance head.label
    side head.child.label head.child.tag head.child.side, side head.child.word
    side head.label head.last.word head.last.first.word
    side head.label head.first.word, side head.label left.label right.label
    side word left.label, side word right.label, side left.word, side right.word
    side head.label previous.word, side head.label next.word, previous.tag word next.tag
    side head.label before.word, side head.label before.label
    side head.label after.word, side head.label after.label
    head.label first.word, head.label first.word head.first.word, head.label first.word second.word
    head.label first.word twin.first.word, head.label first.word left.first.word right.first.word
    head.label first.label second.label head.first.label head.second.label, side full head.full
    side head.label twins head.twins, side head.label head.head.label head.twins
    side head.twin_place in_twin head.like_twin, side head.twin_place in_twin in_head
    side head.twin_place in_twin word, side head.twin_place in_twin tag
    side head.twin_place in_twin head.twin.child.label, side head.twin_place head.twin.word
    side head.twin_place in_twin head.twin.before.word, side head.twin_place head.twin.start.word
    side head.twin_place in_twin head.twin.start.label head.twin.before.word
    side head.twin_place in_twin head.twin.previous.label
    side head.full head.twin.full, side full head.twin.full in_twin
    side head.twin_place in_twin right.label right.in_twin right.side head.like_twin
    side head.twin_place in_twin right.right.label right.right.in_twin right.right.side
    side head.twin_place in_twin left.label left.in_twin
    side head.twin_place in_twin head.twin.size, side head.label in_head head.side head.head.label
    side tag head.word, side word head.head.label head.head.side
    word head.word, head.word head.head.word side, word next.word
    previous.word word, word last.word
    word start.tag end.tag side, word head.start.word head.end.word side
    word head.before.word head.after.word side, word previous.depth next.depth head.depth
    side cues_left cues_right cues, side cues_left head.label head.cues_left head.cues_right
    side cue_left.label cue_right.label head.label, side cue_left.label cue_left.cue_left.label
    side cue_right.label cue_right.cue_right.label cue_right.side, side cue_left.word cue_right.word
    side cue.label head.cue.label head.label, side cue.word head.cue.word cue_right.cue.word
    side cue.label cue_right.cue.label cue_right.cue_right.cue.label cue_left.cue.label
    side in_twin cue_right.word cue_right.first.word, side in_twin cue_right.child.label
    side in_twin cue_right.last.child.label, side cue_left.side cue_right.side head.cues
"""
_CHILDREN = ("first", "second", "second.right", "second.right.right", "last")
_TEMPLATES = parse_templates(TEMPLATES, "child", _CHILDREN)
_MIX = 0x1E3779B97F4A7C15
_FARTHEST = 8
_SIBLINGS = (3, 4)
_WALKED = ("first", "second", "last", "left", "right", "start", "end", "depth", "bag")


def code(text: str) -> int:
    """A hash that is the same in every process, and not 0, which stands for no word."""
    return crc32(text.encode(errors="surrogatepass")) + 1


class Relatives:
    """The words of all sentences in a row, from 1. Number 0 is the root, or a missing word."""

    def __init__(self, sentences: Sequence[Sentence], scheme: Scheme) -> None:
        words = Words(sentences, scheme, stand_in_tags=False)
        self.offsets, self.sentence_of = words.starts, np.append(-1, words.sentence)

        def hashed(codes: Numbers, texts: Iterable[str]) -> Numbers:
            return np.append(0, np.fromiter(map(code, texts), np.int64)[codes])

        labels, forms = words.column["labels"], words.column["forms"]
        tag_codes, tags = words.tags
        self.values = {
            "label": hashed(labels.codes, map(str.lower, labels.values)),
            "word": hashed(forms.codes, map(str.lower, forms.values)),
            "full": hashed(tag_codes, (f"{t.upos} {t.xpos} {t.feats}" for t in tags)),
            "tag": hashed(tag_codes, map(scheme.reduced_tag, tags)),
        }
        self._add_structure(np.append(0, np.maximum(words.parent + 1, 0)))
        self._add_twins()

    def _add_structure(self, heads: Numbers) -> None:
        words, values = np.arange(len(heads)), self.values
        walked = np.zeros((len(_WALKED), len(heads)), np.int64)
        values["bit"] = np.left_shift(1, values["label"] % 61)
        _walk(heads, values["bit"], walked)
        values |= dict(zip(_WALKED, walked, strict=True))
        for name, step in (("previous", -1), ("next", 1)):
            same = np.roll(self.sentence_of, -step) == self.sentence_of
            values[name] = np.where(same & (words > 0), words + step, 0)
        values |= {
            "head": heads,
            "before": values["previous"][values["start"]],
            "after": values["next"][values["end"]],
            "side": np.sign(heads - words) * (heads > 0),
            "distance": np.minimum(np.abs(heads - words), _FARTHEST) * (heads > 0),
            "size": np.minimum(values["end"] - values["start"], _FARTHEST),
            "depth": np.minimum(values["depth"], _FARTHEST),
        }

    def _add_twins(self) -> None:
        values = self.values
        heads, labels, bag = values["head"], values["label"], values["bag"]
        words = np.arange(len(heads))
        twin, place = np.zeros((2, len(heads)), np.int64)
        family = np.lexsort((labels, heads))
        # Pairs of a word and a relative, the least telling first, so that the best one stays.
        kin = [(words, heads[heads]), (words, heads), (family[1:], family[:-1])]
        kin += [(family[:-1], family[1:]), (heads[heads], words), (heads, words)]
        for number, (ones, others) in enumerate(kin, 1):
            alike = (labels[ones] == labels[others]) & (ones > 0)
            if number in _SIBLINGS:
                alike &= (heads[ones] == heads[others]) & (heads[ones] > 0)
            twin[ones[alike]], place[ones[alike]] = others[alike], number
        twins = np.bincount(heads[labels == labels[heads]], minlength=len(heads))
        values |= {
            "twin": twin,
            "twin_place": np.where(twin > 0, labels * len(kin) + place, 0),
            "twins": np.minimum(twins, _FARTHEST),
            "like_twin": (values["full"] == values["full"][twin]).astype(np.int64),
            "in_twin": np.sign(bag[twin[heads]] & values["bit"]),
            "in_head": np.sign(bag[heads[heads]] & values["bit"]),
        }

    def add_cues(self, labels: Numbers) -> None:
        """Relate each word to the siblings and dependents that have one of these labels."""
        values = self.values
        is_cue = np.isin(values["label"], labels)
        for side in ("left", "right"):
            sibling = values[side]
            nearest, count = np.zeros((2, len(sibling)), np.int64)
            for _ in range(_FARTHEST):
                nearest = np.where((nearest == 0) & is_cue[sibling], sibling, nearest)
                count, sibling = count + is_cue[sibling], values[side][sibling]
            values |= {f"cue_{side}": nearest, f"cues_{side}": count}
        first = values["first"]
        values["cue"] = np.where(is_cue[first], first, values["cue_right"][first])
        values["cues"] = is_cue[first] + values["cues_right"][first]

    def features(self, words: Numbers, table_bits: int) -> NDArray[np.int32]:
        """One row for each of the words: a place in a table for each template."""

        def follow(path: str) -> Numbers:
            relative, _, last = path.rpartition(".")
            return self.values[last][paths[relative]] if path else words

        paths = Memo(follow)
        table = np.empty((len(_TEMPLATES), len(words)), np.int32)
        for row, template in zip(table, _TEMPLATES, strict=True):
            hashes = (paths["label"] + template.number) * _MIX
            for path in template.atoms:
                hashes += paths[path]
                hashes *= _MIX
            row[:] = hashes.view(np.uint64) >> np.uint64(64 - table_bits)
        return np.ascontiguousarray(table.T)


@kernel()
def _walk(heads: Numbers, bits: Numbers, walked: Numbers) -> None:
    """Fill the rows named in `_WALKED`. A word's bag is its dependents' labels as a set of bits."""
    first, second, last, left, right = walked[0], walked[1], walked[2], walked[3], walked[4]
    start, end, depth, bag = walked[5], walked[6], walked[7], walked[8]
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
        ancestor = word
        while ancestor and depth[word] < len(heads):  # A cycle must not hang it.
            start[ancestor], end[ancestor] = start[ancestor] or word, word
            depth[word] += 1
            ancestor = heads[ancestor]
