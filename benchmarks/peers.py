"""Commands beside their peers, file to file, start-up included: the best CPU time of several."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import options, print_table, read_part, run

import rehang

# Not `-s`: through standard output, udapy is slower wherever that is unbuffered.
UDAPY = "udapy read.Conllu files=gold.conllu transform.Proj write.Conllu files=out.conllu"
PARTS = [("test", 1), ("train", 1), ("train", 5)]
"""A part of en-ewt, and how many copies of it."""


def rows(folder: Path, parts: list[tuple[str, int]], repeats: int) -> Iterator[list[object]]:
    def row(job: str, ours: list[str], peer: str, theirs: list[str]) -> list[object]:
        mine, other = (
            run(*command, folder=folder, repeats=repeats).cpu for command in (ours, theirs)
        )
        return [job, mine, peer, other, other / mine]

    model = rehang.train(read_part("en-ewt", "dev"))
    for part, copies in parts:
        gold = read_part("en-ewt", part)
        rehang.write(list(gold) * copies, folder / "gold.conllu")
        files, size = ["gold.conllu", "system.conllu"], f"{gold.words * copies:,} words"
        if copies == 1:  # udeval would need minutes for more.
            rehang.parse(model, gold, folder / "system.conllu")
            yield row(
                f"`score`, {size}", ["rehang", "score", *files], "`udeval`", ["udeval", *files]
            )
        yield row(
            f"`transform -t projective`, {size}",
            ["rehang", "transform", "gold.conllu", "-t", "projective", "-o", "out.conllu"],
            "`udapy transform.Proj`",
            UDAPY.split(),
        )
    yield row(
        "`--help`", ["rehang", "--help"], "`import typer`", [sys.executable, "-c", "import typer"]
    )


def main() -> None:
    quick = options(__doc__).parse_args().quick
    with TemporaryDirectory() as folder:
        head = ["Job", "Rehang, s", "Peer", "Peer, s", "Times as fast"]
        print_table(head, rows(Path(folder), PARTS[:1] if quick else PARTS, 3))


if __name__ == "__main__":
    main()
