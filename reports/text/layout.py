"""Setting a table in 80 columns of plain text. Nothing is ever cut off."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rehang.reports.text.table import Table, printable

WIDTH = 80
GAP = "  "
NARROWEST = 18
"""Running text is wrapped to no less than this."""
INDENT = 10
"""What is left of the first column when its names stand on lines of their own."""


def text_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrap(text: str, width: int = WIDTH) -> list[str]:
    """Break at spaces only. Unlike `textwrap`, this knows that some letters are wide."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and text_width(lines[-1]) + 1 + text_width(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


class _Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    is_numeric: bool
    width: int

    def least(self) -> int:
        """The width that it needs once its heading and its running text are wrapped."""
        pieces = self.cells if self.is_numeric else " ".join(self.cells).split()
        needed = max(map(text_width, [*pieces, *self.heading.split()]), default=0)
        return max(needed, min(self.width, NARROWEST))

    def pad(self, text: str) -> str:
        padding = " " * (self.width - text_width(text))
        return padding + text if self.is_numeric else text + padding


def table_lines(table: Table) -> Iterator[str]:
    """Wrap text if need be; then give long names a line of their own; then go on in a new block."""
    if not table.rows:
        return
    columns = []
    by_column = zip(*table.texts(), strict=True)
    for title, cells, is_numeric in zip(table.header, by_column, table.numeric(), strict=True):
        heading = printable(title)
        width = max(map(text_width, [*cells, *heading.split()]))
        columns.append(_Column(heading, cells, is_numeric, width))
    for number, block in enumerate(_blocks(columns)):
        if number:
            yield ""
        yield from _block_lines(_fitted(block))


def _blocks(columns: list[_Column]) -> list[list[_Column]]:
    """As many columns as fit side by side. Each block repeats the first one."""
    first, *others = columns
    blocks = [[first]]
    for column in others:
        used = min(first.least(), INDENT) + sum(len(GAP) + c.least() for c in blocks[-1][1:])
        if len(blocks[-1]) > 1 and used + len(GAP) + column.least() > WIDTH:
            blocks.append([first])
        blocks[-1].append(column)
    return blocks


def _fitted(block: list[_Column]) -> list[_Column]:
    widths = [column.least() for column in block]
    spare = WIDTH - sum(widths) - len(GAP) * (len(block) - 1)
    if spare < 0:
        least = max(min(widths[0], INDENT), *map(text_width, ["", *block[0].heading.split()]))
        room = max(widths[0] + spare, least)
        fitting = (size for size in map(text_width, block[0].cells) if size <= room)
        widths[0] = max([*fitting, least])
        spare = 0
    # What is left is shared out to unwrap the cells, and then the headings.
    for wishes in ([c.width for c in block], [text_width(c.heading) for c in block]):
        lacks = sorted((max(wish - widths[index], 0), index) for index, wish in enumerate(wishes))
        for served, (lack, index) in enumerate(lacks):
            more = min(lack, spare // (len(block) - served))
            widths[index] += more
            spare -= more
    return [column._replace(width=width) for column, width in zip(block, widths, strict=True)]


def _block_lines(block: list[_Column]) -> Iterator[str]:
    def joined(cells: Sequence[str]) -> str:
        return GAP.join(map(_Column.pad, block, cells)).rstrip()

    headings = [wrap(column.heading, column.width)[::-1] for column in block]
    yield from reversed([joined(line) for line in zip_longest(*headings, fillvalue="")])
    yield joined(["-" * column.width for column in block])[:WIDTH]
    for row in zip(*(column.cells for column in block), strict=True):
        cells = [wrap(cell, column.width) for cell, column in zip(row, block, strict=True)]
        if max(map(text_width, cells[0])) > block[0].width:
            yield from wrap(row[0])
            cells[0] = []
        yield from map(joined, zip_longest(*cells, fillvalue=""))
