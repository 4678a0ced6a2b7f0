"""The forest plot: one effect in each treebank, and pooled."""

from __future__ import annotations

from rehang.harness.evaluation.verdicts import NO_INSTANCES
from rehang.harness.store.read_run import Run
from rehang.reports.figures.canvas import GREY, LINE, Canvas
from rehang.reports.figures.charts import VERDICTS, dots, finish, named_rows
from rehang.reports.findings import Selection, metric_name
from rehang.reports.forest import Row, forests
from rehang.treebank.errors import RehangError

MOST_ROWS = 250
_DIAMOND = 0.045
"""Half of its height, in inches."""


def forest(canvas: Canvas, run: Run, chosen: Selection) -> None:
    """Where the rows would be too many, several effects show their pooled rows alone."""
    found = forests(run, *chosen)
    if not found:
        raise RehangError("There are no effects to show, as nothing was compared.")
    only_pooled = len(found) > 1 and sum(len(f.treebanks) + 2 for f in found) > MOST_ROWS
    lines: list[tuple[str, Row | None]] = []
    for label, treebanks, pooled in found:
        if not only_pooled:
            lines += [(label, None), *((row["treebank"], row) for row in treebanks)]
        if pooled:
            called = label if only_pooled else "pooled"
            lines.append((f"{called} (I² {pooled['i2']:.0f}%)", pooled | {"is_pooled": True}))
    labels = [
        f"{label}, but {row['loss']}" if row and row["loss"] else label for label, row in lines
    ]
    ax, rows = canvas.ax, named_rows(canvas, labels, LINE)
    ax.axvline(0, color=GREY, linewidth=0.7)
    handles = {}
    for (_, row), height, tick in zip(lines, rows.middles, ax.get_yticklabels(), strict=True):
        if row is None:
            tick.set_fontweight("bold")
        elif row["verdict"] == NO_INSTANCES:
            across = ax.get_yaxis_transform()
            ax.text(0.02, height, "no instances", transform=across, va="center", color=GREY)
        elif row.get("is_pooled"):
            _diamond(canvas, height, row)
        elif row["words"]:
            values = [[row["delta"], row["low"], row["high"]]]
            handles[row["verdict"]] = dots(canvas, [height], values, **VERDICTS[row["verdict"]])
    if verdicts := [verdict for verdict in VERDICTS if verdict in handles]:
        canvas.legend([handles[verdict] for verdict in verdicts], verdicts)
    title = (
        f"Change in {metric_name(chosen.metric)}, with 95% interval. Diamond: pooled. "
        "Dotted: the range to expect in a new treebank"
    )
    finish(canvas, rows._replace(margin=1.12 * rows.margin), title)  # Bold letters are wider.


def _diamond(canvas: Canvas, height: float, row: Row) -> None:
    colour = VERDICTS[row["verdict"]]["color"]
    expected = [row["expected_low"], row["expected_high"]]
    canvas.ax.plot(expected, [height, height], color=colour, linewidth=0.8, linestyle=":")
    corners = [row["low"], row["delta"], row["high"], row["delta"]]
    heights = [height, height - _DIAMOND, height, height + _DIAMOND]
    canvas.ax.fill(corners, heights, color=colour, linewidth=0, zorder=3)
