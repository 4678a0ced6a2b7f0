"""The `neural` parser: its accuracy, its cost beside `beam`, and a pass beside Stanza's.

    REHANG_DATA=FOLDER python benchmarks/neural.py [--quick] [--stanza PYTHON] [TABLE...]

The tables are cost, accuracy and stanza. The last needs the Python of an environment that has
Stanza and transformers. All times are CPU times on one thread.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from measuring import options, print_table, read_part, run

import rehang
from rehang.parsers.beam.parser import BeamParser
from rehang.parsers.neural.parser import NeuralParser
from rehang.parsers.neural.settings import DEFAULT_ENCODER

TABLES = ("cost", "accuracy", "stanza")
CASES = [
    ("en-ewt", "gold"),
    ("en-ewt", "none"),
    ("hu-szeged", "gold"),
    ("hu-szeged", "none"),
    ("cs-fictree-prague", "gold"),
    ("ud-many/wo-wtb", "gold"),
]
QUICK_SENTENCES = 200
STANZA_STEPS = 2
ENCODE = """
import rehang, rehang.parsers.neural.parser as neural
neural.NeuralParser().precompute(rehang.read("train.conllu"))
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def accuracy(cases: list[tuple[str, str]], part: str, size: int | None) -> Iterator[list[object]]:
    for name, tags in cases:
        train, test = read_part(name, "train")[:size], read_part(name, part)[:size]
        models = [rehang.train(train, parsers=[parser], tags=tags) for parser in ("beam", "neural")]
        beam, neural = (rehang.score(test, model.parse(test))[0] for model in models)
        yield [name, tags, train.words, beam["las"], neural["uas"], neural["las"]]


def cost(size: int | None, folder: Path) -> Iterator[list[object]]:
    """`neural` runs in new processes, start-up included. `beam` has the best of three turns."""
    train = read_part("en-ewt", "train")[:size]
    rehang.write(train, folder / "train.conllu")
    jobs = {
        "Encoding": ["-c", ENCODE],
        "Training": ["-m", "rehang", "train", "train.conllu", "-p", "neural", "-o", "model"],
    }
    BeamParser().train(train[:10], 1)
    unit, costs = seconds(lambda: BeamParser().train(train, 1)), {}
    with patch.dict(os.environ, REHANG_CACHE=str(folder / "cache")):
        for job, arguments in jobs.items():
            costs[job] = run(sys.executable, *arguments, folder=folder)
            unit = min(unit, seconds(lambda: BeamParser().train(train, 1)))
    yield ["Training `beam`", unit, 1.0, ""]
    for job, taken in costs.items():
        yield [job, taken.cpu, taken.cpu / unit, round(taken.megabytes)]


def against_stanza(python: str, steps: int, folder: Path) -> Iterator[list[object]]:
    """Our pass is a whole training with the vectors stored, divided by its passes."""
    train, parser = read_part("hu-szeged", "train"), NeuralParser()
    rehang.write(train, folder / "train.conllu")
    parser.precompute(train)
    ours = seconds(lambda: parser.train(train, 1)) / parser.passes_over(train.words)
    script = Path(__file__).with_name("stanza_steps.py").resolve()
    command = [python, script, "train.conllu", DEFAULT_ENCODER, str(steps)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"Stanza failed:\n{done.stderr}")
    theirs = float(done.stdout.split()[-1]) * train.words
    yield [ours, theirs, theirs / ours]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", default=TABLES)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--treebank", action="append", help="for accuracy, with both tag sources")
    parser.add_argument("--stanza", metavar="PYTHON")
    given = parser.parse_args()
    if unknown := set(given.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")
    if not find_spec("torch"):
        print("Skipped: this needs the neural extra, which `make neural` installs.")
        return
    size = QUICK_SENTENCES if given.quick else None
    cases = [(name, tags) for name in given.treebank or () for tags in ("gold", "none")] or CASES
    with TemporaryDirectory() as folder:
        # First, because a new process counts its parent's memory in its own peak.
        if "cost" in given.tables:
            print_table(["On en-ewt", "s", "In `beam` trainings", "MB"], cost(size, Path(folder)))
        if "accuracy" in given.tables:
            head = ["Treebank", "Tags", "Words", "`beam`, LAS", "`neural`, UAS", "`neural`, LAS"]
            print_table(head, accuracy(cases, given.part, size))
        if "stanza" in given.tables and given.stanza:
            head = ["A pass of `neural`, s", "A pass of Stanza, s", "Times as fast"]
            steps = 1 if given.quick else STANZA_STEPS
            print_table(head, against_stanza(given.stanza, steps, Path(folder)))


if __name__ == "__main__":
    main()
