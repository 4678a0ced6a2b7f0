from pathlib import Path

import rehang
from rehang.cli import options
from rehang.cli.studies.shared import show_run


def command(
    out: options.OutFolder = Path("rehang-demo"),
    jobs: options.Jobs = None,
    details: options.Details = False,
) -> None:
    """Run an ablation on a small synthetic treebank."""
    show_run(rehang.demo(out, jobs=jobs), details)
