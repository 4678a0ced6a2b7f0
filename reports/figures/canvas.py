"""What all figures share: sizes, colours, literal labels, and files that come out the same."""

from __future__ import annotations

import io
import re
import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from rehang.reports.text.table import printable
from rehang.treebank.errors import RehangError, unknown_name

WIDTHS = {"column": 3.03, "page": 6.3}
"""Inches, as in the ACL's style."""
FONT_SIZE = 7.5
LINE = 1.25 * FONT_SIZE / 72
"""The height of a line of text, in inches."""
DPI = 200
_SCREEN_DPI = 120

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ too.
BLUE, VERMILION, GREY, INK, FAINT = "#0072B2", "#D55E00", "#777777", "#222222", "#E6E6E6"
COLOURS = (INK, BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""`$x$` is a label, not a formula. A caller's axes predate `STYLE`, and need this too."""
STYLE: Any = {
    "font.size": FONT_SIZE,
    **dict.fromkeys(("axes.titlesize", "axes.labelsize", "legend.fontsize"), FONT_SIZE),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), FONT_SIZE),
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    **{f"text.{name}": value for name, value in LITERAL.items()},
}
_SAVING: Any = {"pdf.fonttype": 42, "svg.hashsalt": "rehang", "savefig.bbox": "standard"}
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def inches(width: str | float) -> float:
    try:
        size = WIDTHS[width] if isinstance(width, str) and width in WIDTHS else float(width)
    except ValueError:
        raise unknown_name("width", str(width), [*WIDTHS, "a number of inches"]) from None
    if not 2.5 <= size <= 50:
        raise RehangError(f"A figure cannot be {size:g} inches wide. Choose from 2.5 to 50.")
    return size


def text_inches(text: str) -> float:
    font = FontProperties(size=FONT_SIZE)
    lines = text.splitlines() or [""]
    return max(text_to_path.get_text_width_height_descent(s, font, False)[0] for s in lines) / 72


def wrapped(label: str, room: float) -> str:
    """Broken into lines of about `room` inches: at spaces, after + / and -, or else anywhere."""
    label = printable(label)
    needed = text_inches(label)
    if needed <= room:
        return label
    length = max(4, int(0.95 * len(label) * room / needed))
    lines = [""]
    for piece in re.findall(r"[^ +/-]*[ +/-]?", label):
        for part in textwrap.wrap(piece, length, drop_whitespace=False):
            if len(lines[-1] + part.rstrip()) > length:
                lines.append("")
            lines[-1] += part
    return "\n".join(line.strip() for line in lines)


def lines_of(label: str) -> int:
    return label.count("\n") + 1


class PaperFigure(Figure):
    """A figure that a notebook shows even though pyplot was never loaded."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        write_figure(self, image, "png")
        return image.getvalue(), {"width": round(_SCREEN_DPI * self.get_figwidth())}


class Canvas:
    """Axes to draw on: the caller's, or those of a new figure that is sized to its content."""

    def __init__(self, width: str | float, ax: Axes | None) -> None:
        self.is_own = ax is None
        self.ax = PaperFigure(figsize=(inches(width), 3)).add_subplot() if ax is None else ax
        figure = self.ax.figure.figure
        assert isinstance(figure, Figure)
        self.figure = figure
        self.width = figure.get_figwidth() * (1 if self.is_own else self.ax.get_position().width)
        self._legend_height = 0.0
        self.ax.tick_params(labelsize=FONT_SIZE)
        for axis in (self.ax.xaxis, self.ax.yaxis):
            axis.label.set(size=FONT_SIZE, **LITERAL)

    def legend(self, handles: list[Any], labels: list[str]) -> None:
        """Above the plot, in as many columns as fit."""
        handle = 0.45
        labels = [wrapped(label, self.width - handle) for label in labels]
        columns = max(
            1, min(len(labels), int(self.width / (max(map(text_inches, labels)) + handle)))
        )
        legend = self.ax.legend(
            handles,
            [""] * len(labels),
            ncols=columns,
            loc="upper left" if self.is_own else "lower left",
            bbox_to_anchor=(0, 1),
            bbox_transform=self.figure.transFigure if self.is_own else self.ax.transAxes,
            handlelength=1.4,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.3,
            borderaxespad=0.1,
        )
        # Set afterwards, since older matplotlib drops a label that starts with an underscore.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        self._legend_height = legend.get_window_extent().height / self.figure.dpi

    def fit(
        self,
        height: float,
        *,
        left: float,
        right: float = 0.12,
        bottom: float = 0.4,
        top: float = 0.06,
    ) -> None:
        """Give the plot this height and these margins, in inches.

        Counted out by hand, since matplotlib's layout engines take as long as all the drawing.
        """
        if self.is_own:
            whole = height + bottom + top + self._legend_height
            self.figure.set_figheight(whole)
            box = left / self.width, bottom / whole, 1 - (left + right) / self.width, height / whole
            self.ax.set_position(box)


def file_format(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in _METADATA:
        raise RehangError(f"{path}: a figure's name must end in .png, .svg or .pdf.")
    return suffix


def write_figure(figure: Figure, target: Any, format: str) -> None:
    """With no date and no random names in it, and with fonts that publishers accept."""
    with mpl.rc_context(STYLE | _SAVING):
        figure.savefig(target, format=format, dpi=DPI, metadata=_METADATA[format])
