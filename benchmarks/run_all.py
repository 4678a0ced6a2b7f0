"""Run every benchmark in turn. `make bench` calls this."""

import subprocess
import sys
from pathlib import Path

from measuring import options

BENCHMARKS = (
    *("peers", "search", "scaling", "scaling --python", "overhead", "verdicts", "many_treebanks"),
    *("round_trip", "tags", "tags_uniform", "audit", "report", "neural", "beam_vs_udpipe"),
)


def main() -> None:
    quick = ["--quick"] * options(__doc__).parse_args().quick
    for benchmark in BENCHMARKS:
        name, *arguments = benchmark.split()
        print(f"\n## {benchmark}\n", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, *arguments, *quick], check=True)


if __name__ == "__main__":
    main()
