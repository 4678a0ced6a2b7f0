"""The tagger and `counts` beside `beam`, and every tag source with both parsers.

    REHANG_DATA=FOLDER python benchmarks/tags.py [--quick] [--part dev] [--seeds N] [TREEBANK]

Prints Markdown tables. Times are CPU times in this one process, without compilation.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from statistics import mean

import measuring
import numpy as np
from measuring import print_table

from rehang.parsers.beam.parser import BeamParser
from rehang.parsers.counts import CountsParser
from rehang.parsers.tagger.model import Tagger
from rehang.transforms.tags.quality import tag_quality
from rehang.transforms.tags.source import tag_source
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

SOURCES = ("gold", "tagger", "multi", "weighted", "posterior", "narrowed")
PARSERS = (CountsParser(), BeamParser())
QUICK_WORDS = 5_000
TIMINGS = 3


def arguments(description: str, part: str) -> argparse.ArgumentParser:
    options = measuring.options(description)
    options.add_argument("treebank", nargs="?", default="cs-fictree-prague")
    options.add_argument("--part", choices=("dev", "test"), default=part)
    return options


def read_part(given: argparse.Namespace, part: str) -> Treebank:
    treebank = measuring.read_part(given.treebank, part)
    return treebank[:: treebank.words // QUICK_WORDS + 1] if given.quick else treebank


def uas(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> float:
    right = [np.equal(a.heads, b.heads) for a, b in zip(gold, parsed, strict=True)]
    return 100 * float(np.concatenate(right).mean())


def time_training(train: Treebank) -> None:
    trainers: dict[str, Callable[[Treebank], object]] = {
        "beam": lambda treebank: BeamParser().train(treebank, 1),
        "counts": lambda treebank: CountsParser().train(treebank, 1),
        "tagger": lambda treebank: Tagger.train(treebank, treebank.scheme, 1, {}),
    }
    seconds = dict.fromkeys(trainers, float("inf"))
    for name, trainer in [*trainers.items()] * TIMINGS:
        trainer(train[:10])
        start = time.process_time()
        trainer(train)
        seconds[name] = min(seconds[name], time.process_time() - start)
    rows = [(name, took, took / seconds["beam"]) for name, took in seconds.items()]
    print_table(("Training", f"Seconds, best of {TIMINGS}", "Ratio to beam"), rows)


def measure(source: str, train: Treebank, test: Treebank, seed: int, cache: dict) -> list[float]:
    shown, tagging = tag_source(source).fit(train, seed, cache)
    runs = [tagging.parse(test, p.train(train.with_sentences(shown), seed).parse) for p in PARSERS]
    quality = tag_quality(test, runs[-1].readings, test.scheme)
    shares = (100 * quality[name].mean() for name in ("whole", "reduced", "among"))
    return [*shares, quality["count"].mean(), *(uas(test, run.parsed) for run in runs)]


def compare_sources(train: Treebank, test: Treebank, seeds: int) -> None:
    figures: dict[str, list[list[float]]] = {source: [] for source in SOURCES}
    for seed in range(1, seeds + 1):
        cache: dict = {}
        for source in SOURCES:
            figures[source].append(measure(source, train, test, seed, cache))
    rows = []
    for source, runs in figures.items():
        pairs = zip(runs, figures["tagger"], strict=True)
        gains = " ".join(f"{run[-1] - plain[-1]:+.2f}" for run, plain in pairs)
        rows.append([source, *(float(mean(column)) for column in zip(*runs, strict=True)), gains])
    quality = ("Whole tag", "Reduced tag", "Right tag offered", "Tags a word")
    parsers = (f"UAS, {parser.name}" for parser in PARSERS)
    print_table(("Source", *quality, *parsers, "beam against tagger, by seed"), rows)


def main() -> None:
    options = arguments(__doc__, "test")
    options.add_argument("--seeds", type=int, help="3, or 1 with --quick")
    given = options.parse_args()
    train, test = read_part(given, "train"), read_part(given, given.part)
    time_training(train)
    compare_sources(train, test, given.seeds or (1 if given.quick else 3))


if __name__ == "__main__":
    main()
