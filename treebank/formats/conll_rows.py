"""Bringing unusual rows into the shape that the reader takes, and back for the writer."""

import re
from dataclasses import replace
from typing import NamedTuple

from rehang.treebank.errors import InvalidSentenceError
from rehang.treebank.formats.column_layouts import FileColumns
from rehang.treebank.formats.conll_blocks import MARKUP, is_comment
from rehang.treebank.sentence import CONLLU_COLUMNS, Column, Layout, Sentence

_MARKUP_LINE = re.compile(MARKUP)


class RegularRows(NamedTuple):
    """A sentence whose rows start with ID and FORM, and end with the last known column."""

    text: str
    columns: Column
    file_order: Column = ()
    tails: tuple[tuple[str, str], ...] = ()

    def as_in_the_file(self, sentence: Sentence, kind: str) -> Sentence:
        if not (kind or self.file_order or self.tails):
            return sentence
        layout = sentence.layout._replace(kind=kind, file_order=self.file_order, tails=self.tails)
        return replace(sentence, layout=layout)


def regular_rows(block: str, found: FileColumns, wrapped: bool) -> RegularRows:
    names, width = found.names, len(found.names)
    in_order = names[:2] == ("ID", "FORM")
    if in_order and not (found.is_open or wrapped):
        return RegularRows(block, names)
    others = (name for name in names if name not in ("ID", "FORM"))
    columns = names if in_order else ("ID", "FORM", *others)
    lines: list[str] = []
    tails: dict[str, str] = {}
    rows, last_id = 0, ""
    for whole_line in block.split("\n"):
        line = whole_line.removesuffix("\r")
        if wrapped and _MARKUP_LINE.fullmatch(line):
            tails[last_id] = f"{tails.get(last_id, '')}\n{line}"
            continue
        if is_comment(line, found.tabs_in_a_row):
            lines.append(whole_line)
            continue
        cells, tail, rows = line.split("\t"), "", rows + 1
        if found.is_open and len(cells) > width and not _is_shifted(cells, names):
            cells, tail = cells[:width], "\t" + "\t".join(cells[width:])
        if not in_order:
            if len(cells) != width:
                cause = f"the row has {len(cells)} columns, but its file has {width}. Mend it."
                raise InvalidSentenceError(len(lines), cause)
            named = {"ID": str(rows), "FORM": "_"} | dict(zip(names, cells, strict=True))
            cells = [named[name] for name in columns]
        last_id = cells[0]
        if tail:
            tails[last_id] = tail
        lines.append("\t".join(cells) + whole_line[len(line) :])
    return RegularRows("\n".join(lines), columns, () if in_order else names, tuple(tails.items()))


def _is_shifted(cells: list[str], names: Column) -> bool:
    """Whether a row of CoNLL-U is too long through a stray tab before its label."""
    if names is not CONLLU_COLUMNS:
        return "\r" in "".join(cells)
    head, label = cells[names.index("HEAD")], cells[names.index("DEPREL")]
    return label.isdigit() or (head.isdigit() and not label) or "\r" in "".join(cells)


def line_in_block(block: str, regular_line: int) -> int:
    """Count the lines of markup inside a sentence again."""
    kept = [n for n, line in enumerate(block.split("\n")) if not _MARKUP_LINE.fullmatch(line)]
    return kept[regular_line]


def rows_as_in_the_file(rows: list[str], layout: Layout) -> list[str]:
    tails = {row_id: tail.replace("\n", layout.newline) for row_id, tail in layout.tails}
    written = [tails[""].removeprefix(layout.newline)] if "" in tails else []
    for row in rows:
        named = dict(zip(layout.columns, row.split("\t"), strict=True))
        cells = (named[name] for name in layout.file_order or layout.columns)
        written.append("\t".join(cells) + tails.get(named["ID"], ""))
    return written
