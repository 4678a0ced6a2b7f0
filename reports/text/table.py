"""Tables as people read them, and how each kind of number is written everywhere."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

NO_DATA = "no data"
METRIC_NAMES = {"uas": "UAS", "las": "LAS", "las_full": "full LAS"}
SMALLEST_P = 0.001
NAMED = 5
"""A sentence names this many variants, and counts the rest."""

# Control characters, and the overrides that would turn the rest of a line around.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Change(float):
    """A difference in points: written with its sign."""


class PValue(float):
    """Written with three decimals, and never as zero."""


class Coefficient(float):
    """Between -1 and 1, so written with three decimals."""


class Toned(str):
    """An answer, with the verdict whose colour it takes in a page."""

    tone: str

    def __new__(cls, text: str, tone: str) -> Toned:
        toned = super().__new__(cls, text)
        toned.tone = tone
        return toned


class Interval(NamedTuple):
    low: float | None
    high: float | None


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""

    def texts(self) -> list[list[str]]:
        return [[cell_text(cell) for cell in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers, which are set flush right."""
        return [
            any(not isinstance(row[column], str) for row in self.rows)
            for column in range(len(self.header))
        ]

    def padded(self, lines: Sequence[Sequence[str]], widths: Sequence[int]) -> list[list[str]]:
        """Lines of text for this table's columns, each cell filled up to its column's width."""
        fills = [str.rjust if is_numeric else str.ljust for is_numeric in self.numeric()]
        return [
            [fill(cell, width) for cell, fill, width in zip(line, fills, widths, strict=True)]
            for line in lines
        ]


def printable(text: str) -> str:
    """Control characters spelled out, so that a word cannot steer a terminal or a typesetter."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(parts: Sequence[str]) -> str:
    if len(parts) > NAMED + 1:
        parts = [*parts[:NAMED], f"{len(parts) - NAMED} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def is_missing(cell: object) -> bool:
    if isinstance(cell, Interval):
        return is_missing(cell.low)
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def cell_text(cell: object) -> str:
    if is_missing(cell):
        return NO_DATA
    match cell:
        case Interval(low, high):
            return f"{cell_text(low)} to {cell_text(high)}"
        case Change():
            return f"{cell:+.2f}" if round(cell, 2) else "0.00"
        case PValue():
            return f"<{SMALLEST_P}" if cell < SMALLEST_P else f"{cell:.3f}"
        case Coefficient():
            return f"{cell:.3f}"
        case float():
            return f"{cell:.2f}"
        case bool():
            return "yes" if cell else "no"
        case Integral():
            return f"{cell:,}"
    return printable(str(cell))


def with_losses(table: Table, losses: Sequence[str]) -> Table:
    """With a last column for what a row's gain loses in another metric, if any does."""
    if not any(losses):
        return table
    rows = [[*row, loss] for row, loss in zip(table.rows, losses, strict=True)]
    return Table([*table.header, "but"], rows, table.title)


EFFECT_HEADER = ("change", "95% interval", "p", "verdict")


def effect_cells(
    delta: float | None, low: float | None, high: float | None, p: float | None, verdict: str
) -> list[object]:
    """The cells under `EFFECT_HEADER`."""
    if delta is None or low is None or high is None or p is None or math.isnan(delta):
        return [None, "", "", verdict]
    return [Change(delta), Interval(Change(low), Change(high)), PValue(p), verdict]
