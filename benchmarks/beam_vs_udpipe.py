"""`beam` beside UDPipe 1 at its defaults: gold tags, one core, CPU time, each in its own process.

    REHANG_DATA=FOLDER python benchmarks/beam_vs_udpipe.py [--quick] [TREEBANK...]

Each treebank is a folder in REHANG_DATA, with train and test files. Prints a Markdown table.
On Prague trees UDPipe gets the reduced tag as UPOS, the whole tag as FEATS and `single_root=0`,
as it always does in Rehang. UDPipe needs over half an hour for en-ewt.
"""

import argparse
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rehang.parsers.catalogue import make_parser
from rehang.parsers.protocol import Parser
from rehang.treebank.disk.folders import part_of, treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.reading import ReadOptions, read_files
from rehang.treebank.treebank import Treebank

TREEBANKS = ("en-ewt", "hu-szeged", "cs-fictree-prague")
QUICK_WORDS = 1_500
WARM_UP_SENTENCES = 20
PARSING_RUNS = 3
SEED = 1


class Result(NamedTuple):
    training_words: int
    training_seconds: float
    peak_megabytes: float
    words_per_second: float
    uas: float
    las: float


def files_of(folder: Path, part: str) -> list[Path]:
    files = [file for file in treebank_files(folder) if part_of(file, folder) == part]
    if not files:
        raise RehangError(f"{folder} is not a folder with a {part} file.")
    return files


def read_part(folder: Path, part: str, quick: bool) -> Treebank:
    treebank = read_files(files_of(folder, part), folder.name, ReadOptions())
    return treebank[:: treebank.words // QUICK_WORDS + 1] if quick else treebank


def cpu_seconds() -> float:
    """With that of finished children, since UDPipe trains in one."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_megabytes() -> float:
    who = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    unit = 1 if sys.platform == "darwin" else 1024
    return max(resource.getrusage(one).ru_maxrss for one in who) * unit / 1e6


def warm_up(parser: Parser, treebank: Treebank) -> None:
    """Compiles beam's kernels, or loads them from the cache."""
    few = treebank[:WARM_UP_SENTENCES]
    parser.train(few, SEED).parse([sentence.blind() for sentence in few])


def compile_beam(folder: Path) -> None:
    warm_up(make_parser("beam"), read_part(folder, "test", quick=True))


def measure(name: str, folder: Path, quick: bool) -> Result:
    parser = make_parser(name)
    train, test = read_part(folder, "train", quick), read_part(folder, "test", quick)
    if name == "beam":
        warm_up(parser, train)
    start = cpu_seconds()
    model = parser.train(train, SEED)
    training_seconds, peak = cpu_seconds() - start, peak_megabytes()

    blind = [sentence.blind() for sentence in test]
    times = []
    with TemporaryDirectory() as saved:
        model.save(Path(saved))
        for _ in range(PARSING_RUNS):
            model = parser.load(Path(saved))  # Afresh, so that no run gains from an earlier one.
            start = cpu_seconds()
            parsed = model.parse(blind)
            times.append(cpu_seconds() - start)
    uas, las = scores(test, test.with_sentences(parsed))
    return Result(train.words, training_seconds, peak, test.words / median(times), uas, las)


def scores(gold: Treebank, parsed: Treebank) -> tuple[float, float]:
    from rehang.harness.evaluation.metrics import Parse, ParseHits
    from rehang.treebank.arrays import Words

    words = Words(gold.sentences, gold.scheme)
    hits = ParseHits(Parse.of(parsed, gold, words), words)
    return 100 * float(hits["uas"].mean()), 100 * float(hits["las"].mean())


def rows(treebank: str, udpipe: Result, beam: Result) -> list[list[str]]:
    def figures(r: Result) -> list[str]:
        speed = [f"{r.training_seconds:,.2f}", f"{r.peak_megabytes:,.0f}"]
        return [*speed, f"{r.words_per_second:,.0f}", f"{r.uas:.2f}", f"{r.las:.2f}"]

    lead = [
        f"{udpipe.training_seconds / beam.training_seconds:.0f}x as fast",
        "",
        f"{beam.words_per_second / udpipe.words_per_second:.1f}x as fast",
        f"{beam.uas - udpipe.uas:+.2f}",
        f"{beam.las - udpipe.las:+.2f}",
    ]
    return [
        [f"{treebank} ({beam.training_words:,} training words)", "udpipe", *figures(udpipe)],
        ["", "beam", *figures(beam)],
        ["", "beam against udpipe", *lead],
    ]


def compare(folders: list[Path], quick: bool) -> list[list[str]]:
    for folder in folders:
        files_of(folder, "train"), files_of(folder, "test")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    results = {}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh_process:
        for name in ("udpipe", "beam"):
            if name == "beam":  # Apart, or the compiler's memory would count as beam's.
                fresh_process.submit(compile_beam, folders[0]).result()
            for folder in folders:
                results[name, folder] = fresh_process.submit(measure, name, folder, quick).result()
                print(folder.name, name, results[name, folder], file=sys.stderr)
    return [row for f in folders for row in rows(f.name, results["udpipe", f], results["beam", f])]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("treebanks", nargs="*", default=TREEBANKS, metavar="TREEBANK")
    options.add_argument("--quick", action="store_true", help=f"about {QUICK_WORDS} words of each")
    arguments = options.parse_args()
    if not os.environ.get("REHANG_DATA"):
        sys.exit("Set REHANG_DATA to the folder that holds the treebanks.")
    folders = [Path(os.environ["REHANG_DATA"], name) for name in arguments.treebanks]
    try:
        table = compare(folders, arguments.quick)
    except RehangError as error:
        sys.exit(str(error))
    head = ["Treebank", "Parser", "Training, s", "Peak, MB", "Parsing, words/s", "UAS", "LAS"]
    for row in (head, ["---"] * len(head), *table):
        print("|", " | ".join(row), "|")
    if arguments.quick:
        print("\nQuick mode: at this size fixed costs rule, so the ratios do not carry over.")


if __name__ == "__main__":
    main()
