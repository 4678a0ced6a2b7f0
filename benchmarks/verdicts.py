"""Whether the intervals are as wide as they should be, and how often `placebo` is called.

Each treebank is cut into disjoint samples, document by document, and each sample is studied by
itself: cross-validated, and with the next sample as its test set. The effects should scatter
between the samples just as much as their standard errors claim.
"""

from collections.abc import Iterator
from itertools import groupby
from random import Random

import numpy as np
import pandas as pd
from measuring import data, options, print_table

import rehang
from rehang.harness.evaluation.clusters import documents

# The weights of the variance were chosen on other treebanks.
TREEBANKS = ("ud-many/nl-lassysmall", "hu-szeged", "fr-rhapsodie-ud", "ud-many/wo-wtb")
VARIANTS = ("adposition-head", "coordination-chain", "placebo")
LEAST_SAMPLES = 6


def samples(name: str, words: int) -> list[rehang.Treebank]:
    treebank = rehang.read(data(name))
    numbers = documents(treebank.sentences, np.zeros(len(treebank), int))
    pairs = groupby(zip(numbers, treebank, strict=True), key=lambda pair: pair[0])
    units = [[sentence for _, sentence in document] for _, document in pairs]
    Random(1).shuffle(units)
    found: list[list[rehang.Sentence]] = [[]]
    for unit in units:
        if sum(map(len, found[-1])) >= words:
            found.append([])
        found[-1] += unit
    return [treebank.with_sentences(sentences) for sentences in found[:-1]]


def effects(name: str, parser: str, words: int) -> Iterator[pd.DataFrame]:
    parts = samples(name, words)
    settings = {"parsers": [parser], "transforms": VARIANTS, "jobs": 1}
    for sample, following in zip(parts, parts[1:] + parts[:1], strict=True):
        for design, test in (("cross-validated", None), ("fixed test set", following)):
            rows = rehang.ablate(sample, test=test, **settings).effects
            yield rows.assign(design=design, treebank=name)


def scatter(rows: pd.DataFrame) -> float:
    """Over the effects that most samples have, the root of the mean ratio of the variances."""
    groups = rows.groupby(["treebank", "variant", "construction", "metric"])
    ratios = [
        group.delta.var() / (group.se**2).mean()
        for _, group in groups
        if len(group) >= LEAST_SAMPLES and (group.delta != 0).mean() > 0.6
    ]
    return float(np.sqrt(np.mean(ratios)))


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--words", type=int, default=4_000, help="of a sample")
    parser.add_argument("-p", "--parser", action="append", help="default: counts and beam")
    arguments = parser.parse_args()
    treebanks = TREEBANKS[1:2] if arguments.quick else TREEBANKS
    table = []
    for name in arguments.parser or ["counts", "beam"][: 1 if arguments.quick else 2]:
        found = pd.concat(rows for t in treebanks for rows in effects(t, name, arguments.words))
        found = found.query("verdict != 'too-few' and metric != 'las_full'")
        for design, rows in found.groupby("design"):
            sides = [rows[(rows.construction == "all") == overall] for overall in (True, False)]
            placebos = (side[side.variant == "placebo"].verdict for side in sides)
            called = [f"{v.isin(['better', 'worse']).sum()} of {len(v):,}" for v in placebos]
            table.append([name, design, *(f"{scatter(side):.2f}" for side in sides), *called])
    header = ["Scatter, overall", "Per construction", "Placebo called, overall", "Per construction"]
    print_table(["Parser", "Design", *header], table)


if __name__ == "__main__":
    main()
