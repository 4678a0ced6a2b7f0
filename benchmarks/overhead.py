"""What the harness adds to the parser, what a second worker gains, and what a repeat costs.

Wall times of the default ablation of en-ewt with `beam`. Run it on an idle machine.
"""

import json
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measuring import data, options, print_table, read_part, run

import rehang
from rehang.parsers.beam.parser import BeamParser


class Stopwatch:
    """Stands in for the parser and its models, and adds up the time spent in them."""

    name, takes_weighted_tags = "beam", True
    seconds = 0.0

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def _timed(self, method: str, *arguments: Any) -> Any:
        start = time.perf_counter()
        result = getattr(self.inner, method)(*arguments)
        Stopwatch.seconds += time.perf_counter() - start
        return result

    def train(self, treebank: rehang.Treebank, seed: int) -> "Stopwatch":
        return Stopwatch(self._timed("train", treebank, seed))

    def parse(self, sentences: Sequence[rehang.Sentence]) -> Any:
        return self._timed("parse", sentences)


def seconds_to_train(treebank: str) -> float:
    train = read_part(treebank, "train")
    BeamParser().train(train[:20], 1)
    start = time.perf_counter()
    BeamParser().train(train, 1)
    return time.perf_counter() - start


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--timed", type=Path, help="only ablate, and note the parser's time there")
    parser.add_argument("-o", "--out", type=Path, help="keep the run of two workers in this folder")
    arguments = parser.parse_args()
    treebank = data("hu-szeged" if arguments.quick else "en-ewt")
    if arguments.timed:
        rehang.ablate(treebank, "one", parsers=[Stopwatch(BeamParser())], jobs=1)
        arguments.timed.write_text(json.dumps(Stopwatch.seconds))
        return
    with ProcessPoolExecutor(2) as pool:
        alone = pool.submit(seconds_to_train, treebank.name).result()
        side_by_side = max(pool.map(seconds_to_train, [treebank.name] * 2))
    with TemporaryDirectory() as name:
        folder = Path(name)
        script = Path(__file__).resolve()
        one = run(sys.executable, script, *sys.argv[1:], "--timed", "own", folder=folder).wall
        own = json.loads((folder / "own").read_text())
        command = (
            "rehang",
            "ablate",
            treebank,
            "-j",
            "2",
            "-o",
            (arguments.out or folder / "two").resolve(),
        )
        two, again = (run(*command, folder=folder).wall for _ in range(2))
    rows = [
        ["One worker", one, f"{1 - own / one:.1%} is not the parser's own work"],
        [
            "Two workers",
            two,
            f"{one / two:.2f} times as fast; the parser alone, {2 * alone / side_by_side:.2f}",
        ],
        ["The same again", again, f"{again / two:.1%} of the first time"],
    ]
    print_table(["Run", "Seconds", "Ratio"], rows)


if __name__ == "__main__":
    main()
