"""What tests in several folders share."""

import json
from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st

from rehang.treebank.sentence import Sentence


def rows(text):
    """CoNLL text from lines whose cells are parted by ` | `."""
    return "".join(
        line.strip().replace(" | ", "\t") + "\n" for line in text.strip("\n").split("\n")
    )


def tree(text):
    """A sentence from `form/head/label` or `form/head/label/tag` words."""
    cells = [[*word.split("/"), "_"] for word in text.split()]
    forms, heads, labels, tags = list(zip(*cells, strict=False))[:4]
    return Sentence.of(forms, heads=map(int, heads), labels=labels, upos=tags, xpos=tags)


@st.composite
def head_lists(draw, longest=9):
    """Any tree, projective or not, with one or more words on the root."""
    order = draw(st.permutations(range(1, draw(st.integers(1, longest)) + 1)))
    heads = {word: draw(st.sampled_from([0, *order[:place]])) for place, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


@dataclass(frozen=True)
class TagPairParser:
    """A parser that needs no compiling: each tag takes the offset and label it had most often.

    With a `diary`, each training appends a line to that file.
    """

    name: str = "pairs"
    diary: str = ""
    takes_weighted_tags: bool = False

    def train(self, treebank, seed):
        if self.diary:
            with Path(self.diary).open("a") as diary:
                diary.write(f"{seed}\n")
        seen = {}
        for s in treebank[seed % 3 :]:
            for number, (tag, head, label) in enumerate(
                zip(s.xpos, s.heads, s.labels, strict=True), 1
            ):
                seen.setdefault(tag, []).append((head and head - number, label))
        return TagPairModel(
            {tag: max(sorted(set(arcs)), key=arcs.count) for tag, arcs in seen.items()}
        )

    def load(self, folder):
        return TagPairModel(json.loads((folder / "arcs.json").read_text()))


@dataclass
class TagPairModel:
    arcs: dict

    def parse(self, sentences):
        parsed = []
        for s in sentences:
            offsets, labels = zip(*(self.arcs.get(tag, (0, "Atr")) for tag in s.xpos), strict=True)
            # Only arcs to the left, so that there are no cycles.
            heads = [max(0, n + offset) if offset < 0 else 0 for n, offset in enumerate(offsets, 1)]
            parsed.append(s.with_tree(heads, labels))
        return parsed

    def save(self, folder):
        (folder / "arcs.json").write_text(json.dumps(self.arcs))
