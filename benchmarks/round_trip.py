"""The round trips of docs/findings.md: with marks, and with the learned inverse."""

import sys
from collections.abc import Iterable, Sequence
from statistics import mean
from time import process_time

from measuring import data, options, print_table, read_part

from rehang.transforms.catalogue import TRANSFORMS
from rehang.transforms.engine.composition import Composition
from rehang.transforms.inverse.inverse import fit_inverse
from rehang.treebank.reading import read
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

PRAGUE = "cs-fictree-prague"
MARKS = (PRAGUE, "cs-cltt-prague", "cs-cltt", "en-ewt", "fr-rhapsodie-sud", "sv-talbanken05")
LEARNED = (PRAGUE, "en-ewt")
WORDS = 200_000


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


def marks(banks: Sequence[str]) -> None:
    treebanks = [read(data(name)) for name in banks]
    names = [name for name in TRANSFORMS if name != "placebo"]
    rows = [marks_row(f"`{name}`", [name], treebanks) for name in names]
    print_table(["Transform", *banks, "Seconds"], [*rows, marks_row("all", names, treebanks)])


def learned_cells(name: str, train: Treebank, dev: Treebank) -> list[str]:
    composition = Composition([TRANSFORMS[name]], train.scheme)
    inverse = fit_inverse(composition, train, "learned", seed=1).inverse
    target = inverse.target(dev)
    words = list(zip(arcs(dev), arcs(target), arcs(inverse.undo(target)), strict=True))
    restored = [back == gold for gold, changed, back in words if changed != gold]
    harmed = sum(back != gold for gold, changed, back in words if changed == gold)
    if not restored:
        return ["", "", ""]
    return [f"{len(restored):,}", f"{100 * mean(restored):.1f}%", str(harmed)]


def learned(banks: Sequence[str]) -> None:
    splits = [(read_part(name, "train"), read_part(name, "dev")) for name in banks]
    rows = (
        [f"`{name}`", *(cell for split in splits for cell in learned_cells(name, *split))]
        for name in TRANSFORMS
    )
    header = [cell for name in banks for cell in (f"{name}: affected", "restored", "harmed")]
    print_table(["Transform", *header], (row for row in rows if any(row[1:])))


def main() -> None:
    quick = options(__doc__).parse_args().quick
    marks(MARKS[-2:] if quick else MARKS)
    learned(("cs-cltt",) if quick else LEARNED)


if __name__ == "__main__":
    main()
