import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RunFolder = Annotated[Path, Argument(metavar="DIR", help="A folder of results, made with -o.")]
Metric = Annotated[str, Option("--metric", metavar="uas|las|las_full", help="Default: uas.")]
Constructions = Annotated[
    list[str] | None,
    Option(
        "--construction",
        "-c",
        metavar="NAME",
        help="Show this one; or named, relations or lengths for all of a kind.",
    ),
]
Variants = Annotated[
    list[str] | None,
    Option("--variant", "-t", metavar="NAME", help="Show this variant, parser or tag source."),
]
Split = Annotated[
    str | None,
    Option("--split", metavar="all|dev|test", help="Default: the words that the verdicts rest on."),
]


def command(
    folder: RunFolder,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FIGURE", help="A .png, .svg or .pdf. Default: DIR/figures."),
    ] = None,
    kind: Annotated[
        str | None,
        Option(
            "--kind",
            "-k",
            metavar="KIND",
            help="accuracy, effects, heatmap, confusions, curve or forest.",
        ),
    ] = None,
    metric: Metric = "uas",
    constructions: Constructions = None,
    variants: Variants = None,
    split: Split = None,
    width: Annotated[
        str, Option("--width", metavar="column|page|INCHES", help="Default: page.")
    ] = "page",
) -> None:
    """Draw a figure of a run, at the size of a paper's column or page."""
    from rehang.reports.figures.plot import plot
    from rehang.reports.findings import as_run
    from rehang.reports.report import write_plot

    run = as_run(folder)
    kind = kind or ("forest" if run.treebanks else "curve" if run.kind == "curve" else "accuracy")
    figure = plot(
        run,
        kind,
        metric=metric,
        constructions=constructions,
        variants=variants,
        split=split,
        width=width,
        out=out,
    )
    for path in [out] if out else write_plot(folder, figure, f"plot-{kind}"):
        logging.getLogger("rehang").info("Wrote %s.", path)
