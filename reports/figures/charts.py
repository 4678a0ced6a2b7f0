"""The figures that show values with their intervals: accuracy, effects and curves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.verdicts import ENOUGH_WORDS
from rehang.reports.confusions import chosen_confusions
from rehang.reports.figures.canvas import (
    BLUE,
    COLOURS,
    FAINT,
    FONT_SIZE,
    GREY,
    INK,
    LINE,
    LITERAL,
    MARKERS,
    VERMILION,
    Canvas,
    lines_of,
    text_inches,
    wrapped,
)
from rehang.reports.findings import Findings, Selection, metric_name
from rehang.reports.text.run_tables import curve_lines
from rehang.reports.text.table import NO_DATA, counted
from rehang.reports.text.terms import VARIED, level_text
from rehang.treebank.errors import RehangError

_LABEL_SHARE = 0.48
_RIGHT = 0.18
_MOST_TICKS = 9
MOST_CONFUSIONS = 15
_DOT = 0.062
"""The height that one marker takes, in inches."""
VERDICTS: dict[str, dict[str, str]] = {
    "better": {"color": BLUE, "marker": "^"},
    "worse": {"color": VERMILION, "marker": "v"},
    "negligible": {"color": INK, "marker": "s"},
    "unclear": {"color": GREY, "marker": "o"},
    "too-few": {"color": GREY, "marker": "o", "markerfacecolor": "white"},
}


class Rows(NamedTuple):
    middles: Any
    """In inches from the top."""
    height: float
    margin: float


def with_words(found: Findings, construction: str) -> str:
    return f"{construction} ({found.words[construction]:,})"


def named_rows(canvas: Canvas, labels: Sequence[str], least: float) -> Rows:
    """Named rows from the top down, each as high as its label needs, every second one shaded."""
    labels = [wrapped(label, _LABEL_SHARE * canvas.width) for label in labels]
    heights = np.array([max(least, lines_of(label) * LINE) + 0.05 for label in labels])
    ends = heights.cumsum()
    ax = canvas.ax
    for end, height in zip(ends[::2], heights[::2], strict=True):
        ax.axhspan(end - height, end, color=FAINT, alpha=0.4, linewidth=0, zorder=0)
    ax.set_yticks(ends - heights / 2, labels, **LITERAL)
    ax.set_ylim(ends[-1], 0)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")
    margin = max(map(text_inches, labels)) + 0.12
    return Rows(ends - heights / 2, ends[-1], margin)


def _tick_text(tick: float) -> str:
    return f"{tick:z,g}".replace("-", "\N{MINUS SIGN}")


def _ticks(low: float, high: float, room: float) -> list[float]:
    """The finest round ticks whose labels fit into `room` inches: at least three, of which the
    outer ones may lie beyond the range."""
    power = math.floor(math.log10((high - low) / _MOST_TICKS))
    for step in (factor * 10.0**n for n in range(power, power + 3) for factor in (1, 2, 5)):
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        while last - first < 2:
            is_nearer_below = low - (first - 1) * step < (last + 1) * step - high
            first, last = first - is_nearer_below, last + (not is_nearer_below)
        ticks = [round(n * step, 10) for n in range(first, last + 1)]
        apart = room * step / (max(high, ticks[-1]) - min(low, ticks[0]))
        if (
            len(ticks) <= _MOST_TICKS
            and apart >= max(text_inches(_tick_text(t)) for t in ticks) + 0.07
        ):
            break
    return ticks


def finish(canvas: Canvas, rows: Rows, title: str) -> None:
    ticks = _ticks(*canvas.ax.get_xlim(), canvas.width - rows.margin - _RIGHT)
    canvas.ax.set_xticks(ticks, map(_tick_text, ticks), **LITERAL)
    title = wrapped(title, canvas.width - rows.margin - _RIGHT)
    canvas.ax.set_xlabel(title)
    canvas.fit(rows.height, left=rows.margin, right=_RIGHT, bottom=0.28 + LINE * lines_of(title))


def dots(canvas: Canvas, heights: Any, values: Sequence[Sequence[Any]], **style: Any) -> Any:
    """`values` start with the estimate and the two ends of its interval."""
    middle, low, high = np.array([value[:3] for value in values], float).T
    canvas.ax.hlines(heights, low, high, color=style["color"], linewidth=0.8)
    return canvas.ax.plot(
        middle, heights, linestyle="", markersize=3.6, markeredgewidth=0.7, **style
    )[0]


def _say_no_data(canvas: Canvas, heights: Any, is_empty: Sequence[bool]) -> None:
    across = canvas.ax.get_yaxis_transform()
    for height in heights[list(is_empty)]:
        canvas.ax.text(0.02, height, NO_DATA, transform=across, va="center", color=GREY)


def accuracy(canvas: Canvas, found: Findings, chosen: Selection) -> None:
    constructions = found.pick_constructions(chosen.constructions, fewest=ENOUGH_WORDS)
    systems = found.pick_systems(chosen.variants)
    rows = named_rows(canvas, [with_words(found, c) for c in constructions], _DOT * len(systems))
    handles = []
    for place, (name, colour, marker) in enumerate(zip(systems, cycle(COLOURS), cycle(MARKERS))):
        heights = rows.middles + _DOT * (place - (len(systems) - 1) / 2)
        scores = [found.scores[name, c, chosen.metric] for c in constructions]
        handles.append(dots(canvas, heights, scores, color=colour, marker=marker, clip_on=False))
    _say_no_data(canvas, rows.middles, [not found.words[c] for c in constructions])
    lowest, highest = canvas.ax.get_xlim()
    canvas.ax.set_xlim(max(lowest, 0), min(highest, 100))
    canvas.legend(handles, [found.label(name) for name in systems])
    finish(
        canvas,
        rows,
        f"{metric_name(chosen.metric)} (%) with 95% interval{found.where}; words in brackets",
    )


def effects(canvas: Canvas, found: Findings, chosen: Selection) -> None:
    constructions = found.pick_constructions(chosen.constructions, ALL, ENOUGH_WORDS)
    pairs = found.pick_pairs(chosen.variants)
    keys = [(pair, construction) for construction in constructions for pair in pairs]
    if len(constructions) == 1:
        labels = [found.pair_label(pair) for pair in pairs]
        size = counted(found.words[constructions[0]], "word")
        scope = f"on all {size}" if constructions == [ALL] else f"on {constructions[0]} ({size})"
    elif len(pairs) == 1:
        labels = [with_words(found, construction) for construction in constructions]
        scope = f"with {found.pair_label(pairs[0])}"
    else:
        labels = [f"{with_words(found, c)}: {found.pair_label(pair)}" for pair, c in keys]
        scope = "per construction"
    losses = (found.loss_beside(*key, chosen.metric) for key in keys)
    labels = [
        label + f", but {loss}" * bool(loss) for label, loss in zip(labels, losses, strict=True)
    ]
    rows = named_rows(canvas, labels, LINE)
    values = [found.effects[pair, construction, chosen.metric] for pair, construction in keys]
    canvas.ax.axvline(0, color=GREY, linewidth=0.7)
    handles = {}
    for verdict, style in VERDICTS.items():
        if places := [place for place, effect in enumerate(values) if effect.verdict == verdict]:
            handles[verdict] = dots(
                canvas, rows.middles[places], [values[p] for p in places], **style
            )
    _say_no_data(canvas, rows.middles, [not found.words[c] for _, c in keys])
    canvas.legend(list(handles.values()), list(handles))
    title = f"Change in {metric_name(chosen.metric)} {scope}, with 95% interval{found.where}"
    finish(canvas, rows, title)


def confusions(canvas: Canvas, found: Findings, chosen: Selection) -> None:
    """The largest, as bars."""
    called, every = chosen_confusions(found, chosen)
    if not every:
        raise RehangError(f"There is no wrong label to draw among these words of {called}.")
    shown = every[:MOST_CONFUSIONS]
    counts = [len(confusion.words) for confusion in shown]
    rows = named_rows(canvas, [f"{each.gold} as {each.taken_for}" for each in shown], LINE)
    bars = canvas.ax.barh(rows.middles, counts, LINE, color=BLUE)
    canvas.ax.bar_label(bars, [f"{count:,}" for count in counts], padding=2, size=FONT_SIZE)
    canvas.ax.set_xlim(0, max(1.3 * counts[0], 9))  # Room for the count, and whole ticks.
    errors = counted(sum(len(confusion.words) for confusion in every), "wrong label")
    finish(
        canvas,
        rows,
        f"Words with a gold relation parsed as another: {sum(counts):,} of {errors} of {called}",
    )


def curve(canvas: Canvas, found: Findings, chosen: Selection) -> None:
    lines = list(curve_lines(found, chosen))
    if not lines:
        raise RehangError(
            "There is no curve to draw. Name a folder made by `rehang curve`, and variants "
            "without their level."
        )
    ax, handles, labels = canvas.ax, [], []
    for (label, points), colour, marker in zip(lines, cycle(COLOURS), cycle(MARKERS)):
        levels, words = points["level"], points["words"].iloc[0]
        ax.fill_between(
            levels, points["low"], points["high"], color=colour, alpha=0.13, linewidth=0
        )
        handles += ax.plot(
            levels, points["score"], color=colour, marker=marker, markersize=3.5, linewidth=1
        )
        labels.append(f"{label} ({counted(words, 'word') if words else NO_DATA})")
    vary = found.run.curve["vary"].iloc[0]
    if vary == "size":
        ax.set_xscale("log", base=2)
        ax.minorticks_off()
    ticks = _spaced(
        sorted(set(found.run.curve["level"])), vary == "size", 0.5 / (canvas.width - 0.7)
    )
    ax.set_xticks(ticks, map(level_text, ticks), **LITERAL)
    ax.set_xlabel(VARIED[vary])
    ax.set_ylabel(f"{metric_name(chosen.metric)} (%) with 95% interval")
    ax.grid()
    canvas.legend(handles, labels)
    canvas.fit(min(0.62 * canvas.width, 2.8), left=0.55, right=0.16)


def _spaced(levels: list[float], logarithmic: bool, least_share: float) -> list[float]:
    """The levels whose labels have room, given the share of the axis that one needs."""
    places = np.log(levels) if logarithmic else np.array(levels)
    kept = [0]
    for index, place in enumerate(places[1:], 1):
        if place - places[kept[-1]] >= least_share * np.ptp(places):
            kept.append(index)
    return [levels[index] for index in kept]
