"""The treebanks on which the audit's ranker is fitted and scored, each with its truth."""

import pickle
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
from measuring import data

from rehang.audit.corpus import CodedCorpus, Flags
from rehang.audit.detection import Detection, detect
from rehang.audit.detectors.committee import held_out_votes
from rehang.audit.detectors.neural import held_out_arcs
from rehang.audit.evaluation.truth import Truth, align
from rehang.audit.evidence import Evidence
from rehang.audit.ranking.features import Extractor
from rehang.audit.ranking.network import Ranker
from rehang.audit.ranking.weighing import weigh
from rehang.audit.review.review_file import Place
from rehang.harness.execution.workers import Workers
from rehang.harness.study.degrading import with_wrong_arcs
from rehang.treebank.reading import read
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.treebank import Treebank

SEED = 1
OLDER = ("da-ddt", "ga-idt", "gd-arcosg", "id-gsd", "nl-lassysmall", "zh-gsdsimp")
EWT = "en-ewt"
PLANTED = {
    "fr-rhapsodie-sud": "*train*",
    "hu-szeged": "*train*",
    "cs-fictree-prague": "dev*",
    "sv-talbanken05": "test*",
}
PLANTED_SHARE = 0.01
"""Of heads, and again of labels."""


@dataclass
class Trial:
    name: str
    treebank: Treebank
    found: Detection
    truth: Truth

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.found)

    @cached_property
    def tuning(self) -> Flags:
        """The words that a fit may see: of EWT, those of every second document."""
        if self.name != EWT:
            return self.truth.known
        opens = [any("newdoc" in line for line in s.comments) for s in self.treebank]
        return self.truth.known & (np.cumsum(opens) % 2 == 1)[self.found.shape.corpus.sentence]

    def evidence(self, rankers: list[Ranker]) -> Evidence:
        places = [Place("", number + 1) for number in range(len(self.treebank))]
        return weigh(self.treebank, places, self.extractor, rankers, {})


def load_trial(name: str, parser: str, cache: Path | None) -> Trial:
    """The cache is not checked against the code: empty it when a detector changes."""
    file = cache and cache / f"{name}.{parser}.pickle"
    if file and file.exists():
        return Trial(name, *pickle.loads(file.read_bytes()))
    old, new = _versions(name)
    corpus, workers = CodedCorpus.of(old), Workers(1)
    votes = held_out_votes(old, corpus, SEED, workers, None)
    neural = held_out_arcs(old, corpus, SEED, workers, None) if parser == "neural" else None
    parts = old, detect(old, corpus, votes, neural, workers, SEED), align(old, corpus, new)
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(parts))
    return Trial(name, *parts)


def _versions(name: str) -> tuple[Treebank, Treebank]:
    if name in PLANTED:
        clean = read(next(data(name).glob(PLANTED[name])))
        return with_errors(clean), clean
    paths = (f"{EWT}-2.8", EWT) if name == EWT else (f"ud-older/{name}", f"ud-many/{name}")
    return read(data(paths[0])), read(data(paths[1]))


def with_errors(treebank: Treebank) -> Treebank:
    """Words move to a grandparent or a sister, or get the label of another word with their tags."""
    random, labels = Random(SEED), defaultdict(list)
    for s in treebank:
        for upos, xpos, head, label in zip(s.upos, s.xpos, s.heads, s.labels, strict=True):
            if head != ROOT:
                labels[upos, xpos[:2]].append(label)

    def mislabelled(s: Sentence) -> Sentence:
        names = list(s.labels)
        for at, head in enumerate(s.heads):
            if head != ROOT and random.random() < PLANTED_SHARE:
                drawn = random.choices(labels[s.upos[at], s.xpos[at][:2]], k=20)
                names[at] = next((name for name in drawn if name != names[at]), names[at])
        return s.with_tree(s.heads, names)

    moved = with_wrong_arcs(treebank, PLANTED_SHARE, random)
    return treebank.with_sentences(map(mislabelled, moved))
