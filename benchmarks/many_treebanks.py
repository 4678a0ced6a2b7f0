"""Whether memory grows with the number of treebanks in one run. They are slices of real ones."""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import data, options, print_table, run

import rehang

SOURCES = ("da-ddt", "ga-idt", "gd-arcosg", "id-gsd", "nl-lassysmall", "wo-wtb", "zh-gsdsimp")
SENTENCES = 60


def main() -> None:
    counts = (3, 10) if options(__doc__).parse_args().quick else (10, 100)
    treebanks = [rehang.read(data(f"ud-many/{name}")) for name in SOURCES]
    starts = range(0, min(map(len, treebanks)) - SENTENCES, SENTENCES)
    slices = [treebank[start : start + SENTENCES] for start in starts for treebank in treebanks]
    rows = []
    for count in counts:
        with TemporaryDirectory() as name:
            for number, treebank in enumerate(islice(slices, count)):
                rehang.write(treebank, Path(name, "data", f"t{number}", "all.conllu"))
            settings = ("-t", "adposition-head", "-p", "counts", "--folds", "2", "-j", "1")
            cost = run("rehang", "ablate", "data", *settings, "-o", "out", folder=Path(name))
            rows.append(
                [len(rehang.load_run(Path(name, "out")).treebanks), cost.cpu, cost.megabytes]
            )
    print_table(["Treebanks", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
