"""Every command on 25,000, 250,000 and 2.5 million words: CPU time and peak memory.

The largest corpus is ten copies of en-ewt, each with its own spelling of the rarer words, so that
the vocabulary grows and few sentences repeat. Nine tenths are for training. The studies use one
seed and one transform.
"""

import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import data, options, print_table, run

import rehang

RARE = 50
STUDY = "--seeds 1 -j 1 -t coordination-chain"
SETTINGS = "seeds=1, jobs=1, transforms=['coordination-chain']"
# In this order each finds what it needs: the command line, and the same as a Python call.
JOBS = {
    "inspect": ("data", "inspect('data')"),
    "convert": ("data -o all.conllu", "convert('data', 'all.conllu')"),
    "transform": (
        "all.conllu -t coordination-chain -o t.conllu",
        "transform('all.conllu', 'coordination-chain', 't.conllu')",
    ),
    "train": ("data -o model", "train('data', 'model')"),
    "parse": ("model all.conllu -o p.conllu", "parse('model', 'all.conllu', 'p.conllu')"),
    "score": ("all.conllu p.conllu", "score('all.conllu', 'p.conllu')"),
    "ablate": (f"data {STUDY} -o ablate", f"ablate('data', 'ablate', {SETTINGS})"),
    "plot": ("ablate -o f.png", "plot('ablate', out='f.png')"),
    "report": ("ablate", "write_report('ablate', force=True)"),
    "advise": (
        f"data {STUDY} -p counts -o advise",
        f"advise('data', 'advise', parsers=['counts'], {SETTINGS})",
    ),
    "curve": (
        f"data {STUDY} -p counts --vary size --level 0.5 -o curve",
        f"curve('data', 'curve', parsers=['counts'], vary='size', levels=[0.5], {SETTINGS})",
    ),
    "audit": ("all.conllu -j 1 -o audit", "find_errors('all.conllu', 'audit', jobs=1)"),
    "correct": (
        "all.conllu --from audit/suggestions.tsv -o c.conllu",
        "correct('all.conllu', 'audit/suggestions.tsv', 'c.conllu')",
    ),
}


def write_corpus(copies: float, folder: Path) -> int:
    ewt = rehang.read(data("en-ewt"))
    counts = Counter(form for sentence in ewt for form in sentence.forms)

    def respelt(sentence: rehang.Sentence, copy: int) -> rehang.Sentence:
        marks = [chr(ord("a") + copy) * (counts[form] < RARE) for form in sentence.forms]
        forms, lemmas = (
            tuple(map(str.__add__, marks, c)) for c in (sentence.forms, sentence.lemmas)
        )
        return replace(sentence, forms=forms, lemmas=lemmas, comments=())

    if copies < 1:
        ewt, copies = ewt[:: round(1 / copies)], 1
    made = [(n % 10, respelt(s, copy)) for copy in range(int(copies)) for n, s in enumerate(ewt)]
    for name, is_test in (("train", False), ("test", True)):
        part = ewt.with_sentences(s for place, s in made if (place == 0) == is_test)
        rehang.write(part, folder / "data" / f"{name}.conllu")
    return ewt.words * int(copies)


def rows(folders: list[Path], jobs: list[str], python: bool) -> Iterator[list[object]]:
    for job in jobs:
        line, call = JOBS[job]
        command = ["rehang", job, *shlex.split(line)]
        command = [sys.executable, "-c", f"import rehang; rehang.{call}"] if python else command
        costs = [run(*command, folder=folder) for folder in folders]
        growth = [
            f"{b.cpu / a.cpu:.1f}, {b.megabytes / a.megabytes:.1f}" for a, b in pairwise(costs)
        ]
        yield [f"`{job}`", *(f"{c.cpu:.1f} s, {c.megabytes:,.0f} MB" for c in costs), *growth]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--python", action="store_true", help="time the Python calls instead")
    parser.add_argument("--skip", nargs="*", default=[], choices=JOBS, metavar="COMMAND")
    arguments = parser.parse_args()
    sizes = [0.1, 1] if arguments.quick else [0.1, 1, 10]
    with TemporaryDirectory() as root:
        folders = [Path(root, str(copies)) for copies in sizes]
        # In another process: a child's peak memory starts from that of its parent.
        with ProcessPoolExecutor(1) as apart:
            words = [f"{count:,} words" for count in apart.map(write_corpus, sizes, folders)]
        jobs = [job for job in JOBS if job not in arguments.skip]
        head = ["Command", *words, *["Growth of time, memory"] * (len(sizes) - 1)]
        print_table(head, rows(folders, jobs, arguments.python))


if __name__ == "__main__":
    main()
