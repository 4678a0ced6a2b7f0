from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rehang.cli.studies.shared import run_study, with_study_options


@with_study_options
def command(
    *,
    combine: Annotated[
        bool, Option("--combine", help="Add all the transforms together, and all but each one.")
    ] = False,
    other_training: Annotated[
        list[Path] | None,
        Option("--other-training", metavar="TREEBANK", help="Another version of the training set."),
    ] = None,
    **shared: Any,
) -> None:
    """Measure what each transform or tag source does to a parser."""
    run_study("ablate", combine=combine, other_training=other_training, **shared)
