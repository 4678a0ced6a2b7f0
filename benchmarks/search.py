"""`search` beside the same query in Udapi, start-up included: the best CPU time of several."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import data, options, print_table, run

import rehang

QUERIES = {
    "an edge": (
        "pattern { V [upos=VERB]; V -[obj]-> O }",
        "node.deprel == 'obj' and node.parent.upos == 'VERB'",
    ),
    "three nodes, order and `without`": (
        "pattern { V -[nsubj]-> S; V -[obj]-> O; S << O } without { V -[aux]-> A }",
        "node.deprel == 'nsubj' and all(w.deprel != 'aux' for w in node.parent.children) "
        "and sum(w.deprel == 'obj' and node.precedes(w) for w in node.parent.children)",
    ),
}
"""Each pattern, and the number of its matches at one `node` of Udapi."""
# A script, since udapy's util.Eval compiles its expression anew for each word, and is slower.
UDAPI = """
import gc; gc.disable()
import udapi
document = udapi.Document("treebank.conllu")
print(sum({} for node in document.nodes))
"""


def rows(folder: Path, sizes: list[float], repeats: int) -> Iterator[list[object]]:
    whole = list(rehang.read(data("en-ewt")))
    for size in sizes:
        sentences = whole * int(size) or whole[:: round(1 / size)]
        rehang.write(sentences, folder / "treebank.conllu")
        words = sum(map(len, sentences))
        for name, (pattern, expression) in QUERIES.items():
            ours = ["rehang", "search", "treebank.conllu", pattern, "--json"]
            theirs = [sys.executable, "-c", UDAPI.format(expression)]
            if size == sizes[0]:
                found, counted = (subprocess.check_output(c, cwd=folder) for c in (ours, theirs))
                if json.loads(found)["matches"] != int(counted):
                    sys.exit(f"{pattern}: Udapi counts {int(counted)}, and Rehang {found!r}")
            mine, other = (run(*c, folder=folder, repeats=repeats).cpu for c in (ours, theirs))
            yield [name, f"{words:,}", mine, 1e6 * mine / words, other, other / mine]


def main() -> None:
    quick = options(__doc__).parse_args().quick
    with TemporaryDirectory() as folder:
        head = ["Query", "Words", "Rehang, s", "s per million words", "Udapi, s", "Times as fast"]
        print_table(head, rows(Path(folder), [0.1] if quick else [1, 2, 4], 1 if quick else 2))


if __name__ == "__main__":
    main()
