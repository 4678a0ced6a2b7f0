from typing import Any

from rehang.cli.studies.shared import run_study, with_study_options


@with_study_options
def command(**shared: Any) -> None:
    """Find which conventions hurt a parser, and the best way around them."""
    run_study("advise", **shared)
