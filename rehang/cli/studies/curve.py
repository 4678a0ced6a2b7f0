from typing import Annotated, Any

from typer import Option

from rehang.cli.studies.shared import run_study, with_study_options


@with_study_options
def command(
    *,
    vary: Annotated[
        str | None, Option("--vary", metavar="tag-noise|arc-noise|size", help="What to vary.")
    ] = None,
    levels: Annotated[
        list[float] | None,
        Option("--level", metavar="SHARE", help="A point of the curve, from 0 to 1."),
    ] = None,
    **shared: Any,
) -> None:
    """Plot accuracy against tag errors, wrong arcs, or training size."""
    run_study("curve", vary=vary, levels=levels, **shared)
