"""The heat map of effects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from rehang.harness.evaluation.verdicts import ENOUGH_WORDS
from rehang.reports.figures.canvas import (
    BLUE,
    FONT_SIZE,
    INK,
    LINE,
    LITERAL,
    VERMILION,
    Canvas,
    lines_of,
    text_inches,
    wrapped,
)
from rehang.reports.figures.charts import with_words
from rehang.reports.findings import Effect, Findings, Selection, metric_name
from rehang.treebank.errors import RehangError

_SHADES = LinearSegmentedColormap.from_list("change", [VERMILION, "white", BLUE])
_LABEL_SHARE = 0.42
_COLUMN_LABEL = 1.7
_SMALLEST_FONT = 4.5
_LOSS = "\N{DAGGER}"


def _grid(
    canvas: Canvas,
    shades: Any,
    texts: Sequence[Sequence[str]],
    row_labels: Sequence[str],
    column_labels: Sequence[str],
    caption: str,
) -> None:
    """`shades` run from -1 to 1. Where cells are too narrow for numbers, only the signs stay."""
    ax = canvas.ax
    rows = [wrapped(label, _LABEL_SHARE * canvas.width) for label in row_labels]
    left = max(map(text_inches, rows)) + 0.12
    cell = min((canvas.width - left - 0.05) / len(column_labels), 0.6)
    if cell < LINE:
        raise RehangError(
            f"{len(column_labels)} columns do not fit into {canvas.width:g} inches. "
            "Choose fewer constructions, or a greater width."
        )
    columns = [
        wrapped(label, _COLUMN_LABEL if cell > 2 * LINE else np.inf) for label in column_labels
    ]
    edges = np.cumsum([0, *(lines_of(label) * LINE + 0.07 for label in rows)])
    middles = (edges[1:] + edges[:-1]) / 2
    ax.pcolormesh(
        np.arange(len(columns) + 1), edges, 0.85 * shades,
        cmap=_SHADES, vmin=-1, vmax=1, edgecolors="#EEEEEE", linewidth=0.4,
    )  # fmt: skip
    size = FONT_SIZE - 1
    longest = max(text_inches(text) for row in texts for text in set(row)) * size / FONT_SIZE
    size *= min(1, 0.92 * cell / max(longest, 0.01))
    for (row, column), shade in np.ndenumerate(shades):
        text = (
            texts[row][column]
            if size >= _SMALLEST_FONT
            else texts[row][column].lstrip("+−.·0123456789")
        )
        if text:
            colour = "white" if abs(shade) > 0.8 else INK
            style = {"color": colour, "size": max(size, _SMALLEST_FONT)}
            ax.text(column + 0.5, middles[row], text, style, ha="center", va="center")
    ax.set_yticks(middles, rows, **LITERAL)
    ax.set_xticks(
        np.arange(len(columns)) + 0.5, columns, rotation=90, multialignment="left", **LITERAL
    )
    ax.set_ylim(edges[-1], 0)
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    caption = wrapped(caption, canvas.width - 0.1)
    frames = ("figure fraction" if canvas.is_own else "axes fraction", "axes fraction")
    ax.annotate(caption, (0.01, 0), (0, -5), frames, "offset points", va="top")
    canvas.fit(
        edges[-1],
        left=left,
        right=canvas.width - left - cell * len(columns),
        top=max(map(text_inches, columns)) + 0.12,
        bottom=0.12 + LINE * lines_of(caption),
    )


def _effect_text(effect: Effect) -> str:
    if effect.verdict == "too-few":
        return "·"
    number = f"{effect.delta:+.{0 if abs(effect.delta) >= 9.95 else 1}f}".replace("-", "−")
    return (number if round(effect.delta, 1) else "0") + "*" * effect.is_clear


def heatmap(canvas: Canvas, found: Findings, chosen: Selection) -> None:
    constructions = found.pick_constructions(chosen.constructions, fewest=ENOUGH_WORDS)
    pairs = found.pick_pairs(chosen.variants)
    keys = [[(pair, c, chosen.metric) for c in constructions] for pair in pairs]
    labels = [
        [found.pair_label(pair) for pair in pairs],
        [with_words(found, c) for c in constructions],
    ]
    if len(pairs) < len(constructions):  # The longer list goes down the page.
        keys, labels = [list(column) for column in zip(*keys, strict=True)], labels[::-1]
    cells = [[found.effects[key] for key in row] for row in keys]
    changes = np.array([[e.delta if e.is_clear else 0 for e in row] for row in cells])
    caption = (
        f"Change in {metric_name(chosen.metric)}{found.where}: blue is a gain, orange a loss. "
        "Star and colour: significant after correction. Dot: too few words. Words in brackets."
    )
    texts = [
        [_effect_text(found.effects[key]) + _LOSS * bool(found.loss_beside(*key)) for key in row]
        for row in keys
    ]
    if any(_LOSS in text for row in texts for text in row):
        caption += f" {_LOSS}: the same words lose in another metric."
    _grid(canvas, changes / max(abs(changes).max(), 1), texts, labels[0], labels[1], caption)
