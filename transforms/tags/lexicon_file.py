"""Reading a user's dictionary: its separator, its header, and which column is which.

The format is told from the file alone, so that training and parsing read it alike.
"""

import csv
from collections.abc import Container, Iterator, Sequence
from itertools import chain, combinations, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from rehang.treebank.disk.files import read_chunks
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.validity import MAX_LINE

FORMAT = "Each line needs a lemma, a tag and a form, separated by tabs."
ADD_A_HEADER = "Name the columns in a first line, such as: form, lemma, tag."
_SEPARATORS = ("\t", ";", ",", None)
_SAMPLE = 50_000
_LINES_ABOVE_HEADER = 10
_CLEAR_MAJORITY = 1.5
_HEADINGS = (
    ("lemma", "lemmas", "base", "baseform", "headword", "lexeme"),
    ("tag", "tags", "xpos", "postag", "msd", "pos", "upos"),
    ("form", "forms", "wordform", "word", "token", "surface"),
)


class Places(NamedTuple):
    lemma: int = 0
    tag: int = 1
    form: int = 2


class LexiconFormat(NamedTuple):
    separator: str | None
    """None for runs of spaces."""
    places: Places
    width: int = 3
    header_line: int = 0
    assumed: bool = False
    """Whether nothing in the file tells lemmas from forms."""


def read_entries(path: Path, wanted: Container[str]) -> tuple[list[tuple[str, str, str]], bool]:
    """Lemma, tag and form for the wanted forms, and whether that order was only assumed."""
    lines = _lines(path)
    sample = list(islice(lines, _SAMPLE))
    separator, (lemma, tag, form), width, header_line, assumed = _format(sample, path)
    entries, needed = [], max(lemma, tag, form) + 1
    numbered = enumerate(chain(sample, lines), 1)
    for number, line in islice(numbered, header_line, None):
        cells = line.split(separator)
        if len(cells) != width or '"' in line:
            cells = _cells(line, separator)
            if not needed <= len(cells) <= width:
                if cells and not cells[0].startswith("#"):
                    count = "three" if width == 3 else width
                    cure = ADD_A_HEADER if len(cells) > width and not header_line else FORMAT
                    raise RehangError(f"{path}, line {number}: not {count} columns. {cure}")
                continue
        if (word := cells[form].strip()) in wanted:
            entries.append((cells[lemma].strip() or "_", cells[tag].strip() or "_", word))
    return entries, assumed


def _cells(line: str, separator: str | None) -> list[str]:
    """Without padding, a spreadsheet's quotes, or empty cells past the third."""
    if separator in (",", ";"):
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
    else:
        cells = list(map(_unquoted, line.split(separator)))
    cells = [cell.strip() for cell in cells]
    while len(cells) > 3 and not cells[-1]:
        cells.pop()
    return cells if any(cells) else []


def _unquoted(cell: str) -> str:
    """A bare quotation mark is a word."""
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _format(sample: Sequence[str], path: Path) -> LexiconFormat:
    start = sample[:100]
    fits = {mark: sum(len(_cells(line, mark)) >= 3 for line in start) for mark in _SEPARATORS}
    separator = next(mark for mark, lines in fits.items() if 2 * lines >= max(fits.values()))
    for number, line in enumerate(start[:_LINES_ABOVE_HEADER], 1):
        cells = _cells(line, separator)
        if places := _named_places(cells):
            return LexiconFormat(separator, places, len(cells), number)
    rows = [cells for line in sample if len(cells := _cells(line, separator)) == 3]
    if not rows:
        return LexiconFormat(separator, Places())

    def alike(pair: tuple[int, int]) -> tuple[int, bool]:
        starts = (row[pair[0]][:2].lower() == row[pair[1]][:2].lower() for row in rows)
        return sum(starts), pair == (0, 2)

    # Lemma and form mostly begin alike, and lemmas repeat far more than forms.
    first, second = max(combinations(range(3), 2), key=alike)
    tag = 3 - first - second
    pairs = {(row[first], row[second]) for row in rows}
    left, right = (len(pairs) - len(set(column)) for column in zip(*pairs, strict=True))
    if right > _CLEAR_MAJORITY * left + 1:
        return LexiconFormat(separator, Places(second, tag, first))
    is_clear = left > _CLEAR_MAJORITY * right + 1
    if not is_clear and tag != 1 and any(row[first] != row[second] for row in rows):
        raise RehangError(
            f"{path}: column {tag + 1} holds the tags, but it is unclear which of the others "
            f"holds the forms. {ADD_A_HEADER}"
        )
    return LexiconFormat(separator, Places(first, tag, second), assumed=not is_clear)


def _named_places(cells: Sequence[str]) -> Places | None:
    names = ["".join(filter(str.isalpha, cell.lower())) for cell in cells]
    places = [[names.index(name) for name in known if name in names] for known in _HEADINGS]
    return Places(*(found[0] for found in places)) if all(places) else None


def _lines(path: Path) -> Iterator[str]:
    pending = ""
    for chunk in read_chunks(path, "utf-8-sig", cure=""):
        whole, newline, pending = (pending + chunk).rpartition("\n")
        if len(pending) > MAX_LINE:
            raise RehangError(f"{path} has a line of over {MAX_LINE:,} characters. {FORMAT}")
        if newline:
            yield from normalize("NFC", whole.replace("\r", "")).split("\n")
    yield from normalize("NFC", pending).split("\r")
