"""Figures for papers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rehang.harness.store.read_run import Run
from rehang.reports.figures import charts
from rehang.reports.figures.canvas import STYLE, Canvas, file_format, write_figure
from rehang.reports.figures.forest import forest
from rehang.reports.figures.heatmap import heatmap
from rehang.reports.findings import Choice, Findings, Selection, as_run, metric_name
from rehang.reports.text.export import refuse_to_overwrite_results
from rehang.treebank.disk.files import replacing
from rehang.treebank.errors import unknown_name

KINDS: dict[str, Callable[[Canvas, Findings, Selection], None]] = {
    "accuracy": charts.accuracy,
    "effects": charts.effects,
    "heatmap": heatmap,
    "confusions": charts.confusions,
    "curve": charts.curve,
}


def plot(
    run: Run | str | Path,
    kind: str = "accuracy",
    *,
    metric: str = "uas",
    constructions: Choice = None,
    variants: Choice = None,
    split: str | None = None,
    width: str | float = "page",
    ax: Axes | None = None,
    out: str | Path | None = None,
) -> Figure:
    """Draw `accuracy`, `effects`, `heatmap`, `confusions` or `curve` for a run or its folder.

    A run over several treebanks has `forest`.

    `constructions` are names, or `named`, `relations` and `lengths` for all of a kind.
    `variants` may also name parsers and tag sources. `width` is `column`, `page` or inches.
    With `ax`, the size and the margins are left to the caller. `out` is a PNG, SVG or PDF to write.
    """
    if kind not in (*KINDS, "forest"):
        raise unknown_name("kind of figure", kind, (*KINDS, "forest"))
    metric_name(metric)
    run = as_run(run)
    with mpl.rc_context(STYLE):
        canvas = Canvas(width, ax)
        chosen = Selection(metric, constructions, variants)
        if kind == "forest":
            forest(canvas, run, chosen)
        else:
            KINDS[kind](canvas, Findings(run, split), chosen)
    if out is not None:
        format = file_format(Path(out))
        refuse_to_overwrite_results(run.folder, Path(out))
        with replacing(Path(out)) as draft:
            write_figure(canvas.figure, draft, format)
    return canvas.figure
