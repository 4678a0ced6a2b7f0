"""Commands beside their peers, file to file, start-up included: the best CPU time of several."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import options, print_table, read_part, run

import rehang


def rows(folder: Path, parts: list[str], repeats: int) -> Iterator[list[object]]:
    def row(job: str, ours: list[str], peer: str, theirs: list[str]) -> list[object]:
        mine, other = (
            run(*command, folder=folder, repeats=repeats).cpu for command in (ours, theirs)
        )
        return [job, mine, peer, other, other / mine]

    model = rehang.train(read_part("en-ewt", "dev"))
    for part in parts:
        gold = read_part("en-ewt", part)
        rehang.write(gold, folder / "gold.conllu")
        rehang.parse(model, gold, folder / "system.conllu")
        files, size = ["gold.conllu", "system.conllu"], f"{gold.words:,} words"
        yield row(f"`score`, {size}", ["rehang", "score", *files], "`udeval`", ["udeval", *files])
        yield row(
            f"`transform -t projective`, {size}",
            ["rehang", "transform", "gold.conllu", "-t", "projective", "-o", "out.conllu"],
            "`udapy transform.Proj`",
            [
                "udapy",
                "read.Conllu",
                "files=gold.conllu",
                "transform.Proj",
                "write.Conllu",
                "files=out.conllu",
            ],
        )
    yield row(
        "`--help`", ["rehang", "--help"], "`import typer`", [sys.executable, "-c", "import typer"]
    )


def main() -> None:
    quick = options(__doc__).parse_args().quick
    with TemporaryDirectory() as folder:
        head = ["Job", "Rehang, s", "Peer", "Peer, s", "Times as fast"]
        print_table(head, rows(Path(folder), ["test"] if quick else ["test", "train"], 3))


if __name__ == "__main__":
    main()
