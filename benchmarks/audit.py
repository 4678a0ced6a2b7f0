"""The audit's speed, as ratios of CPU time within one run.

    REHANG_DATA=FOLDER python benchmarks/audit.py [--quick] [TREEBANK]

Dickinson's eight models run beside `timbl` on the same instances, and the whole audit beside one
training of `beam`. The default is en-ewt-2.8; --quick takes the synthetic sample instead.
Rehang classifies every instance. `timbl` would need far longer for that, so it classifies only
the places of the variation nuclei and 1,000 others.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
from measuring import data, options

from rehang.audit.corpus import CodedCorpus, Ints
from rehang.audit.detectors.correctors import MODELS, features
from rehang.audit.detectors.memory import Memory
from rehang.audit.detectors.nuclei import find_pairs, find_variation
from rehang.auditing import find_errors
from rehang.parsers.beam.parser import BeamParser
from rehang.treebank.reading import read
from rehang.treebank.sample import sample
from rehang.treebank.treebank import Treebank

Result = TypeVar("Result")
OTHER_INSTANCES = 1_000
TIMBL = ("timbl", "-f", "instances", "-t", "asked", "-o", "answers", "-F", "Columns")


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """With the CPU time of child processes."""
    start = sum(os.times()[:4])
    return job(), max(sum(os.times()[:4]) - start, 0.01)


def eight_models(treebank: Treebank) -> list[Ints]:
    """This time includes making the instances, which `timbl` is given."""
    pairs = find_pairs(CodedCorpus.of(treebank))
    return [Memory(features(pairs, model), pairs.label).classify() for model in MODELS]


def beside_timbl(treebank: Treebank, folder: Path) -> None:
    ours, our_seconds = timed(lambda: eight_models(treebank))
    pairs, their_seconds, differing = find_pairs(CodedCorpus.of(treebank)), 0.0, 0
    spread = np.linspace(0, len(pairs) - 1, OTHER_INSTANCES, dtype=int)
    asked = np.union1d(find_variation(pairs, "plain").positions, spread)
    for model, labels in zip(MODELS, ours, strict=True):
        instances = np.c_[*features(pairs, model), pairs.label]
        np.savetxt(folder / "instances", instances, fmt="%d")
        np.savetxt(folder / "asked", instances[asked], fmt="%d")
        _, seconds = timed(
            lambda: subprocess.run(TIMBL, cwd=folder, capture_output=True, check=True)
        )
        their_seconds += seconds
        theirs = np.loadtxt(folder / "answers", dtype=int, usecols=-1)
        differing += int(np.sum(theirs != labels[asked]))
    print_row("Eight models", our_seconds, "`timbl`", their_seconds, 0.1)
    print(
        f"\nBoth learn from {len(pairs):,} instances. Of the {len(MODELS)} x {len(asked):,} that "
        f"`timbl` classified, {differing:,} got another label from Rehang."
    )


def beside_beam(treebank: Treebank, folder: Path) -> None:
    find_errors(sample(), jobs=1)  # Compiles, or loads what was compiled.
    _, training = timed(lambda: BeamParser().train(treebank, 1))
    _, audit = timed(lambda: find_errors(treebank, folder / "audit", jobs=1))
    print_row("Whole audit", audit, "one training of `beam`", training, 15)


def print_row(job: str, seconds: float, peer: str, peer_seconds: float, target: float) -> None:
    cells = f"{seconds:.1f} s | {peer} | {peer_seconds:.1f} s | {seconds / peer_seconds:.3g}"
    print(f"| {job} | {cells} | {target} |", flush=True)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("treebank", nargs="?", default="en-ewt-2.8")
    arguments = parser.parse_args()
    if not shutil.which("timbl"):
        sys.exit("This benchmark needs timbl: apt-get install timbl.")
    treebank = sample() if arguments.quick else read(data(arguments.treebank))
    print("| Job | Time | Beside | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        beside_beam(treebank, Path(folder))
        beside_timbl(treebank, Path(folder))


if __name__ == "__main__":
    main()
