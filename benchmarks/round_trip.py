"""The figures of docs/transforms.md, as Markdown tables.

python benchmarks/round_trip.py [marks] [learned] [parser]

REHANG_DATA names the folder of treebanks. `parser` trains 12 models, so it runs only if named.
"""

import os
import sys
from collections.abc import Iterable, Sequence
from operator import eq
from pathlib import Path
from statistics import mean
from time import process_time

from rehang.parsers.beam.parser import BeamParser
from rehang.transforms.catalogue import TRANSFORMS, resolve
from rehang.transforms.composition import Composition
from rehang.transforms.inverse import Kind, fit_inverse
from rehang.treebank.reading import read
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

PRAGUE = "cs-fictree-prague"
MARKS = (PRAGUE, "cs-cltt-prague", "cs-cltt", "en-ewt", "fr-rhapsodie-sud", "sv-talbanken05")
LEARNED = (PRAGUE, "en-ewt")
PARSED: tuple[tuple[str, Kind], ...] = (
    ("shared-modifiers", "learned"),
    ("shared-modifiers", "marks"),
    ("coordination-chain", "marks"),
)
SEEDS = (1, 2, 3)
WORDS = 200_000


def load(name: str, part: str = "") -> Treebank:
    folder = Path(os.environ["REHANG_DATA"]) / name
    return read(next(folder.glob(f"*{part}*")) if part else folder)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def arcs(sentences: Iterable[Sentence]) -> list[tuple[int, str]]:
    return [arc for s in sentences for arc in zip(s.heads, s.labels, strict=True)]


def marks_row(title: str, names: Sequence[str], treebanks: Sequence[Treebank]) -> list[str]:
    """Instances (those left untransformed), and the slowest round trip on a large treebank."""
    cells, slowest = [], 0.0
    for treebank in treebanks:
        fit = [TRANSFORMS[name] for name in names if TRANSFORMS[name].supports(treebank.scheme)]
        composition = Composition(fit, treebank.scheme)
        start = process_time()
        applied = composition.apply(treebank)
        back = composition.undo(applied.sentences)
        if treebank.words > WORDS / 2:
            slowest = max(slowest, (process_time() - start) * WORDS / treebank.words)
        if back != list(treebank):
            sys.exit(f"{title} does not come back on {treebank.name}")
        found = sum(tally.instances for tally in applied.tallies)
        left = found - sum(tally.transformed for tally in applied.tallies)
        cells.append(f"{found:,}" + f" ({left})" * (left > 0) if fit else "n/a")
    return [title, *cells, f"{slowest:.2f}"]


def marks() -> None:
    treebanks = [load(name) for name in MARKS]
    names = [name for name in TRANSFORMS if name != "placebo"]
    rows = [marks_row(f"`{name}`", [name], treebanks) for name in names]
    print_table(["Transform", *MARKS, "Seconds"], [*rows, marks_row("all", names, treebanks)])


def learned_cells(name: str, train: Treebank, dev: Treebank) -> list[str]:
    composition = Composition([TRANSFORMS[name]], train.scheme)
    inverse = fit_inverse(composition, train, "learned", SEEDS[0]).inverse
    target = inverse.target(dev)
    words = list(zip(arcs(dev), arcs(target), arcs(inverse.undo(target)), strict=True))
    restored = [back == gold for gold, changed, back in words if changed != gold]
    harmed = sum(back != gold for gold, changed, back in words if changed == gold)
    if not restored:
        return ["", "", ""]
    return [f"{len(restored):,}", f"{100 * mean(restored):.1f}%", str(harmed)]


def learned() -> None:
    splits = [(load(name, "train"), load(name, "dev")) for name in LEARNED]
    rows = (
        [f"`{name}`", *(cell for split in splits for cell in learned_cells(name, *split))]
        for name in TRANSFORMS
    )
    header = [cell for name in LEARNED for cell in (f"{name}: affected", "restored", "harmed")]
    print_table(["Transform", *header], (row for row in rows if any(row[1:])))


def uas(names: Sequence[str], kind: Kind, train: Treebank, dev: Treebank) -> list[float]:
    composition = Composition(resolve(names, train.scheme), train.scheme)
    scores = []
    for seed in SEEDS:
        fitted = fit_inverse(composition, train, kind, seed)
        model = BeamParser().train(train.with_sentences(fitted.sentences), seed)
        parsed = fitted.inverse.undo(model.parse([sentence.blind() for sentence in dev]))
        right = sum(sum(map(eq, a.heads, b.heads)) for a, b in zip(dev, parsed, strict=True))
        scores.append(100 * right / dev.words)
    return scores


def parser() -> None:
    split = load(PRAGUE, "train"), load(PRAGUE, "dev")
    results = {"baseline": uas([], "marks", *split)}
    results |= {f"`{name}`, {kind}": uas([name], kind, *split) for name, kind in PARSED}
    errors = {name: 100 - mean(scores) for name, scores in results.items()}
    rows = (
        [
            name,
            ", ".join(f"{score:.2f}" for score in scores),
            f"{100 * (1 - errors[name] / errors['baseline']):.1f}%",
        ]
        for name, scores in results.items()
    )
    print_table(["Variant", "UAS by seed", "Errors removed"], rows)


if __name__ == "__main__":
    for table in sys.argv[1:] or ["marks", "learned"]:
        {"marks": marks, "learned": learned, "parser": parser}[table]()
