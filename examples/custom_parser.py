"""A parser of your own, in Python: each word hangs where words with its tags most often do.

    python examples/custom_parser.py TREEBANK     checks it against the protocol

To use it by name (`-p offsets`), put it in a package whose pyproject.toml says:

    [project.entry-points."rehang.parsers"]
    offsets = "custom_parser:OffsetParser"
"""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from rehang.parsers.check import check_parser
from rehang.treebank.reading import read
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.treebank import Treebank

Arcs = dict[str, list[tuple[int, str]]]
"""For each tag, the (distance to the head, label) pairs seen with it, commonest first."""


def tags(sentence: Sentence) -> list[str]:
    return [f"{upos} {xpos}" for upos, xpos in zip(sentence.upos, sentence.xpos, strict=True)]


@dataclass(frozen=True)
class OffsetModel:
    arcs: Arcs
    single_root: bool

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [self._parse(sentence) for sentence in sentences]

    def _parse(self, sentence: Sentence) -> Sentence:
        heads = [ROOT] * len(sentence)
        labels = ["root"] * len(sentence)
        for index, tag in enumerate(tags(sentence)):
            for distance, label in self.arcs.get(tag, []):
                head = index + 1 + distance
                if 1 <= head <= len(heads) and not _is_under(head, index + 1, heads):
                    heads[index], labels[index] = head, label
                    break
        if self.single_root:
            top, *strays = (index for index, head in enumerate(heads) if head == ROOT)
            for index in strays:
                heads[index], labels[index] = top + 1, "dep"
        return sentence.with_tree(heads, labels)

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text(json.dumps(asdict(self)))


def _is_under(word: int, ancestor: int, heads: list[int]) -> bool:
    while word not in (ROOT, ancestor):
        word = heads[word - 1]
    return word == ancestor


@dataclass(frozen=True)
class OffsetParser:
    """Attaches each word at the distance that is commonest for its tags."""

    reach: int = 20
    """The longest arc to learn. A field like this is set under [options.offsets] in a study."""

    name = "offsets"
    takes_weighted_tags = False

    def train(self, treebank: Treebank, seed: int) -> OffsetModel:
        seen: Counter[tuple[str, int, str]] = Counter()
        for sentence in treebank:
            words = zip(tags(sentence), sentence.heads, sentence.labels, strict=True)
            for number, (tag, head, label) in enumerate(words, 1):
                if head != ROOT and abs(head - number) <= self.reach:
                    seen[tag, head - number, label] += 1
        arcs: Arcs = {}
        for (tag, distance, label), _ in seen.most_common():
            arcs.setdefault(tag, []).append((distance, label))
        return OffsetModel(arcs, treebank.scheme.single_root)

    def load(self, folder: Path) -> OffsetModel:
        return OffsetModel(**json.loads((folder / "model.json").read_text()))


if __name__ == "__main__":
    problems = check_parser(OffsetParser(), read(sys.argv[1])[:100])
    print("\n".join(problems) or "No problems.")
    sys.exit(bool(problems))
