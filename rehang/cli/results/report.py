import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from rehang.cli import options
from rehang.cli.results import plot
from rehang.treebank.errors import RehangError


def command(
    folder: plot.RunFolder,
    details: options.Details = False,
    table: Annotated[
        str | None,
        Option("--table", metavar="NAME", help="Export a table, such as effects or accuracy."),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="For the table: a .csv, .md or .tex."),
    ] = None,
    format: Annotated[
        str | None, Option("--format", metavar="csv|md|tex", help="Default: as -o ends, or md.")
    ] = None,
    metric: plot.Metric = "uas",
    constructions: plot.Constructions = None,
    variants: plot.Variants = None,
    split: plot.Split = None,
) -> None:
    """Write report.html and the figures of a run again, or print or export its tables."""
    from rehang.reports.findings import as_run
    from rehang.reports.report import write_report
    from rehang.reports.text.export import export_table
    from rehang.reports.text.terminal import print_run

    if table and details:
        raise RehangError("--details prints every table, and --table one. Give only one of them.")
    if table:
        text = export_table(
            folder,
            table,
            out,
            format=format,
            metric=metric,
            constructions=constructions,
            variants=variants,
            split=split,
        )
        if out is None:
            print(text, end="")
    elif out or format or constructions or variants or split or metric != "uas":
        raise RehangError("These options are for exporting a table. Name one: --table effects.")
    elif details:
        print_run(as_run(folder), details=True)
    else:
        out = write_report(folder, force=True)
    if out:
        logging.getLogger("rehang").info("Wrote %s.", out)
